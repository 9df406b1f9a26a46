"""From the four characters that a procedure is found as to the whole ICD-10-PCS code that it usually takes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from shallowcode.terminology.concepts import PCS, STEM, Terminology
from shallowcode.terminology.icd10pcs import lexicon_rows, operations, side_groups
from shallowcode.text.tokens import content_stems

# The plainest last three characters, for a prefix that no table knows.
_ENDINGS = ("0ZZ", "XZZ", "ZZZ", ".ZZ", "...")

_stems = lru_cache(maxsize=10_000)(content_stems)


class Way(NamedTuple):
    """One procedure below a prefix: its usual code, the positions that its names leave open, and those names."""

    code: str
    open: str
    names: list[str]


class UsualProcedures:
    def __init__(self, terminology: Terminology) -> None:
        self.titles = {concept.code: concept.name for concept in terminology.concepts if concept.system == PCS}
        self.below: defaultdict[str, list[str]] = defaultdict(list)
        for code in self.titles:
            if len(code) > STEM:
                self.below[code[:STEM]].append(code)
        self.sides = side_groups({stem: self.titles[stem] for stem in self.below})

    @cached_property
    def _rows(self) -> defaultdict[str, list[Way]]:
        rows: defaultdict[str, list[Way]] = defaultdict(list)
        for code, open_, *names in lexicon_rows():
            if code in self.titles:
                rows[self._found_as(code)].append(Way(code, open_.strip("-"), names))
        return rows

    def _found_as(self, code: str) -> str:
        return self.sides.get(code[:STEM], {}).get("right", code[:STEM])

    def _ways(self, stem: str) -> Iterator[Way]:
        """The lexicon's first, then those of the operation, then one without a name."""
        yield from self._rows[stem]
        for operation in operations(stem[:3]):
            yield Way(self._first(stem, operation.endings), operation.open.strip("-"), operation.words)
        yield Way(self._first(stem, []), "567", [])

    def _first(self, stem: str, endings: list[str]) -> str:
        return next(c for ending in (*endings, *_ENDINGS) for c in self.below[stem] if re.fullmatch(ending, c[STEM:]))

    def usual(self, stem: str, description: str) -> str:
        """For the procedure that a description names. A phrase from training goes with the name most like it."""
        ways = list(self._ways(stem))
        for way in ways:
            listed = way in self._rows[stem]
            if any(description == name if listed else description.startswith(f"{name} of ") for name in way.names):
                return way.code
        words = _stems(description)

        def likeness(way: Way) -> float:
            return max((len(words & own) / len(words | own) for own in map(_stems, way.names)), default=0)

        return max(ways, key=likeness).code

    def open_positions(self, code: str) -> list[int]:
        """Which characters of a usual code, counted from 1, are only the usual ones."""
        ways = [way for way in self._ways(self._found_as(code)) if way.code == code]
        listed = [way for way in ways if way in self._rows[self._found_as(code)]]
        return sorted({int(position) for way in listed or ways[:1] for position in way.open})


@lru_cache(maxsize=1)
def usual_procedures(terminology: Terminology) -> UsualProcedures:
    return UsualProcedures(terminology)
