"""Search, what to swap a code for, and a code's notes."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from shallowcode.review.concepts import Concepts
from shallowcode.review.models import suggester_of
from shallowcode.store.models import DEFAULT_MODEL


@pytest.fixture(scope="module")
def toy(toy_model):
    return Concepts(suggester_of(toy_model).model)


@pytest.fixture(scope="module")
def icd10():
    return Concepts(suggester_of(DEFAULT_MODEL).model)


def found(concepts, query):
    return [choice["code"] for choice in concepts.search(query)]


@pytest.mark.parametrize(
    ("query", "codes"),
    [
        ("pneu", ["L2"]),
        ("FAIL hea", ["H2", "H3"]),
        ("gonalgia", ["P1"]),
        ("afib", ["H1"]),
        ("h2", ["H2"]),
        ("pnuemonia", ["L2"]),
        ("atrail fibrilation", ["H1"]),
        ("", []),
        ("zebra", []),
        ('"gout', ["G1"]),
        ("^gout* -", ["G1"]),
        ("gout OR asthma", []),
        ("heart NOT chronic", []),
        ("name:gout", []),
        ("*", []),
        ("%", []),
    ],
)
def test_search(toy, query, codes):
    assert found(toy, query) == codes


@given(st.text(st.characters(codec="utf-8")))
@example("aᦰa aᳲa")  # Letters to Python, and separators to SQLite.
def test_any_text_can_be_searched_for(toy, query):
    toy.search(query)


def test_search_by_the_beginning_of_a_code(icd10):
    assert found(icd10, "M25.56") == found(icd10, "m2556") == ["M25.56", "M25.561", "M25.562", "M25.569"]
    assert found(icd10, "left knee pai")[0] == "M25.562"


def test_a_code_is_swapped_for_its_kin_or_a_near_miss(toy):
    def offered(code, text="", spans=()):
        return {own["code"]: own["relation"] for own in toy.alternatives("toy", code, text, spans)}

    assert offered("P1") == {"P": "parent", "P2": "sibling", "P3": "sibling"}
    assert offered("H2") == {"H3": "child"}
    assert offered("G1", "Asthma. She has pneumonia.", [(16, 25)]) == {"L2": "near miss"}
    assert offered("G1", "Asthma.", [(16, 10**30)]) == {}


def test_a_code_has_its_synonyms_as_notes(toy):
    concept = toy.notes("toy", "P1")
    assert (concept["path"], concept["notes"]) == (["P pain"], [{"kind": "Includes", "text": "gonalgia", "of": "P1"}])


def test_an_icd10cm_code_has_its_own_notes_and_its_ancestors(icd10):
    concept = icd10.notes("icd10cm", "E11.22")
    notes = {(own["kind"], own["of"], own["text"]) for own in concept["notes"]}
    assert ("Excludes1: not coded here", "E11", "type 1 diabetes mellitus (E10.-)") in notes
    assert {("Includes", "E11"), ("Use additional code", "E11.22")} <= {own[:2] for own in notes}
    assert concept["path"][-1].startswith("E11.2 ")
