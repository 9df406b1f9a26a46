"""The rules for ICD-9-CM, on notes whose facts are marked in the text and all chosen. The texts are model-written."""

from dataclasses import replace

import pytest

from shallowcode.codesets.choice import code_set_for
from shallowcode.codesets.icd9.gems import built_in_gems
from shallowcode.terminology.icd9 import read_icd9
from shallowcode.terminology.packages import package_data

CASES = {
    "history": [
        ("History of [colon cancer|153.9], resected.", "V10.05"),
        ("History of [colon cancer|153.9], now on chemotherapy.", "153.9"),
        ("History of [hypertension|401.9].", "401.9"),
        ("History of [myocardial infarction|410.90].", "412"),
        ("Her mother had [breast cancer|174.9].", "V16.3"),
        ("No [gout|274.9].", ""),
    ],
    "what is presumed": [
        ("[HTN|401.9]. [CKD stage 4|585.4].", "403.90 585.4"),
        ("[HTN|401.9]. [ESRD|585.6].", "403.91 585.6"),
        ("[HTN|401.9]. [CHF|428.0].", "401.9 428.0"),
        ("[Diabetes|250.00]. [Neuropathy|356.9].", "250.00 356.9"),
        ("[CAD|414.01]. [Unstable angina|411.1].", "414.01 411.1"),
        ("[Osteoporosis|733.00]. [Right hip fracture|820.8].", "733.00 820.8"),
        ("[Nausea|787.02]. [Vomiting|787.03].", "787.01"),
    ],
    "symptoms": [("[Cough|786.2]. [Pneumonia|486].", "486"), ("[Cough|786.2]. [Gout|274.9].", "786.2 274.9")],
    "infections": [
        ("[Sepsis|038.9].", "038.9 995.91"),
        ("[Sepsis|038.9] from E. coli, with [acute renal failure|584.9] due to [sepsis|038.9].", "038.42 584.9 995.92"),
        ("[UTI|599.0]. The culture grew Proteus.", "599.0 041.6"),
        ("[UTI|599.0] due to her Foley.", "599.0 996.64"),
    ],
    "drugs": [
        ("[Diabetes|250.00], on Lantus.", "250.00 V58.67"),
        ("[Low potassium|276.8] caused by Lasix.", "276.8 E944.4"),
        ("Overdose of Tylenol in a suicide attempt.", "965.4 E950.0"),
    ],
    "encounters and status": [
        ("[ESRD|585.6], on hemodialysis.", "585.6 V45.11"),
        ("SURGICAL HISTORY: CABG.\nASSESSMENT: [CAD|414.01].", "414.01 V45.81"),
        ("[Colon cancer|153.9] metastatic to the liver and bone.", "153.9 197.7 198.5"),
        ("A 70-year-old man with [breast cancer|174.9].", "175.9"),
        ("[Systolic heart failure|428.20]. It is chronic.", "428.22"),
        ("[Obesity|278.00], BMI 36.2.", "278.00 V85.36"),
        ("Admitted for chemotherapy for [rectal cancer|154.1].", "154.1 V58.11"),
        ("Three weeks after left knee replacement for [arthritis|715.36]. Doing well.", "V54.81 V43.65"),
        ("[Aphasia|784.3] from an old [stroke|434.91].", "438.11"),
        ("[Sacral bedsore|707.03], stage 2.", "707.03 707.22"),
    ],
    "injuries": [
        ("Left [radius fracture|813.42], healing well.", "V54.12"),
        ("He slipped and fell, with a left [ankle sprain|845.00].", "845.00 E885.9"),
    ],
    "births": [
        ("She is 35 weeks pregnant, with [gestational hypertension|642.30].", "642.33"),
        ("G1 with [gestational hypertension|642.30]. She delivered a healthy boy.", "642.31 V27.0"),
        ("G1 at 39 weeks, thick meconium. She delivered a healthy boy.", "656.81 V27.0"),
        ("Baby boy born today by cesarean, with [jaundice|782.4].", "V30.01 774.6"),
    ],
}


@pytest.fixture(scope="module")
def rules():
    return code_set_for(read_icd9(package_data("icd9cm"), "icd9cm", lexicon=False), guidelines=True)


@pytest.fixture
def coded(rules, marked_case):
    def code(marked, score=0.9):
        case = marked_case(marked, "inpatient" if "deliver" in marked else "outpatient", "icd9cm")
        return rules.ordered(case, rules.settle(case, [replace(p, score=score) for p in rules.propose(case)], 0.5))

    return code


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [pytest.param(*case, id=f"{kind}: {case[0]}") for kind, rows in CASES.items() for case in rows],
)
def test_codes(coded, marked, wanted):
    proposals = coded(marked)
    assert sorted(proposal.code for proposal in proposals) == sorted(wanted.split())
    assert all(proposal.system == "icd9cm" and (proposal.facts or proposal.words) for proposal in proposals)


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ("[Pneumonia|486]. [Sepsis|995.91]. [Septicemia|038.9].", "038.9 995.91 486"),
        ("[Rectal cancer|154.1]. Here for chemotherapy.", "V58.11 154.1"),
        ("[CKD stage 4|585.4]. [HTN|401.9].", "403.90 585.4"),
    ],
)
def test_the_sequence(coded, marked, wanted):
    assert [proposal.code for proposal in coded(marked)] == wanted.split()


def test_a_flag_names_codes_of_icd9(coded):
    assert [flag.codes for flag in coded("[HTN|401.9]. [CKD stage 4|585.4].")[0].flags] == [("401.9", "585.4")]


def test_an_unsure_code_changes_no_other(coded):
    assert {p.code for p in coded("[HTN|401.9]. [CKD 4|585.4]. [Sepsis|038.9].", 0.2)} == {"401.9", "585.4", "038.9"}


def test_a_code_that_no_rule_changes_keeps_its_detail(coded):
    """ICD-10-CM has one code for benign, malignant and unspecified hypertension."""
    assert [proposal.code for proposal in coded("[Malignant hypertension|401.0].")] == ["401.0"]


def test_a_relatives_illness_without_a_code_has_a_reason(rules, marked_case):
    case = marked_case("His father has a [cough|786.2].", system="icd9cm")
    assert "relative" in rules.why_not(case, case.facts[0])


def test_a_symptom_knows_what_explains_it(rules):
    traits = rules.traits("icd9cm", "786.2")
    assert (traits.symptom, "486" in traits.explained_by, "274.9" in traits.explained_by) == (True, True, False)


@pytest.mark.parametrize(("older", "newer"), [("428.0", "I50.9"), ("724.2", "M54.50"), ("845.00", "S93.409A")])
def test_a_counterpart_is_billable_and_says_least(older, newer):
    assert built_in_gems().newer(older) == newer


def test_a_word_is_read_by_what_the_note_is_about(rules, marked_case):
    case = rules.completed(marked_case("Chest x-ray: small [effusion|719.00].", system="icd9cm"))
    assert [(fact.system, fact.code) for fact in case.facts] == [("icd9cm", "511.9")]
