import textwrap

import numpy as np
import pytest

from shallowcode.text.document import Document
from shallowcode.text.words import CONTENT


def section_of(word, text):
    document, start = Document(text), text.index(word)
    return document.section_at(document.tokens_in((start, start + 1))[0])


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("She has gout.", None),
        ("ASSESSMENT\r\n\r\nStable.\r\ngout", "assessment"),
        ("## Past Medical History\n- gout", "past medical history"),
        ("**A/P:** gout", "a/p"),
        ("HPI: Well. Impression: gout.", "impression"),
        ("Joint review:\ngout", "joint review"),
        ("Assessment:\nLeft foot:\ngout", "assessment"),
        ("Plan:\nLabs: urate for gout", "plan"),
        ("Assessment:\nPE\ngout", "assessment"),
        ("FH: gout", "fh"),
        ("HPI: Well.\nFH: asthma\nShe has gout.", "hpi"),
        ("Family history:\nasthma\ngout", "family history"),
        ("Assessment:\n1. Asthma\nPlan: inhaler\n2. gout", "assessment"),
    ],
)
def test_names(text, name):
    assert section_of("gout", text).name == name


@pytest.mark.parametrize(
    ("heading", "kind"),
    [
        ("DIAGNOSES ON DISCHARGE", "diagnoses"),
        ("Final Pathologic Diagnosis(es)", "diagnoses"),
        ("POST-PROCEDURE DIAGNOSIS", "diagnoses"),
        ("PRE AND POSTOPERATIVE DIAGNOSES", "diagnoses"),
        ("Diagnosis at admission", "initial"),
        ("ENDOSCOPIC IMPRESSION", "assessment"),
        ("Impression/Recommendations", "assessment"),
        ("INDICATIONS FOR THE OPERATION", "indication"),
        ("Reason for study", "indication"),
        ("REASON FOR NEUROLOGY CONSULTATION", "complaint"),
        ("Presenting complaint", "complaint"),
        ("CONDITION AT THE END OF THE PROCEDURE", "instructions"),
        ("PREVIOUS OPERATIONS", "surgeries"),
    ],
)
def test_kinds(heading, kind):
    assert section_of("Gout", f"HPI: Sore toe.\n{heading}:  Gout.").kind == kind


REPORT = """\
CHIEF COMPLAINT:  Painful right foot.
HISTORY OF PRESENT ILLNESS:  This retired welder woke two nights ago with a hot and swollen toe, and he has not had \
any fever, chills or recent trauma to the foot.  His wife has diabetes and was worried about an infection of the bone.
PAST MEDICAL HISTORY:
1.  Hypertension.
2.  Kidney stones, with a platelet count of 176,000.
FAMILY HISTORY:  Remarkable for adult-onset diabetes in several members, premature coronary disease and early glaucoma.
PHYSICAL EXAMINATION
GENERAL:  Comfortable at rest.
EXTREMITIES:  The first joint of the right great toe is red and tender, and there is no fluctuance, ulceration or \
streaking along the foot or the calf.
DIAGNOSES AT THE END OF THE VISIT:
1.  Acute gout.
2.  Possible cellulitis.
PLAN:  Naproxen for five days.  He will return if he develops a fever.
"""
EXPORTS = {
    "wrapped": lambda text: "\n".join(textwrap.fill(line, 64) for line in text.split("\n")),
    "wrapped capitals": lambda text: "\n".join(textwrap.fill(line, 72) for line in text.upper().split("\n")),
    "two spaces": lambda text: text.replace("\n", "  "),
    "commas": lambda text: text.replace("\n", ","),
    "non-breaking spaces": lambda text: text.replace(" ", "\xa0"),
    "carriage returns": lambda text: text.replace("\n", "\r\n"),
}


def reading(text):
    """Each word with its sentence, section, list number and assertion."""
    document = Document(text)
    words = np.flatnonzero((document.tokens.kind == CONTENT) & (document.tokens.end - document.tokens.start > 1))
    assertions = document.assertions(np.arange(len(words) + 1), words)
    return [
        (document.form(at), sentence, document.section_at(at), document.sentences.item[sentence], assertion)
        for at, sentence, assertion in zip(words, document.sentence_of[words], assertions, strict=True)
    ]


@pytest.mark.parametrize("export", EXPORTS)
def test_an_export_is_read_as_the_plain_note(export):
    assert reading(EXPORTS[export](REPORT)) == reading(REPORT)


def test_one_long_line_does_not_hide_the_wrapping_of_the_rest():
    wrapped = "Sent from " + "x" * 200 + ".\n\n" + EXPORTS["wrapped capitals"](REPORT)
    assert section_of("GLAUCOMA", wrapped).kind == "family"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("DISCHARGE SUMMARY\nPneumonia, treated.", "discharge"),
        ("FINAL DIAGNOSES: Gout.\nHOSPITAL COURSE: She was admitted and did well.\nDISPOSITION: Home.", "discharge"),
        ("Office visit\nHere today after a stay. I reviewed the discharge summary.\nPlan: rest.", "office"),
        ("PREOPERATIVE DIAGNOSIS: Hernia.\nPROCEDURE: The groin was prepped and draped.", "operative"),
        ("EXAM: CT of the chest.\nFINDINGS: A nodule is seen.\nIMPRESSION: Nodule.", "radiology"),
        ("CHIEF COMPLAINT: Cough.\nED COURSE: Given a nebulizer.", "emergency"),
        ("REASON FOR CONSULTATION: Anemia.\nI was asked to see her.", "consult"),
        ("She was discharged with gout.", "other"),
        ("", "other"),
    ],
)
def test_the_kind_of_a_note(text, kind):
    assert Document(text).kind == kind
