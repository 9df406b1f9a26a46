"""From the four characters that a procedure is found as to the whole ICD-10-PCS code that it usually takes."""

import re
from collections import defaultdict
from functools import cache, lru_cache
from typing import NamedTuple

from shallowcode.terminology.concepts import PCS, STEM, Concept, Terminology
from shallowcode.terminology.icd10pcs import lexicon_rows, operations, side_groups
from shallowcode.text.names import content_stems

# The plainest last three characters, for a prefix that no table knows.
_ENDINGS = ("0ZZ", "XZZ", "ZZZ", ".ZZ", "...")

_TABLE = 3
_MEMORY = 10_000

_stems, _ending = lru_cache(_MEMORY)(content_stems), cache(re.compile)


class Way(NamedTuple):
    """One procedure below a prefix: its usual code, the positions that its names leave open, and those names."""

    code: str
    open: str
    names: list[str]


@cache
def _lexicon() -> dict[str, list[Way]]:
    """By table."""
    found = defaultdict(list)
    for code, open_, *names in lexicon_rows():
        found[code[:_TABLE]].append(Way(code, open_.strip("-"), names))
    return found


class UsualProcedures:
    """Each answer is worked out when it is first asked for."""

    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self.below, self._table_sides = cache(self._below), cache(self._sides_in)
        self.stems, self._in_table = cache(self._stems_in), cache(self._listed_in)
        self._listed, self._ways = cache(self._listed_for), cache(self._ways_for)
        self.usual, self.open_positions = lru_cache(_MEMORY)(self._usual), cache(self._open_positions)

    def title(self, code: str) -> str:
        return self._terminology.concepts[self._terminology.position[PCS, code]].name

    def _below(self, stem: str) -> list[str]:
        return [code for code in self._terminology.starting(PCS, stem) if len(code) > STEM]

    def is_valid(self, code: str) -> bool:
        return (PCS, code) in self._terminology.position

    def sides(self, code: str) -> dict[str, str]:
        """The prefixes that differ from this code's only in their side, by side."""
        return self._table_sides(code[:_TABLE]).get(code[:STEM], {})

    def _sides_in(self, table: str) -> dict[str, dict[str, str]]:
        return side_groups({stem: self.title(stem) for stem in self.stems(table)})

    def _stems_in(self, table: str) -> list[str]:
        return [code for code in self._terminology.starting(PCS, table) if len(code) == STEM]

    def found_as(self, code: str) -> str:
        """Its first four characters, of a paired part the right one's."""
        return self.sides(code).get("right", code[:STEM])

    def _listed_for(self, stem: str) -> list[Way]:
        return [way for way in self._in_table(stem[:_TABLE]).get(stem, ()) if self.is_valid(way.code)]

    def _listed_in(self, table: str) -> dict[str, list[Way]]:
        found = defaultdict(list)
        for way in _lexicon().get(table, ()):
            found[self.found_as(way.code)].append(way)
        return found

    def _ways_for(self, stem: str) -> list[Way]:
        """The lexicon's first, then those of the operation, then one without a name."""
        named = (
            Way(self._first(stem, row.endings), row.open.strip("-"), row.words) for row in operations(stem[:_TABLE])
        )
        return [*self._listed(stem), *named, Way(self._first(stem, []), "567", [])]

    def _first(self, stem: str, endings: list[str]) -> str:
        patterns, below = map(_ending, (*endings, *_ENDINGS)), self.below(stem)
        return next(code for pattern in patterns for code in below if pattern.fullmatch(code, STEM))

    def _usual(self, stem: str, description: str) -> str:
        """For the procedure that a description names. A phrase from training goes with the name most like it."""
        ways = self._ways(stem)
        for way in ways:
            listed = way in self._listed(stem)
            if any(description == name if listed else description.startswith(f"{name} of ") for name in way.names):
                return way.code
        words = _stems(description)

        def likeness(way: Way) -> float:
            return max((len(words & stems) / len(words | stems) for stems in map(_stems, way.names)), default=0)

        return max(ways, key=likeness).code

    def _open_positions(self, code: str) -> str:
        """Which characters of a usual code, counted from 1, are only the usual ones. `~` is the lexicon's mark."""
        ways = [way for way in self._ways(self.found_as(code)) if way.code == code]
        listed = [way for way in ways if way in self._listed(self.found_as(code))]
        return "".join(sorted({position for way in listed or ways[:1] for position in way.open}))


@lru_cache(maxsize=1)
def usual_procedures(terminology: Terminology) -> UsualProcedures:
    return UsualProcedures(terminology)


def usual_concept(terminology: Terminology, concept: Concept, name: str) -> Concept:
    """A name may be indexed under the first characters of a PCS code. This is the whole code that it usually means."""
    if concept.system != PCS or concept.billable is not False:
        return concept
    return terminology.concepts[terminology.position[PCS, usual_procedures(terminology).usual(concept.code, name)]]
