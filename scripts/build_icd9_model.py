"""Make `models/icd9` from the diagnosis labels in `kb/`, carried over by the GEMs.

python -m scripts.build_icd9_model
"""

import logging
from argparse import ArgumentParser
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from scripts.build_default_model import SETTINGS, train_built_in
from scripts.own_notes import diagnoses_only, own_notes, training_notes
from shallowcode import Label, Note
from shallowcode.resources import DATA
from shallowcode.retrieval.recipe import recipe_for
from shallowcode.terminology.concepts import ICD9
from shallowcode.terminology.icd9 import Equivalents
from shallowcode.terminology.sources import package_data, read_sources

NAME = "icd9"


def translated(note: Note, equivalents: Equivalents) -> Note:
    """The `icd9` model makes no combination codes, so a fact counts as billed if its category is."""

    def mapped(labels: Iterable[Label]) -> tuple[Label, ...]:
        return tuple(replace(x, code=code, system=ICD9) for x in labels if (code := equivalents.of(x.code)))

    def category(label: Label) -> str:
        return "I10" if label.code[:3] in ("I11", "I12", "I13") else label.code[:3]

    billed = set(map(category, note.codes or ()))
    codes = (Label(code=label.code) for label in note.facts or () if category(label) in billed)
    return replace(note, facts=mapped(note.facts or ()), codes=mapped(codes))


def build(out: Path) -> None:
    notes, sources = training_notes(own_notes("notes"), read_sources(recipe_for(["icd10"]).sources))
    recipe, equivalents = recipe_for([NAME]), Equivalents(package_data(ICD9))
    notes = [translated(diagnoses_only(note), equivalents) for note in notes]
    train_built_in(out, NAME, notes, sources, (read_sources(recipe.sources, lexicon=True), recipe, SETTINGS))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=DATA / "models" / NAME)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    build(parser.parse_args().out)
