import pytest

import shallowcode
from shallowcode import Note

CODES = {
    "Procedure: laparoscopic splenectomy.": "07TP4ZZ",
    "Procedure: open cholecystectomy.": "0FT40ZZ",
    "Procedure: lap chole.": "0FT44ZZ",
    "He underwent bronchoscopy this morning.": "0BJ08ZZ",
    "EGD showed gastritis.": "0DJ08ZZ",
    "Procedure: left total hip replacement.": "0SRB0JZ",
    "Procedure: uncemented left total knee arthroplasty.": "0SRD0JA",
    "Procedure: bilateral knee replacement.": "0SRC0JZ 0SRD0JZ",
    "Procedure: bilateral mastectomy.": "0HTV0ZZ",
    "The gallbladder was removed through a subcostal incision.": "0FT40ZZ",
    "After that the spleen was removed.": "07TP0ZZ",
    "She was intubated.": "0BH17EZ",
    "An arterial line was placed.": "03HY32Z",
    "Arterial line in place.": "",
    "Two units of platelets were transfused.": "30233R1",
    "She had a cesarean section today.": "10D00Z1",
    "An MRI of the brain with gadolinium was obtained.": "B030YZZ",
    "CT of the abdomen and pelvis without contrast was negative.": "BW21ZZZ",
    "No fracture on chest X-ray.": "BW03ZZZ",
    "POD 2 s/p sigmoid colectomy.": "0DTN0ZZ",
    "Excision of the uvula was performed.": "0CBN0ZZ",
    # From the rest of the note
    "Procedure: sigmoid colectomy.\nA Veress needle gave a pneumoperitoneum and three trocars went in.": "0DTN4ZZ",
    "Procedure: laparoscopic appendectomy.\nWe converted to open because of adhesions.": "0DTJ0ZZ 0DJD4ZZ",
    "Indication: cancer of the left kidney.\nProcedure: nephrectomy.": "0TT10ZZ",
    "Procedure: open appendectomy.\nThe appendix was removed.": "0DTJ0ZZ",
    "Laparoscopic splenectomy was done. There was no conversion to open.": "07TP4ZZ",
    "We discussed the risk of conversion to open. Procedure: laparoscopic splenectomy.": "07TP4ZZ",
    "Trocars were placed. Splenectomy was done. A colon biopsy was taken.": "07TP4ZZ 0DBE8ZX",
    "Left and right oophorectomy was done.": "0UT20ZZ",
    "He was on mechanical ventilation for 12 days.": "5A1955Z",
    "He required mechanical ventilation from March 1 to March 8.": "5A1955Z",
    "He required mechanical ventilation from 12/28 until 1/4.": "5A1955Z",
    "He required mechanical ventilation from 2024-03-01 to 2024-03-03.": "5A1945Z",
    "He was intubated on 3/1/24 for mechanical ventilation. He was extubated on 3/8/24.": "0BH17EZ 5A1955Z",
    "He was intubated on 3/1/24 for mechanical ventilation, and extubated on 3/1/24.": "0BH17EZ 5A1935Z",
    "Shoulder replacement was performed.": "0RR",
    "Vaginal delivery with a second-degree tear.": "10E0XZZ",
    "Vaginal delivery with a second-degree tear. It was closed with Vicryl.": "10E0XZZ 0KQM0ZZ",
    # The steps of one operation
    "Procedure: exploratory laparotomy and splenectomy. The incision was closed in layers.": "07TP0ZZ",
    "Colonoscopy was performed. A biopsy of the colon was taken.": "0DBE8ZX",
    "EGD was performed. A biopsy of the colon was taken.": "0DJ08ZZ 0DBE8ZX",
    "She was intubated after induction of anesthesia. Procedure: thyroidectomy.": "0GTK0ZZ",
    # No procedure
    "Her chest tube drains well. The tube was tied to the skin.": "",
    "The pain radiates to the neck and chest.": "",
    "Chest pain with radiation to the neck.": "",
    "Mass in the right upper lobe.": "",
    "The sponge was removed from the stomach.": "",
    "His tracheostomy is in place. The central line was removed.": "",
    "Consent was obtained for bronchoscopy.": "",
    "The dressing was removed from the knee. There is drainage from the ear.": "",
}
STATUSES = {
    "planned": [
        "Colonoscopy is scheduled for Monday.",
        "We will obtain a chest X-ray.",
        "Plan:\nBronchoscopy",
    ],
    "hypothetical": ["We may consider splenectomy.", "Hysterectomy if the bleeding continues.", "Discussed CABG."],
    "absent": ["She declined colonoscopy.", "Lumbar puncture was not performed.", "No need for blood transfusion."],
    "present historical": ["Tonsillectomy as a child.", "PSH: hysterectomy.", "He had a CABG in 2009."],
    "present family": ["Her mother had a mastectomy."],
}


@pytest.fixture(scope="module")
def icd9():
    return shallowcode.load("icd9", setting="inpatient")


def inpatient(coder, text):
    coded = coder.code(Note("n", text, meta={"setting": "inpatient"}))
    return coded.facts, {code.code: code for code in coded.codes if code.system == "icd10pcs"}


@pytest.mark.parametrize(("text", "wanted"), CODES.items())
def test_codes(coder, text, wanted):
    assert set(inpatient(coder, text)[1]) == set(wanted.split())


@pytest.mark.parametrize(("wanted", "text"), [(key, text) for key, texts in STATUSES.items() for text in texts])
def test_what_was_not_done_now_is_a_fact_and_no_code(coder, wanted, text):
    facts, codes = inpatient(coder, text)
    (fact,) = (fact for fact in facts if fact.type == "procedure")
    marks = [fact.status, fact.historical and "historical", fact.subject == "family" and "family"]
    assert " ".join(filter(None, marks)) == wanted
    assert not codes


def test_an_outpatient_procedure_is_a_fact_and_no_code(coder):
    coded = coder.code("Assessment: acute appendicitis. He underwent laparoscopic appendectomy.")
    assert [fact.code for fact in coded.facts] == ["K35.80", "0DTJ4ZZ"]
    assert [code.code for code in coded.codes] == ["K35.80"]


def test_explain_names_the_words_that_settled_each_axis():
    (fact,) = shallowcode.load(explain=True).code("Procedure: laparoscopic left nephrectomy.").facts
    assert fact.explanation.cues == ('side: "left"', 'approach: "laparoscopic"')


def test_no_side_is_invented(coder):
    facts, codes = inpatient(coder, "Procedure: nephrectomy.")
    assert [fact.code for fact in facts] == list(codes) == ["0TT"]
    assert [flag.kind for flag in codes["0TT"].flags] == ["question"]


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Assessment: CHF, CAD, COPD.", "428.0 414.00 496"),
        ("Assessment: high blood pressure and a bladder infection.", "401.9 595.9"),
        ("Assessment: left knee pain. Denies fever.", "719.46"),
        ("Assessment: hypothyroidism. Father had colon cancer.", "244.9 V16.0"),
        ("Procedure: laparoscopic appendectomy.", "47.01"),
        ("Colonoscopy was performed.", "45.23"),
        ("He was intubated and had a lumbar puncture.", "96.04 03.31"),
        ("Colonoscopy is scheduled.", ""),
    ],
)
def test_icd9(icd9, text, wanted):
    assert {code.code for code in icd9.code(text).codes} == set(wanted.split())


def test_a_cancelled_operation_leaves_no_status(coder):
    assert not [code for code in coder.code("Left knee replacement was cancelled.").codes if code.code[:3] == "Z96"]
