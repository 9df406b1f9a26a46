"""What the default model bills. The texts are model-written, and none is in its training data."""

import pytest

import shallowcode
from shallowcode import Note

CASES = {
    "everyday wording": [
        ("Assessment: CHF, HLD, OSA.", "I50.9 E78.5 G47.33"),
        ("Assessment: asthma exacerbation.", "J45.901"),
        ("Assessment: URI.", "J06.9"),
        ("Assessment: T1DM, stable.", "E10.9"),
        ("Assessment: high blood pressure and heartburn.", "I10 R12"),
        ("Impression: pink eye.", "H10.9|H10.029"),
        ("Dx: BPH, gout", "N40.0 M10.9"),
        ("Assessment: kidney stone.", "N20.0"),
        ("Dx: strep throat again.", "J02.0"),
        ("Assessment: tennis elbow, left.", "M77.12"),
    ],
    "absent, supposed and uncertain": [
        ("Has psoriasis. Denies itching or fever.", "L40.9"),
        ("Assessment: chest pain, rule out myocardial infarction.", "R07.9"),
        ("Assessment: headache, possible migraine.", "R51.9"),
        ("Impression: cough, likely asthma.", "R05.9"),
        ("Impression: gout. Deep vein thrombosis (DVT) prophylaxis was ordered.", "M10.9"),
        ("Assessment: migraine. Return if vomiting occurs.", "G43.909"),
    ],
    "history": [
        ("Mother had breast cancer.", "Z80.3"),
        ("His older brother has diabetes too.", "Z83.3"),
        ("There is a strong family history of prostate cancer.", "Z80.42"),
        ("History of colon cancer, resected in 2012, no recurrence.", "Z85.038"),
        ("Right breast cancer, s/p mastectomy in 2008, no evidence of disease.", "Z85.3"),
        ("FAMILY HISTORY: Aunt with glaucoma.\nONGOING ISSUES: Psoriasis.", "L40.9"),
        ("History of melanoma, excised years ago.", "Z85.820"),
        ("Assessment: history of hypothyroidism, continue levothyroxine.", "E03.9"),
        ("Assessment: history of asthma, refill inhaler.", "J45.909"),
    ],
    "sides": [
        ("Assessment: pain in both shoulders.", "M25.511 M25.512"),
        ("Assessment: bilateral hip pain.", "M25.551 M25.552"),
        ("Assessment: bilateral hip osteoarthritis.", "M16.0"),
        ("Assessment: osteoarthritis of both knees.", "M17.0"),
        ("Assessment: bilateral carpal tunnel syndrome.", "G56.03"),
        ("HPI: He hurt his right wrist yesterday.\nAssessment: wrist sprain.", "S63.501A"),
        ("HPI: Her left knee has ached for a year.\nAssessment: knee osteoarthritis.", "M17.12"),
        ("Assessment: sciatica, left.", "M54.32"),
        ("Assessment: otitis media, right.", "H66.91"),
        ("Assessment: R knee pain.", "M25.561"),
    ],
    "seventh character": [
        ("Assessment: fracture of the left wrist.", "S62.102A"),
        ("Assessment: fracture of the left clavicle.", "S42.002A"),
        ("Follow-up of left wrist sprain, improving.", "S63.502D"),
        ("Assessment: right clavicle fracture with routine healing.", "S42.001D"),
        ("Assessment: right ankle sprain. Follow up in two weeks.", "S93.401A"),
    ],
    "combinations": [
        ("Impression:\n1. Longstanding type 1 diabetes.\n2. CKD, at stage 3a.", "E10.22 N18.31"),
        ("Assessment: type 2 diabetes, stable. Peripheral neuropathy, no worse.", "E11.42"),
        ("Assessment: hypertension. CKD stage 2.", "I12.9 N18.2"),
        ("Type 2 diabetes with diabetic chronic kidney disease stage 3", "E11.22 N18.30"),
        ("Type 1 diabetes with diabetic chronic kidney disease stage 3", "E10.22 N18.30"),
        ("Assessment: hypertension. Congestive heart failure.", "I11.0 I50.9"),
        ("Assessment: HTN, chronic systolic heart failure, CKD stage 4.", "I13.0 I50.22 N18.4"),
        ("Assessment: hypertension. ESRD.", "I12.0 N18.6"),
        ("Assessment: coronary artery disease. Unstable angina.", "I25.110"),
        ("Assessment: hypertension. Heart failure, not due to hypertension.", "I10 I50.9"),
    ],
    "details from the whole note": [
        ("Impression: diabetes. Hers has been type 1 from the start.", "E10.9"),
        ("Dx: asthma. Spirometry puts it at moderate persistent.", "J45.40"),
        ("Impression: atrial fibrillation. The patch monitor proved it paroxysmal.", "I48.0"),
        ("Impression: asthma. Her father's is severe and persistent.", "J45.909"),
        ("Impression: acute on chronic kidney failure.", "N17.9 N18.9"),
        ("CT of the chest\nImpression: tiny left effusion.", "J90"),
    ],
    "symptoms": [
        ("HPI: Two days of dysuria.\nAssessment: urinary tract infection.", "N39.0"),
        ("HPI: Fever and cough since Sunday.\nAssessment: pneumonia.", "J18.9"),
        ("HPI: Sore throat since Friday.\nAssessment: acute tonsillitis.", "J03.90"),
        ("Assessment: right knee pain due to right knee osteoarthritis.", "M17.11"),
    ],
    "neoplasms": [
        ("Assessment: carcinoma of the rectum with lung metastases.", "C20 C78.00"),
        ("Assessment: prostate cancer with bone metastases.", "C61 C79.51"),
        ("Assessment: adenocarcinoma of the ascending colon, metastatic to the liver.", "C18.2 C78.7"),
        ("Assessment: pancreatic cancer with brain metastases.", "C25.9 C79.31"),
    ],
}


