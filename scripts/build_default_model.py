"""Make `models/icd10` from the labelled sentences and notes in `kb/` and CodiEsp's English train split.

python -m scripts.build_default_model --codiesp FOLDER
"""

import logging
import tempfile
from argparse import ArgumentParser
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from scripts.own_notes import own_notes, training_notes
from shallowcode import Note, read_corpus
from shallowcode.facts.retrieval.recipe import Recipe, recipe_for
from shallowcode.facts.settings import Settings
from shallowcode.resources import DATA
from shallowcode.store.manifest import Card
from shallowcode.store.models import DEFAULT_MODEL, save_model
from shallowcode.terminology.concepts import Terminology
from shallowcode.terminology.sources import read_sources
from shallowcode.training.folds import Trainer
from shallowcode.training.labels import labels_of
from shallowcode.training.new_model import train_model

# No phrase of CodiEsp may enter the index, so its wording is not learned.
SETTINGS = Settings(learn_wording=False, procedure_wording=False, rounds=2, guidelines=True)


def as_facts(note: Note) -> Note:
    """CodiEsp codes every diagnosis, even a denied one. That teaches what is mentioned, and not what is billed.

    Its procedure labels are left out, since they pass over many mentions.
    """
    return replace(note, facts=tuple(label for label in note.codes or () if label.system == "icd10cm"), codes=None)


def build(
    out: Path, notes: Sequence[Note], codiesp: Sequence[Note], *, lexicon: bool = True, settings: Settings = SETTINGS
) -> None:
    recipe = replace(recipe_for([DEFAULT_MODEL]), lexicon=lexicon, equivalents=lexicon)
    terminology = read_sources(recipe.sources, lexicon=lexicon)
    own, sources = training_notes(notes, terminology)
    sources.append(f"{len(codiesp)} English cases of CodiEsp's train split (Miranda-Escalada et al., 2020; CC BY 4.0)")
    train_built_in(out, DEFAULT_MODEL, [*own, *map(as_facts, codiesp)], sources, (terminology, recipe, settings))


def train_built_in(
    out: Path, name: str, notes: Sequence[Note], sources: Sequence[str], parts: tuple[Terminology, Recipe, Settings]
) -> None:
    """The model is saved without its index, which it builds on first use."""
    labels = [
        own._replace(complete=True, procedures=own.procedures and own.note.meta.get("procedures", False))
        for own in labels_of(notes, parts[0])
    ]
    with tempfile.TemporaryDirectory() as scratch:
        model, scores, _ = train_model(Trainer(*parts, Path(scratch)), labels, [])
        card = Card(
            name=name,
            trained_on=tuple(sources),
            notes=len(labels),
            scores={measure: round(score, 4) for measure, score in scores.items()},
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
