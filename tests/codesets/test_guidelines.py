"""The guidelines on facts and codes that the tests give."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.laterality import Laterality
from shallowcode.codesets.wording import wording_of

codes = st.from_regex(r"[AB][01][01](\.[01]{1,2})?", fullmatch=True)


@given(st.lists(st.lists(codes, min_size=1, max_size=2).map(sorted), max_size=5), codes)
def test_patterns_are_prefixes_and_ranges(ranges, code):
    wanted = any(ends[0] <= code and code[: len(ends[-1])] <= ends[-1] for ends in ranges)
    assert (code in Patterns(*map("-".join, ranges))) == wanted


@pytest.mark.parametrize(
    ("marked", "side"),
    [
        ("Left [knee pain|R52]", "left"),
        ("[Sciatica|R52] on the right", "right"),
        ("[Knee pain|R52] (L)", "left"),
        ("[Cataract|R52] OU", "bilateral"),
        ("[Knee pain|R52] since she hit her right patella", "right"),
        ("[Knee pain|R52] since she hit her right elbow", None),
        ("R/O [knee sprain|R52]", None),
        ("On 2 L [knee pain|R52] persists", None),
        ("Right-handed, [hand pain|R52]", None),
    ],
)
def test_the_side_in_a_facts_sentence(marked_case, marked, side):
    case = marked_case(marked)
    assert Laterality(wording_of(case.document)).stated(case.facts[0]) == side


@pytest.mark.parametrize(
    ("before", "side"),
    [
        ("Left patella tender.", "left"),
        ("Left wrist tender.", None),
        ("Her sister had surgery on the left knee.", None),
        ("Denies any injury to the left knee.", None),
        ("Call if the left knee swells.", None),
        ("Left knee tender. Right knee normal.", None),
        ("Left knee hurts. Left knee tender. Left knee swollen. Right knee normal.", "left"),
        ("Left knee hurts. Both knees bend.", "left"),
    ],
)
def test_the_side_elsewhere_in_the_note(marked_case, before, side):
    case = marked_case(f"{before}\n[Knee sprain|S83.90XA]")
    assert Laterality(wording_of(case.document)).elsewhere(case.facts[0]) == side


@pytest.mark.parametrize(
    ("code", "wanted"),
    [("I10", "I10"), ("E11", "E11.9"), ("I48", "I48.91"), ("J18", "J18.9"), ("N04", "N04.9"), ("S93.40", "S93.409A")],
)
def test_a_category_is_billed_as_its_least_specific_code(code_set, code, wanted):
    assert code_set.billable(code) == wanted


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ("[Prostate cancer|C61].", "C61"),
        ("History of [prostate cancer|C61].", "Z85.46"),
        ("History of [hypertension|I10].", "I10"),
        ("History of [eczema|L30.9], outgrown.", "Z87.2"),
        ("History of [eczema|L30.9], never outgrown.", "L30.9"),
        ("History of [colon cancer|C18.9], now on adjuvant chemotherapy.", "C18.9"),
        ("History of [breast cancer|C50.919]. She takes letrozole.", "C50.919"),
        ("History of [breast cancer|C50.919]. She is not on tamoxifen.", "Z85.3"),
        ("History of [breast cancer|C50.919]. Her husband is undergoing chemotherapy.", "Z85.3"),
        ("[Fracture of the scaphoid|S62.001A] with nonunion.", "S62.001K"),
        ("[Fracture of the scaphoid|S62.001A] without malunion.", "S62.001A"),
        ("Recheck of [ankle sprain|S93.401A].", "S93.401D"),
        ("[Ankle sprain|S93.401A]. It is healing nicely.", "S93.401D"),
        ("[Ankle sprain|S93.401A]. The biopsy site is healing nicely.", "S93.401A"),
        ("[Ankle sprain|S93.401A]. The thumb is healing nicely.", "S93.401A"),
        ("Follow-up for [ankle fracture|S82.891A]. We will proceed with ORIF.", "S82.891A"),
        ("Compound [radius fracture|S52.301A].", "S52.301B"),
        ("Gustilo IIIA open [radius fracture|S52.301A].", "S52.301C"),
        ("Open reduction of [radius fracture|S52.301A].", "S52.301A"),
        ("[Open radius fracture|S52.301B], with routine healing.", "S52.301E"),
        ("[Open radius fracture|S52.301C], now a nonunion.", "S52.301N"),
        ("Type IIIB open [radius fracture|S52.301A], healing well.", "S52.301F"),
        ("Recheck of [clavicle fracture|S42.001A]. We will operate on Friday.", "S42.001A"),
        ("History of [melanoma|C43.9]; treatment with nivolumab continues.", "C43.9"),
        ("History of [lung cancer|C34.90]. He is on cycle 3 of chemotherapy.", "C34.90"),
        ("History of [lung cancer|C34.90]. He was on cisplatin in 2015.", "Z85.118"),
        ("History of [bladder cancer|C67.9], being treated with BCG.", "C67.9"),
        ("[Open clavicle fracture|S42.001B], with routine healing.", "S42.001D"),
    ],
)
def test_what_a_fact_may_be_coded_as(guidelines, marked_case, marked, wanted):
    case = marked_case(marked)
    assert [proposal.code for proposal in guidelines.propose(case)] == [wanted]
    assert guidelines.why_not(case, case.facts[0]) is None


@pytest.mark.parametrize(
    ("marked", "setting", "reason"),
    [
        ("No [gout|M10.9].", "outpatient", "denies"),
        ("Return if [fever|R50.9] develops.", "outpatient", "supposed"),
        ("Probable [gout|M10.9].", "outpatient", "uncertain"),
        ("Probable [Zika|A92.5].", "inpatient", "confirmed"),
        ("His wife has [gout|M10.9].", "outpatient", "someone else's"),
        ("History of [cough|R05.9].", "outpatient", "no history code"),
        ("[Urosepsis|A41.9].", "inpatient", "ask"),
    ],
)
def test_a_fact_without_a_code_has_a_reason(guidelines, marked_case, marked, setting, reason):
    case = marked_case(marked, setting)
    assert guidelines.propose(case) == []
    assert reason in guidelines.why_not(case, case.facts[0])


@pytest.fixture
def settled(guidelines, code_set, marked_case):
    def settle(scores):
        proposals = [code_set.proposal(code, [0], [], score) for code, score in scores.items()]
        return {p.code: p.score for p in guidelines.settle(marked_case("[It|R69]"), proposals, 0.5)}

    return settle


@pytest.mark.parametrize(
    ("chosen", "wanted"),
    [
        ("E13.9 K31.84", "E13.43 K31.84"),
        ("E10.9 E11.9", "E10.9"),
        ("E11.9 N28.9", "E11.21"),
        ("E11.22", "E11.22 N18.9"),
        ("E11.22 N18.4", "E11.22 N18.4"),
        ("I10 I50.9 N18.6", "I13.2 I50.9 N18.6"),
        ("I10 E11.9 N18.4", "I12.9 E11.22 N18.4"),
        ("R11.0 R11.10", "R11.2"),
        ("K25.9 K92.1", "K25.4"),
        ("I69.391 I69.30", "I69.391 R13.10"),
        ("M17.11 M17.12", "M17.0"),
        ("M25.561 M25.562", "M25.561 M25.562"),
        ("I50.9 I50.22", "I50.22"),
        ("R00.2 I48.0", "I48.0"),
        ("C61 Z85.46", "C61"),
        ("I65.21 I65.22", "I65.23"),
        ("E11.3291 E11.3292", "E11.3293"),
        ("I34.0 I35.0", "I08.0"),
        ("I34.0 I35.1 I07.1", "I08.3"),
        ("M50.222 M50.223 M54.12", "M50.122 M50.123"),
        ("M50.21 G95.9", "M50.01"),
    ],
)
def test_chosen_codes_combine_in_any_order(settled, chosen, wanted):
    for order in (chosen.split(), chosen.split()[::-1]):
        assert set(settled(dict.fromkeys(order, 0.9))) == set(wanted.split())


def test_a_combination_is_as_sure_as_all_its_parts_together(settled):
    assert settled({"I10": 0.9, "N18.2": 0.6}) == {"I12.9": 0.54, "N18.2": 0.6}
    assert settled({"I10": 0.6, "N18.2": 0.6}) == {"I12.9": 0.5, "N18.2": 0.6}


def test_a_diagnosis_in_doubt_explains_no_symptom(settled):
    assert set(settled({"R00.2": 0.9, "I48.0": 0.55})) == {"R00.2", "I48.0"}


@pytest.mark.parametrize("scores", [{"I10": 0.9, "N18.2": 0.4}, {"R00.2": 0.9, "I48.0": 0.4}])
def test_an_unsure_code_changes_no_other(settled, scores):
    assert settled(scores) == scores


@pytest.mark.parametrize(
    ("marked", "wanted"),
    [
        ("The lungs are clear, without [effusion|M25.40].", "J90"),
        ("Echocardiogram.\nSmall [effusion|M25.40].", "I31.39"),
        ("Lungs clear.\nThe knee has an [effusion|M25.40].", "M25.40"),
        ("Lungs clear. Knee tender.\nSmall [effusion|M25.40].", "M25.40"),
        ("VCUG shows [reflux|K21.9].", "N13.70"),
        ("[Reflux|K21.9], on omeprazole.", "K21.9"),
        ("[Reflux|K21.9].", "K21.9"),
        ("Chest film: there is a small effusion.", "J90"),
        ("Chest film: a [pericardial effusion|I31.39].", "I31.39"),
        ("THYROID ULTRASOUND\nIMPRESSION: A 2 cm [nodule|R91.1].", "E04.1"),
        ("Vasogenic [edema|R60.9].", "G93.6"),
        ("MRI of the brain is normal. Mild [edema|R60.9].", "R60.9"),
    ],
)
def test_a_word_is_read_by_what_the_note_is_about(guidelines, marked_case, marked, wanted):
    assert [fact.code for fact in guidelines.completed(marked_case(marked)).facts] == [wanted]


def test_a_word_in_a_phrase_that_states_no_diagnosis_gets_no_fact(guidelines, marked_case):
    assert guidelines.completed(marked_case("Take omeprazole, and follow reflux precautions.")).facts == []
