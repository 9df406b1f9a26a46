"""The labels of `kb/reports`."""

import pytest

from scripts.reports import rows_of
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.resources import DATA
from shallowcode.terminology.sources import read_sources

FILES = {path.stem: rows_of(path) for path in sorted((DATA / "kb/reports").glob("*.jsonl"))}
LABELS = ("codes", "optional", "procedures", "optional_procedures")


@pytest.fixture(scope="module")
def billable():
    concepts = read_sources(recipe_for(["icd10"]).sources, lexicon=False).concepts
    return {(concept.system, concept.code) for concept in concepts if concept.billable}


@pytest.mark.parametrize("name", FILES)
def test_every_diagnosis_is_billable(billable, name):
    labels = (label for row in FILES[name] for label in (*row["codes"], *row["optional"]))
    assert {("icd10cm", code) for label in labels for code in label.split("|")} - billable == set()


@pytest.mark.parametrize("name", ["mtsamples", "mtsamples-second"])
def test_the_real_reports_are_model_labelled_and_hold_no_text(name):
    assert {row["labelled_by"] for row in FILES[name]} == {"model"}
    assert {key for row in FILES[name] for key in row} <= {*LABELS, "id", "kind", "first", "evidence", "labelled_by"}


@pytest.mark.parametrize("name", ["brief", "scattered"])
def test_a_short_notes_labelled_words_stand_in_it(name):
    assert [words for row in FILES[name] for words in row["codes"].values() if words not in row["text"]] == []