@pytest.mark.parametrize(
    ("text", "wanted"), [pytest.param(*case, id=f"{kind}: {case[0]}") for kind, own in CASES.items() for case in own]
)
def test_codes(coder, text, wanted):
    """Beyond the wanted codes there may be status and external-cause codes."""
    result, choices = coder.code(text), [set(each.split("|")) for each in wanted.split()]
    codes = {code.code for code in result.codes}
    assert all(codes & own for own in choices), codes
    assert all(code[0] in "VWXYZ" for code in codes.difference(*choices)), codes
    assert all(
        code.evidence and result.facts[code.evidence[0].fact].spans == code.evidence[0].spans for code in result.codes
    )


def flags(coder, note):
    return {code.code: {flag.kind: flag for flag in code.flags} for code in coder.code(note).codes}


def test_what_resolved_during_a_stay_is_no_history(coder):
    note = Note("n", "Discharge diagnoses:\nPneumonia, resolved", meta={"setting": "inpatient"})
    assert set(flags(coder, note)) == {"J18.9"}


def test_an_uncertain_diagnosis_is_coded_for_inpatients_only(coder):
    text = "Discharge diagnosis: suspected pyelonephritis."
    assert flags(coder, text) == {}
    (own,) = flags(coder, Note("n", text, meta={"setting": "inpatient"})).values()
    assert own["uncertain"].guideline == "II.H"


@pytest.mark.parametrize(
    "text", ["Final diagnosis: presumed COVID pneumonia.", "Final diagnosis: pneumonia, maybe COVID-19."]
)
def test_the_ranker_never_makes_a_suspected_covid_certain(coder, text):
    codes = flags(coder, Note("n", text, meta={"setting": "inpatient"})).keys()
    assert codes and codes.isdisjoint({"U07.1", "J12.82"})


def test_hiv_is_never_coded_from_suspicion(coder):
    assert "B20" not in flags(coder, Note("n", "Discharge diagnosis: probable AIDS.", meta={"setting": "inpatient"}))


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Assessment: duodenal ulcer without hemorrhage.", {"K26.9"}),
        ("Assessment: COPD without exacerbation.", {"J44.9"}),
        ("Assessment: type 1 diabetes w/o nephropathy.", {"E10.9"}),
        ("Assessment: vomiting without nausea.", {"R11.11"}),
        ("Assessment: left knee pain and right hip pain.", {"M25.562", "M25.551"}),
        ("Allergies: penicillin (hives).", {"Z88.0"}),
    ],
)
def test_words_are_not_read_against_their_sense(coder, text, wanted):
    assert {code.code for code in coder.code(text).codes} == wanted


def test_a_missing_side_is_asked_for(coder):
    assert flags(coder, "Assessment: ongoing knee pain.")["M25.569"]["question"].codes == ("M25.561", "M25.562")


def test_an_excludes1_conflict_is_flagged_and_kept(coder):
    found = flags(coder, "Assessment: Type 1 diabetes. Steroid-induced diabetes.")
    assert "E09.9" in found["E10.9"]["excludes1"].codes
    assert "E10.9" in found["E09.9"]["excludes1"].codes


def test_a_conflict_is_only_with_a_code_that_is_given():
    (code,) = shallowcode.load(top=1).code("Assessment: Type 1 diabetes. Steroid-induced diabetes.").codes
    assert code.code in ("E10.9", "E09.9")
    assert "excludes1" not in {flag.kind for flag in code.flags}


def test_a_missing_code_first_partner_is_flagged(coder):
    assert "code_first" in flags(coder, "Assessment: anemia of chronic disease.")["D63.8"]


def test_a_combination_names_its_parts_and_their_evidence(coder):
    (code,) = (c for c in coder.code("Assessment: T2DM. CKD stage 2.").codes if c.code == "E11.22")
    assert [evidence.text for evidence in code.evidence] == ["T2DM", "CKD stage 2"]
    assert (code.flags[0].codes, code.flags[0].guideline) == (("E11.9", "N18.2"), "I.A.15")


@pytest.mark.parametrize(
    ("others", "diabetes"), [("", set()), ("her mother has diabetes.", set()), ("type 2 diabetes.", {"E11.621"})]
)
def test_a_finding_is_diabetic_only_beside_the_patients_diabetes(coder, others, diabetes):
    codes = {code.code for code in coder.code(f"Assessment: right foot infected ulcer; {others}").codes}
    assert codes - {"Z83.3"} == {"L97.519", *diabetes}
