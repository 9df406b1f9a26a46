"""Asterisks mark the words of a mention."""

import numpy as np
import pytest

from tests.text.marking import mention

CASES = {
    "present": [
        "She has *gout*.",
        "No fever but a *cough*.",
        "No fever. *Cough*.",
        "No change in *gout*.",
        "No real improvement in the *rash*.",
        "*Migraine without aura*.",
        "Gram negative *sepsis*.",
        "*Asthma* in an HIV negative man.",
        "Rash (no fever) and *cough*.",
        "Without fever, *cough* since Monday.",
        "*Cough* likely due to asthma.",
        "*Anemia*, probably from a slow bleed.",
        "Three day history of *cough*.",
        "2/7 hx of *cough*",
        "History of gout, now *cough*.",
        "She returns for followup of *gout*.",
        "Returns for *gout*.",
        "Migraine without aura and *asthma*.",
        "She did not seek any care before the *cough* got worse.",
        # A denial stops at a new item.
        "Alert, no jaundice, *edema* to the knees.",
        "No acute distress, *wheezing* throughout.",
        "58F, no past history, *diabetic*, with a sore foot.",
        "No effusion, mild *arthritis*.",
        "No fracture is seen and *osteopenia* persists.",
        "No fever and a *cough*.",
        "Soft, no guarding, *hernia* reducible, no rebound or mass.",
        "*Chest pain* - troponin negative",
        "*Chest pain* (troponin negative)",
        "*Fever* and the culture was negative.",
        # A denied cause or need leaves the disease.
        "Diet is not the reason for the *gout*.",
        "We found no clear cause of this *syncope*.",
        "The scan does not explain the *headache*.",
        "I do not think the *chest pain* is cardiac.",
        "I don't believe she needs antibiotics for *bronchitis*.",
        "*Pressure ulcer*, not present on admission.",
        # Who.
        "Her mother reports a *fever*.",
        "Mom has been giving syrup for *cough*.",
        "He is staying with his sister and *smokes* daily.",
        "She presents with her father with *fever*.",
        "Relative *bradycardia*.",
        "Risks for her are family history, *hypertension* and age.",
        "Has gout, family history of stroke, *asthma*.",
        "No family history of asthma but has *eczema*.",
        # When.
        "Status post a fall with *hip fracture*.",
        "Former smoker with *emphysema*.",
        "*Weight loss* in the past month.",
        "The *rash* has not resolved.",
        "History of *gout*, unresolved.",
        "Fever resolved and *cough* persists.",
        "History of stroke: now has *dysphagia*.",
        "*Gout* on 2000 mg a day.",
        # Forms and signs.
        "Fever: no  *Cough*: yes",
        "Neck: no mass Chest: *wheezing*",
        "-fever, +*cough*",
        "Problems:\n-*gout*\n-asthma",
        "Assessment: -gout -*asthma*",
        "☐ Gout ☒ *Asthma*",
        "Gout ☐ Yes ☒ No\n*Asthma* ☒ Yes ☐ No",
        "Illness\tYes\tNo\nGout\t\tX\n*Asthma*\tX\t",
        "Illness | Yes | No\n*Asthma* | ☒ | ☐",
        "Diagnosis | POA\n*Anemia* | No",
        "*Asthma* triggers: none",
        "Denies these:\n- fever\n- chills\nShe has *gout*.",
        "1. Chest pain. Could be:\n- angina\n2. *Gout*",
        "DDx: angina or reflux. Known *gout*.",
    ],
    "absent": [
        "Denies fever, chills or *cough*.",
        "No fever, chills, *cough*.",
        "Without fever, chills or *cough*.",
        "Well, no fever, *rash*, or cough.",
        "Warm, no clubbing, cyanosis, *edema*.",
        "No pain with meals, *vomiting* or fever.",
        "No fever, change in appetite, *nausea*, or cough.",
        "No fever, severe *headache* or rash.",
        "No *change in vision*.",
        "The *knee* shows no *effusion*.",
        "*Pneumonia* was ruled out.",
        "*Pneumonia*, embolism and angina were ruled out.",
        "*Pneumonia* - ruled out",
        "*Sepsis* seems unlikely.",
        "An *HIV*-negative man with cough.",
        "She is *HIV* negative and has asthma.",
        "Asthma w/o *wheezing*.",
        "She doesn’t have *gout*.",
        "He does not meet criteria for *sepsis*.",
        "No findings suggestive of *pneumonia*.",
        "Nil *fever*",
        "No n/v/*d*.",
        "I don't think the patient has *gout*.",
        "We are not convinced that this represents *angina*.",
        "It is unlikely that she has had a *seizure*.",
        "There is nothing to suggest *meningitis*.",
        "The pain is not due to *gout*.",
        "*Strep* swab came back negative today.",
        "*Syphilis* serology nonreactive last week.",
        "*Cough*: no",
        "*Cough*? No",
        "Any *fever*, chills or sweats? No",
        "*Cough*: no Fever: yes",
        "*Cough*:\nNone.",
        "*Gout* ........ No",
        "*Gout*\tN",
        "| *Gout* | No |",
        "*Gout* (x) No",
        "*Gout*  Yes ☐ No ☒",
        "☐ Yes ☒ No *Gout*",
        "☐ *Gout* ☒ Asthma",
        "Illness\tYes\tNo\n*Gout*\t\tX\nAsthma\tX\t",
        "| Illness | Yes | No |\n|---|---|---|\n| *Gout* | | ✓ |",
        "Illness      Yes     No\n*Gout*                 x",
        "+cough -*fever*",
        "GI: -*nausea*, -vomiting",
        "+ cough\n- *fever*",
        "(+) cough (-) *fever*",
        "Denies any of the following symptoms:\n\n1. fever\n2. *cough*",
        "Negative for:\nfever\n*cough*",
        "Denies chest symptoms: pain, *cough*.",
    ],
    "possible": [
        "R/o *pneumonia*.",
        "Rule out: embolism, *pneumonia*.",
        "Anemia, ? *bleeding*.",
        "Cough likely due to *asthma*.",
        "*Pneumonia* cannot be excluded.",
        "*Abscess* is not entirely excluded.",
        "This does not rule out *fracture*.",
        "We were unable to exclude *sepsis*.",
        "*Gout* vs cellulitis.",
        "?*Gout*",
        "*Gout* (suspected)",
        "It is possible that she has *gout*.",
        "I wonder if he has *gout*.",
        "The differential includes:\n- angina\n- *reflux*",
    ],
    "hypothetical": [
        "Return if there is no *fever*.",
        "Return for *fever*.",
        "If pain increases or she has *fever*, call.",
        "Call us if\n- *fever*\n- rash",
        "Steroids can lead to *osteoporosis*.",
        "Smoking leads to *emphysema*.",
        "Educated on the signs of *stroke*.",
        "Potential complications are bleeding and *infection*.",
        "She is afraid that she has *cancer*.",
    ],
    "present family": [
        "Her maternal aunt has *gout*.",
        "Her older sister, aged 50, has *gout*.",
        "*Gout* runs in the family.",
        "Family history:\n*gout*",
        "Family history is positive for *gout*.",
        "Family history is unremarkable except for *gout*.",
        "She cares for her father who has *dementia*.",
        "*Gout* (paternal uncle)",
        "*Gout* - family history",
        "Illness\tWho\n*Gout*\tMother",
        "She is upset by her mother's *stroke*.",
    ],
    "present other": [
        "Her husband has *gout*.",
        "A boy in class and his teacher had *measles*.",
        "His mother-in-law has *dementia*.",
        "The donor had *hepatitis*.",
        "There is *influenza* going around.",
    ],
    "absent family": ["No family history of *gout*."],
    "present historical": [
        "History of *gout*.",
        "*Pneumonia* in 2011.",
        "*Pneumonia*, 2011.",
        "In 2011 she had *pneumonia*.",
        "*Pneumonia*, resolved.",
        "*Melanoma* (h/o)",
        "*Melanoma*, history of",
        "PMH:\n*gout*",
        "Her past history is unremarkable except for *gout*.",
        "Family history of stroke and a personal history of *gout*.",
        "FAMILY HISTORY: Stroke. Personal history of *gout*.",
    ],
    "present family historical": ["Father had a *stroke* ten years ago."],
}


