"""The tables of `kb/procedures/` that name phrases, and the one vocabulary in which those are searched."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from shallowcode.codesets.vocabulary import Vocabulary
from shallowcode.resources import kb_rows

# The meanings of phrases that must share a sentence.
Together = tuple[str, ...]


class Clues(NamedTuple):
    """Any of `wanted` is enough, if all its sentences are there and nothing `barred` is."""

    wanted: list[tuple[Together, ...]]
    barred: list[Together]


class AxisRule(NamedTuple):
    """A row of `axes.tsv`."""

    prefixes: re.Pattern[str]
    position: int
    values: tuple[str, ...]
    reach: str
    clues: Clues


class Variant(NamedTuple):
    """A row of `variants.tsv`."""

    prefixes: re.Pattern[str]
    effect: str
    code: str
    open: str
    reach: str
    clues: Clues


def any_of(prefixes: str) -> re.Pattern[str]:
    return re.compile("|".join(prefixes.split()))


def _together(phrases: str) -> Together:
    return tuple(map(_meaning, phrases.split(" & ")))


def _clues(cells: Iterable[str]) -> Clues:
    clues = Clues([], [])
    for cell in cells:
        if cell.startswith("~"):
            clues.barred.append(_together(cell[1:]))
        elif not cell.startswith("!"):
            clues.wanted.append(tuple(map(_together, cell.split(" && "))))
    return clues


@cache
def axis_rules() -> list[AxisRule]:
    return [
        AxisRule(any_of(prefixes), int(position), tuple(values.split()), reach, _clues(cells))
        for prefixes, position, values, reach, *cells in kb_rows("procedures/axes.tsv")
    ]


@cache
def variants() -> list[Variant]:
    return [
        Variant(any_of(prefixes), effect, code, open_.strip("-"), reach, _clues(cells))
        for prefixes, effect, code, open_, reach, *cells in kb_rows("procedures/variants.tsv")
    ]


@cache
def vocabulary() -> Vocabulary:
    """A phrase of a rule is its own meaning. One after `!` hides the phrase in the cell before it."""
    rows = {meaning: phrases for meaning, *phrases in kb_rows("procedures/wording.tsv")}
    for table, columns in (("axes", 4), ("variants", 5)):
        for row in kb_rows(f"procedures/{table}.tsv"):
            for at, cell in enumerate(row[columns:], columns):
                if cell.startswith("!"):
                    rows[_meaning(row[at - 1])].append(cell)
                    continue
                for phrase in re.split(" &&? ", cell.removeprefix("~")):
                    rows.setdefault(_meaning(phrase), [phrase])
    return Vocabulary(rows.items(), "procedures", procedures=True)


def _meaning(phrase: str) -> str:
    """It must differ from those of `wording.tsv`."""
    return f"'{phrase}"
