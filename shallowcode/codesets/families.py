"""The codes among which the ranker chooses for a problem: its category's, and those of `kb/families.tsv`."""

from functools import cache

import numpy as np

from shallowcode.codesets.icd10cm.tables import Patterns, patterns_of, unconfirmed
from shallowcode.codesets.icd10cm.tabular import SEVENTH
from shallowcode.learn.arrays import Array, stable_hash
from shallowcode.problems.code_set import Family
from shallowcode.resources import kb_rows
from shallowcode.terminology.concepts import ICD9, Terminology
from shallowcode.terminology.icd10cm import SYSTEM

# The 7th characters of a first encounter, and that for a single fetus. Codes without one go with these.
_FIRST = ("", "A", "B", "0")
# Outside chapter 15, a digit there is one more axis, such as the eye or a glaucoma's stage.
_FIRST_OR_AXIS = (*_FIRST, *"123456789")


@cache
def _related() -> list[tuple[Patterns, list[str]]]:
    return [(Patterns(codes), _categories(others)) for codes, others in kb_rows("families.tsv")]


def _categories(ranges: str) -> list[str]:
    ends = ((part[0], int(part[1:3]), int(part[-2:])) for part in ranges.split())
    return [f"{letter}{number:02}" for letter, first, last in ends for number in range(first, last + 1)]


def _needs_confirming(system: str, code: str) -> bool:
    """Such a code, as COVID-19's, comes only from a fact of its own, whose status is known."""
    return system == SYSTEM and code in patterns_of("unconfirmed") and unconfirmed(code)[0] != code


class Families:
    """A family keeps to one 7th character, since the guidelines have settled the phase of care."""

    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._family, self._members = cache(self._joined), cache(self._in_category)

    def of(self, system: str, code: str) -> Family | None:
        if system not in (SYSTEM, ICD9) or _needs_confirming(system, code):
            return None
        seventh, first = code[SEVENTH:], _FIRST if code.startswith("O") else _FIRST_OR_AXIS
        return self._family(system, code.partition(".")[0], first if seventh in first else (seventh,))

    def _joined(self, system: str, category: str, sevenths: tuple[str, ...]) -> Family:
        related = (other for codes, others in _related() if system == SYSTEM and category in codes for other in others)
        parts = [self._members(system, each, sevenths) for each in dict.fromkeys((category, *related))]
        return Family(*np.ascontiguousarray(np.concatenate(parts).T))

    def _in_category(self, system: str, category: str, sevenths: tuple[str, ...]) -> Array:
        """A row of `Family` for each code. A later encounter has the names of the first."""
        codes, hashed = self._terminology.starting(system, category), stable_hash(category)
        rows = [
            (position, position if "" in sevenths else codes.get(f"{code[:SEVENTH]}A", position), hashed)
            for code, position in codes.items()
            if code[SEVENTH:] in sevenths and not _needs_confirming(system, code)
        ]
        return np.array(rows, np.int64).reshape(-1, 3)
