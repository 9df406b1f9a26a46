"""Asterisks mark the words of a fact."""

import pytest

from shallowcode.text.assertion import Assertions
from shallowcode.text.passages import passages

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


def assertion(marked, **options):
    text, parts = marked.replace("*", ""), marked.split("*")
    inside = [number % 2 for number, part in enumerate(parts) for _ in part]
    (passage,) = (p for p in passages(text) if any(inside[slice(*p.own)]))
    return Assertions(passage, **options).of([at for at, token in enumerate(passage.tokens) if inside[token.start]])


@pytest.mark.parametrize(("marked", "wanted"), [(marked, wanted) for wanted, own in CASES.items() for marked in own])
def test_cues(marked, wanted):
    status, *rest = wanted.split()
    assert assertion(marked)[:3] == (status, "family" if "family" in rest else "patient", "historical" in rest)


def test_the_cues_are_named():
    assert assertion("Mother had possible *gout* in 2011.").cues == (
        'possible: "possible"',
        'family: "mother"',
        'historical: "in 2011"',
    )


@pytest.mark.parametrize("marked", ["*Shingles* vaccine.", "Screening for *depression*.", "*Pain* scale."])
def test_a_name_that_is_no_diagnosis_is_masked_only_on_request(marked):
    assert assertion(marked, masked=True) is None
    assert assertion(marked) is not None
