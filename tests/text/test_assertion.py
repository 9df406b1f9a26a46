"""Asterisks mark the words of a fact."""

from itertools import accumulate

import numpy as np
import pytest

from shallowcode.text.document import Document

CASES = {
    "present": [
        "She has *gout*.",
        "No fever but a *cough*.",
        "No fever. *Cough*.",
        "No change in *gout*.",
        "*Migraine without aura*.",
        "Gram negative *sepsis*.",
        "*Asthma* in an HIV negative man.",
        "Rash (no fever) and *cough*.",
        "Without fever, *cough* since Monday.",
        "Fever: no  *Cough*: yes",
        "*Cough* likely due to asthma.",
        "Her mother reports a *fever*.",
        "Three day history of *cough*.",
        "History of gout, now *cough*.",
    ],
    "absent": [
        "Denies fever, chills or *cough*.",
        "Without fever, chills or *cough*.",
        "The *knee* shows no *effusion*.",
        "*Pneumonia* was ruled out.",
        "*Cough*: no",
        "*Cough*? No",
        "An *HIV*-negative man with cough.",
        "She is *HIV* negative and has asthma.",
        "Asthma w/o *wheezing*.",
        "She doesn’t have *gout*.",
        "No findings suggestive of *pneumonia*.",
    ],
    "possible": [
        "R/o *pneumonia*.",
        "Rule out *pneumonia*.",
        "Anemia, ? *bleeding*.",
        "Cough likely due to *asthma*.",
        "*Pneumonia* cannot be excluded.",
        "*Gout* vs cellulitis.",
        "?*Gout*",
    ],
    "hypothetical": ["Return if there is no *fever*.", "If pain increases or she has *fever*, call."],
    "present family": ["Her maternal aunt has *gout*.", "*Gout* runs in the family.", "Family history:\n*gout*"],
    "absent family": ["No family history of *gout*."],
    "present historical": ["History of *gout*.", "*Pneumonia* in 2011.", "*Pneumonia*, resolved.", "PMH:\n*gout*"],
    "present family historical": ["Father had a *stroke* ten years ago."],
}


def mention(marked):
    """The document, and the spans between the asterisks."""
    ends = list(accumulate(map(len, marked.split("*"))))
    return Document(marked.replace("*", "")), list(zip(ends[:-1:2], ends[1::2], strict=True))


@pytest.mark.parametrize(("marked", "wanted"), [(marked, wanted) for wanted, own in CASES.items() for marked in own])
def test_cues(marked, wanted):
    (document, spans), (status, *rest) = mention(marked), wanted.split()
    subject = next((subject for subject in ("family", "other") if subject in rest), "patient")
    assert document.assertion_of(spans)[:3] == (status, subject, "historical" in rest)


def test_an_assertion_keeps_the_link_to_its_cues():
    document, spans = mention("Mother had possible *gout* in 2011.")
    assert document.assertion_of(spans).cues == {
        "possible": (11, 19, "possible"),
        "family": (0, 6, "mother"),
        "historical": (25, 32, "in 2011"),
    }


@pytest.mark.parametrize(
    ("marked", "masked"),
    [("*Shingles* vaccine.", True), ("Screening for *depression*.", True), ("*Pain* scale.", True), ("*Pain*.", False)],
)
def test_a_name_that_is_no_diagnosis_is_masked(marked, masked):
    document, (span,) = mention(marked)
    words = np.array(document.tokens_in(span))
    assert document.masked(np.array([0, len(words)]), words).tolist() == [masked]
