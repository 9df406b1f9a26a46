"""Everyday names for codes: the project's lexicon in `kb/lexicon/`, and a user's own table."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.tables.named import read_table
from shallowcode.resources import DATA, kb_rows
from shallowcode.terminology.concepts import PCS, STEM, Terminology
from shallowcode.terminology.icd_names import side
from shallowcode.terminology.retirement import why_unknown
from shallowcode.terminology.sides import UNSTATED, sides
from shallowcode.terminology.table import COLUMNS, REQUIRED, several


def lexicon_rows() -> list[list[str]]:
    """Each row is a code and its names."""
    return [row for path in sorted((DATA / "kb" / "lexicon").glob("*.tsv")) for row in kb_rows(f"lexicon/{path.name}")]


def with_lexicon(terminology: Terminology) -> Terminology:
    """A name of a code without a side also names its sided codes, with the side before it."""
    position = {concept.code: at for at, concept in enumerate(terminology.concepts)}
    sided = sides(terminology, position.values())
    names: defaultdict[int, list[str]] = defaultdict(list)
    for code, *everyday in lexicon_rows():
        at = position[code]
        names[at] += everyday
        if sided.get(at, {}).get(UNSTATED) == at:
            for which, other in sided[at].items():
                names[other] += [f"{which} {name}" for name in everyday if which != UNSTATED and not side(name)]
    concepts = (replace(c, lexicon=tuple(names[at])) if at in names else c for at, c in enumerate(terminology.concepts))
    return terminology.with_concepts(concepts)


def read_local_names(path: Path, terminology: Terminology) -> dict[int, list[str]]:
    """A table with the columns `code` and `name`, and perhaps `synonyms`: the names by concept."""
    names: defaultdict[int, list[str]] = defaultdict(list)
    for number, row in read_table(path, COLUMNS, required=REQUIRED):
        code, name = row["code"].strip(), " ".join(row["name"].split())
        if not code or not name:
            raise ShallowcodeError(f"{path}, line {number}: a row without a {'name' if code else 'code'}")
        if (at := terminology.find(code)) is None:
            raise ShallowcodeError(f"{path}, line {number}: {why_unknown(terminology, code)}")
        if terminology.concepts[at].system == PCS and len(terminology.concepts[at].code) < STEM:
            raise ShallowcodeError(f"{path}, line {number}: {code} names no body part; give at least {STEM} characters")
        names[at] += [name, *several(row["synonyms"])]
    if not names:
        raise ShallowcodeError(f"{path}: holds no names")
    return names


def with_local_names(terminology: Terminology, names: dict[int, list[str]]) -> Terminology:
    concepts = (
        replace(concept, local_names=(*concept.local_names, *names[at])) if at in names else concept
        for at, concept in enumerate(terminology.concepts)
    )
    return terminology.with_concepts(concepts)
