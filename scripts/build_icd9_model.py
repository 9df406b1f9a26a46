"""Make `models/icd9` from the labels in `kb/`: diagnoses by the GEMs, and procedures whose words are a name.

python -m scripts.build_icd9_model
"""

import logging
from argparse import ArgumentParser
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from scripts.build_default_model import SETTINGS, train_built_in
from scripts.own_notes import diagnoses_only, is_procedure, own_notes, training_notes
from shallowcode import Label, Note
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.resources import DATA
from shallowcode.terminology.concepts import ICD9, ICD9_PROCEDURES
from shallowcode.terminology.icd9 import Equivalents
from shallowcode.terminology.packages import package_data
from shallowcode.terminology.sources import read_sources
from shallowcode.text.names import content_stems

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


def with_procedures(target: Note, note: Note, titles: Mapping[frozenset[str], str]) -> Note:
    """Add the procedures of `note` if each is spelt as a name. The word before one may belong to it: "open"."""
    found = []
    for label in filter(is_procedure, note.facts or ()):
        (start, end), *rest = label.spans
        longer = ((note.text.rfind(" ", 0, max(0, start - 1)) + 1, end), *rest)
        for spans in (longer, label.spans):
            stems = content_stems(" ".join(note.text[a:b] for a, b in spans))
            if stems in titles and (spans is label.spans or content_stems(note.text[spans[0][0] : start])):
                found.append(replace(label, code=titles[stems], system=ICD9_PROCEDURES, spans=spans))
                break
        else:
            return replace(target, meta={**target.meta, "procedures": False})
    done = (x for x in found if x.status == "present" and x.subject == "patient" and not x.historical)
    billed = (Label(code=x.code, system=x.system) for x in done if note.meta.get("setting") == "inpatient")
    return replace(target, facts=(*(target.facts or ()), *found), codes=(*(target.codes or ()), *billed))


def build(out: Path) -> None:
    notes, sources = training_notes(own_notes("notes"), read_sources(recipe_for(["icd10"]).sources))
    recipe, equivalents = recipe_for([NAME]), Equivalents(package_data(ICD9))
    terminology = read_sources(recipe.sources, lexicon=True)
    procedures = (concept for concept in terminology.concepts if concept.system == ICD9_PROCEDURES)
    titles = {
        content_stems(text): concept.code
        for concept in procedures
        for text in (*concept.descriptions, *concept.lexicon)
    }
    notes = [with_procedures(translated(diagnoses_only(note), equivalents), note, titles) for note in notes]
    train_built_in(out, NAME, notes, sources, (terminology, recipe, SETTINGS))


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=DATA / "models" / NAME)
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    build(parser.parse_args().out)