@pytest.mark.parametrize(("marked", "wanted"), [(marked, wanted) for wanted, all in CASES.items() for marked in all])
def test_cues(marked, wanted):
    (document, spans), (status, *rest) = mention(marked), wanted.split()
    subject = next((subject for subject in ("family", "other") if subject in rest), "patient")
    assert document.assertion_of(spans)[:3] == (status, subject, "historical" in rest)


@pytest.mark.parametrize(
    ("marked", "status"),
    [
        ("The *CT* was negative.", "present"),
        ("She declined *colonoscopy*.", "absent"),
        ("*TRANSFUSIONS*:\nNone.", "absent"),
        ("Plan:\n*Colonoscopy*", "planned"),
        ("We may need a *biopsy*.", "hypothetical"),
        ("She went on to have a *cesarean section*.", "present"),
    ],
)
def test_procedures_have_their_own_cues(marked, status):
    document, spans = mention(marked)
    assert document.assertion_of(spans, procedure=True).status == status


def test_an_assertion_keeps_the_link_to_its_cues():
    document, spans = mention("Mother had possible *gout* in 2011.")
    assert document.assertion_of(spans).cues == {
        "possible": (11, 19, "possible"),
        "family": (0, 10, "mother had"),
        "historical": (25, 32, "in 2011"),
    }


MASKED = [
    "*Shingles* vaccine.",
    "Had her *tetanus*, flu and pneumonia shots.",
    "Up to date on tetanus and *hepatitis B*.",
    "Vaccines:\n*Measles* 2019",
    "Screening for *depression*.",
    "*Pain* scale.",
    "Seen by Dr. Mary *Addison*.",
    "Ms. *Parkinson* is well.",
    "Signed, Paul *Crohn*, MD",
    "She moved to *Huntington* last year.",
    "Sent from *Graves* Memorial Hospital.",
]
UNMASKED = [
    "*Pain*.",
    "*Asthma*, flu shot given.",
    "Has *influenza* and did not get the vaccine.",
    "Dr. Ames diagnosed *Addison* disease.",
    "Severe MR. *Hypertension* too.",
    "Referred by Dr. Ames, *COPD*.",
    "*Pneumonia*, hospital day 3.",
]


@pytest.mark.parametrize("marked", MASKED + UNMASKED)
def test_a_name_that_is_no_diagnosis_is_masked(marked):
    document, (span,) = mention(marked)
    words = np.array(document.tokens_in(span))
    assert document.masked(np.array([0, len(words)]), words).tolist() == [marked in MASKED]
