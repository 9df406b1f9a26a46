"""The guidelines on facts and codes that are given by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shallowcode import Fact
from shallowcode.codesets.icd import Guidelines
from shallowcode.codesets.icd10cm.laterality import Laterality
from shallowcode.codesets.icd10cm.tables import Patterns
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.problems.proposals import Case
from shallowcode.terminology.icd10cm import read_icd10cm
from shallowcode.terminology.packages import package_data

codes = st.from_regex(r"[AB][01][01](\.[01]{1,2})?", fullmatch=True)


@pytest.fixture(scope="module")
def terminology():
    return read_icd10cm(package_data("icd10cm"))


@pytest.fixture(scope="module")
def code_set(terminology):
    return Tabular(terminology)


@pytest.fixture(scope="module")
def guidelines(terminology):
    return Guidelines(terminology)


def marked_fact(marked, code="", **fields):
    """The text, and a fact in its last line for the words between asterisks."""
    before, words, after = marked.split("*")
    text, span = before + words + after, (len(before), len(before + words))
    where = {"spans": (span,), "text": words, "sentence": (text.rfind("\n") + 1, len(text)), "section": None}
    return text, Fact(code=code, system="icd10cm", name=words, type="disorder", score=0.9, **where, **fields)


@given(st.lists(st.lists(codes, min_size=1, max_size=2).map(sorted), max_size=5), codes)
def test_patterns_are_prefixes_and_ranges(ranges, code):
    wanted = any(own[0] <= code and code[: len(own[-1])] <= own[-1] for own in ranges)
    assert (code in Patterns(map("-".join, ranges))) == wanted


@pytest.mark.parametrize(
    ("marked", "side"),
    [
        ("Left *knee pain*", "left"),
        ("*Sciatica* on the right", "right"),
        ("*Knee pain* (L)", "left"),
        ("*Cataract* OU", "bilateral"),
        ("*Knee pain* since she hit her right patella", "right"),
        ("*Knee pain* since she hit her right elbow", None),
        ("R/O *knee sprain*", None),
        ("On 2 L *knee pain* persists", None),
        ("Right-handed, *hand pain*", None),
    ],
)
def test_the_side_in_a_facts_sentence(marked, side):
    text, fact = marked_fact(marked)
    assert Laterality(text).stated(fact) == side


@pytest.mark.parametrize(
    ("before", "side"),
    [
        ("Left patella tender.", "left"),
        ("Left wrist tender.", None),
        ("Left knee tender. Right knee normal.", None),
        ("Left knee hurts. Left knee tender. Left knee swollen. Right knee normal.", "left"),
        ("Left knee hurts. Both knees bend.", "left"),
    ],
)
def test_the_side_elsewhere_in_the_note(before, side):
    text, fact = marked_fact(f"{before}\n*Knee sprain*")
    assert Laterality(text).elsewhere(fact) == side


@pytest.mark.parametrize(
    ("code", "wanted"),
    [("I10", "I10"), ("E11", "E11.9"), ("I48", "I48.91"), ("J18", "J18.9"), ("N04", "N04.9"), ("S93.40", "S93.409A")],
)
def test_a_category_is_billed_as_its_least_specific_code(code_set, code, wanted):
    assert code_set.billable(code) == wanted


@pytest.mark.parametrize(
    ("code", "fields", "wanted"),
    [
        ("C61", {}, ["C61"]),
        ("C61", {"status": "hypothetical"}, []),
        ("C61", {"historical": True}, ["Z85.46"]),
        ("C61", {"subject": "family", "status": "absent"}, []),
        ("I10", {"historical": True}, ["I10"]),
    ],
)
def test_what_a_fact_may_be_coded_as(guidelines, code, fields, wanted):
    text, fact = marked_fact("*it*", code, **fields)
    assert [proposal.code for proposal in guidelines.propose(Case(text, [fact], "outpatient"))] == wanted


def settled(guidelines, code_set, scores):
    text, fact = marked_fact("*it*")
    proposals = [code_set.proposal(code, [0], [], score) for code, score in scores.items()]
    return {p.code: p.score for p in guidelines.settle(Case(text, [fact], "outpatient"), proposals, 0.5)}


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
        ("M17.11 M17.12", "M17.0"),
        ("M25.561 M25.562", "M25.561 M25.562"),
        ("I50.9 I50.22", "I50.22"),
        ("R00.2 I48.0", "I48.0"),
        ("C61 Z85.46", "C61"),
    ],
)
def test_chosen_codes_combine_in_any_order(guidelines, code_set, chosen, wanted):
    for order in (chosen.split(), chosen.split()[::-1]):
        assert set(settled(guidelines, code_set, dict.fromkeys(order, 0.9))) == set(wanted.split())


def test_a_combination_is_as_sure_as_its_weakest_part(guidelines, code_set):
    assert settled(guidelines, code_set, {"I10": 0.9, "N18.2": 0.6}) == {"I12.9": 0.6, "N18.2": 0.6}


@pytest.mark.parametrize("scores", [{"I10": 0.9, "N18.2": 0.4}, {"R00.2": 0.9, "I48.0": 0.4}])
def test_an_unsure_code_changes_no_other(guidelines, code_set, scores):
    assert settled(guidelines, code_set, scores) == scores
