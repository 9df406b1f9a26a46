"""The texts of `tests/cases` must be new to the built-in models, or those tests would show only what they remember."""

import ast
import re
from pathlib import Path

import pytest

from scripts.reports import rows_of
from scripts.written_notes import training_notes, written_notes
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.resources import DATA
from shallowcode.store.models import DEFAULT_MODEL
from shallowcode.terminology.sources import read_sources

# A shorter sentence, such as "Assessment: hypertension", may be part of a case that is new as a whole.
TELLING_WORDS = 5


def sentences(text):
    """Each as its words in lower case, without the number of a list's item."""
    found = (tuple(re.findall(r"\w+", part.lower())) for part in re.split(r"[.?!](?:\s|$)|\n", text))
    return [words for words in found if not "".join(words).isdigit() and words]


def is_trained_on(case, trained):
    seen = [words for words in sentences(case) if words in trained]
    return bool(seen) and (seen == sentences(case) or max(map(len, seen)) >= TELLING_WORDS)


@pytest.fixture(scope="module")
def trained():
    """The sentences of the written and the generated training texts."""
    terminology = read_sources(recipe_for([DEFAULT_MODEL]).sources, lexicon=True)
    texts = [note.text for note in training_notes(written_notes("notes"), terminology)[0]]
    for name in ("written", "brief", "scattered"):
        texts += [row["text"] for row in rows_of(DATA / f"kb/reports/{name}.jsonl")]
    return {words for text in texts for words in sentences(text)}


@pytest.fixture(scope="module")
def cases():
    """The strings that have a capital letter, unlike the names of kinds of case, and that no assertion expects."""
    sources = (path.read_text(encoding="utf-8") for path in (Path(__file__).parents[1] / "cases").glob("*.py"))
    nodes = [node for source in sources for node in ast.walk(ast.parse(source))]
    expected = {
        part
        for node in nodes
        if isinstance(node, ast.Compare)
        for part in ast.walk(node.comparators[-1])
        if isinstance(node.ops[-1], ast.Eq)
    }
    values = (node.value for node in nodes if isinstance(node, ast.Constant) and node not in expected)
    rows = (Path(__file__).parents[1] / "cases/guidelines.tsv").read_text(encoding="utf-8").splitlines()[1:]
    notes = {row.split("\t")[1].replace("\\n", "\n") for row in rows}
    return sorted(notes | {value for value in values if isinstance(value, str) and value != value.lower()})


@pytest.mark.parametrize(
    ("case", "wanted"),
    [
        ("GOUT", True),
        ("Gout. Asthma.", True),
        ("Gout. Anemia.", False),
        ("Anemia. He fell off a ladder.", True),
        ("He fell off a ladder at work.", False),
    ],
)
def test_a_case_is_found_within_a_longer_note(case, wanted):
    assert is_trained_on(case, set(sentences("He fell off a ladder. Asthma\n2. Gout."))) == wanted


def test_no_case_is_trained_on(cases, trained):
    assert len(cases) > 100
    assert [case for case in cases if is_trained_on(case, trained)] == []
