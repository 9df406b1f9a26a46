"""Make `models/icd10` from the labelled sentences and notes in `kb/` and CodiEsp's English train split.

python scripts/build_default_model.py --codiesp FOLDER
"""

import logging
import random
import re
import tempfile
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from shallowcode import Fact, Label, Note, read_corpus
from shallowcode.formats.marked import read_marked
from shallowcode.model.folds import Workshop
from shallowcode.model.labels import labels_of
from shallowcode.model.manifest import Card
from shallowcode.model.settings import Settings
from shallowcode.model.store import DEFAULT_MODEL, save_model
from shallowcode.model.training import train_model
from shallowcode.resources import DATA
from shallowcode.retrieval.recipe import recipe_for
from shallowcode.selection.guidelines.layer import Guidelines
from shallowcode.selection.guidelines.tables import history_code
from shallowcode.selection.proposals import reading_of
from shallowcode.terminology.concepts import Terminology
from shallowcode.terminology.sources import read_sources

# No phrase of CodiEsp may enter the index, so its wording is not learned.
SETTINGS = Settings(learn_wording=False, rounds=2, guidelines=True)

_LISTS = 1200
_OPENINGS = ("", "Assessment: ", "Impression: ", "Diagnoses: ", "Problems: ", "Seen for ", "He has ", "A woman with ")
_HEDGES = ("possible ", "probable ", "likely ", "suspected ", "rule out ")


def own_notes(folder: str) -> list[Note]:
    return [note for path in sorted((DATA / "kb" / folder).glob("*.txt")) for note in read_marked(path)]


def problem_lists(notes: Sequence[Note]) -> list[Note]:
    """Lists of the notes' own mentions, drawn at random. They teach that neighbours in a list are seldom one fact."""
    mentions = [
        (label.code, note.text[slice(*label.spans[0])])
        for note in notes
        for label in note.facts or ()
        if len(label.spans) == 1 and label.code[0] < "U" and label.status == "present"
    ]
    uses = Counter((code, words.lower()) for code, words in mentions)
    plain = [(code, words) for code, words in mentions if not re.search(r",| and |\n", words)]
    common = [(code, words) for code, words in plain if uses[code, words.lower()] > 1 and code[0] < "S"]
    sided = [(code, words) for code, words in plain if re.search(r"\b(?:left|right)\b", words.lower())]
    chance, lists = random.Random(0), []
    for number in range(_LISTS):
        text = chance.choice(_OPENINGS)
        drawn = {code[:3]: (code, words) for code, words in chance.sample(common, chance.randint(2, 7))}
        items = dict(drawn.values() if number % 3 else _with_sides(chance, sided))
        facts = []
        for place, (code, words) in enumerate(items.items(), 1):
            hedge = chance.choice(_HEDGES) if 1 < place == len(items) and chance.random() < 0.2 else ""
            link = "" if place == 1 else " and " if place == len(items) and chance.random() < 0.5 else ", "
            text += link + hedge
            spans = ((len(text), len(text) + len(words)),)
            facts.append(Label(code=code, spans=spans, status="possible" if hedge else "present"))
            text += words
        lists.append(Note(f"list-{number}", f"{text}.", facts=tuple(facts)))
    return lists


def histories(notes: Sequence[Note]) -> list[Note]:
    """Each of the notes' mentions of a past or a relative's illness that has a Z code, alone in a sentence."""
    openings = {"personal": "History of ", "family": "Family history of "}
    found = {}
    for note in notes:
        for label in note.facts or ():
            kind = "family" if label.subject == "family" else "personal" if label.historical else None
            if kind and len(label.spans) == 1 and label.status == "present" and history_code(kind, label.code):
                text = openings[kind] + note.text[slice(*label.spans[0])]
                alone = replace(label, spans=((len(openings[kind]), len(text)),))
                found[text.lower()] = Note(f"history-{len(found)}", f"{text}.", facts=(alone,))
    return list(found.values())


def _with_sides(chance: random.Random, sided: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """Two mentions with a side, often of one category, so that their words could be crossed."""
    first = chance.choice(sided)
    kin = [other for other in sided if other[0][:3] == first[0][:3] and other[0][:6] != first[0][:6]]
    return [first, chance.choice(kin if kin and chance.random() < 0.6 else sided)]


def billed_by_rule(note: Note, terminology: Terminology, guidelines: Guidelines) -> Note:
    """A lone sentence has no assessment to choose from, so all that the guidelines allow is its codes."""
    facts = []
    for label in note.facts or ():
        concept = terminology.concepts[terminology.position["icd10cm", label.code]]
        facts.append(
            Fact(
                code=concept.code,
                system=concept.system,
                name=concept.name,
                type=concept.type,
                spans=label.spans,
                text=" ".join(note.text[start:end] for start, end in label.spans),
                sentence=(0, len(note.text)),
                section=None,
                score=1.0,
                status=label.status or "present",
                subject=label.subject,
                historical=label.historical,
            )
        )
    reading = reading_of(note, facts)
    proposals = [replace(proposal, score=1.0) for proposal in guidelines.propose(reading)]
    return replace(note, codes=tuple(Label(code=own.code) for own in guidelines.settle(reading, proposals, 1.0)))


def as_facts(note: Note) -> Note:
    """CodiEsp codes every mention, even a denied one. That teaches what is mentioned, and not what is billed."""
    return replace(note, facts=tuple(label for label in note.codes or () if label.system == "icd10cm"), codes=None)


def build(
    out: Path, notes: Sequence[Note], codiesp: Sequence[Note], *, lexicon: bool = True, settings: Settings = SETTINGS
) -> None:
    recipe = replace(recipe_for([DEFAULT_MODEL]), lexicon=lexicon)
    terminology = read_sources(recipe.sources, lexicon=lexicon)
    guidelines = Guidelines(terminology)
    sentences = own_notes("sentences")
    drawn = [*problem_lists([*sentences, *notes]), *histories([*sentences, *notes])]
    short = [billed_by_rule(note, terminology, guidelines) for note in (*sentences, *drawn)]
    labels = [
        labelled._replace(complete=True)
        for labelled in labels_of([*short, *notes, *map(as_facts, codiesp)], terminology)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        model, scores = train_model(Workshop(terminology, recipe, settings, Path(scratch)), labels, [])
        card = Card(
            name=DEFAULT_MODEL,
            trained_on=(
                f"{len(sentences)} model-written, model-labelled sentences (kb/sentences)",
                f"{len(notes)} model-written, model-labelled notes (kb/notes)",
                f"{len(drawn)} lists and histories drawn from their mentions",
                f"{len(codiesp)} English cases of CodiEsp's train split (Miranda-Escalada et al., 2020; CC BY 4.0)",
            ),
            notes=len(labels),
            scores={name: round(score, 4) for name, score in scores.items()},
            notice="This model holds phrases from the project's own notes only. Its codes are suggestions for review.",
        )
        save_model(model, card, out, with_index=False)


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--codiesp", type=Path, required=True, help="the folder of CodiEsp's train split")
    parser.add_argument("--out", type=Path, default=DATA / "models" / DEFAULT_MODEL)
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    build(options.out, own_notes("notes"), read_corpus(options.codiesp))
