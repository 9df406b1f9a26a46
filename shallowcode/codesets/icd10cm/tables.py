"""The tables of `kb/guidelines/`, which `kb/README.md` describes."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from shallowcode.codesets.vocabulary import Vocabulary
from shallowcode.resources import kb_rows


class Patterns:
    """Code prefixes and ranges, parted by spaces: "I50 C15-C26"."""

    def __init__(self, *listed: str) -> None:
        self.patterns = tuple(pattern for patterns in listed for pattern in patterns.split())
        ranges = sorted((pattern.partition("-")[0], pattern.rpartition("-")[2] + "~") for pattern in self.patterns)
        self._starts = [start for start, _ in ranges]
        self._ends = list(accumulate((end for _, end in ranges), max))

    def __contains__(self, code: str) -> bool:
        at = bisect_right(self._starts, code)
        return at > 0 and code <= self._ends[at - 1]

    def among(self, codes: Sequence[str]) -> set[str]:
        """Of codes in rising order, in a time that hardly grows with their number."""
        if len(codes) <= len(self._starts):
            return {code for code in codes if code in self}
        runs = zip(self._starts, self._ends, strict=True)
        return {code for start, end in runs for code in codes[bisect_left(codes, start) : bisect_right(codes, end)]}

    def may_start_with(self, letter: str) -> bool:
        return any(start[:1] <= letter <= end[:1] for start, end in zip(self._starts, self._ends, strict=True))


class Combination(NamedTuple):
    """`presumed` holds the positions of the needs that do not count if the note gives them another cause."""

    needs: list[Patterns]
    presumed: list[int]
    lacks: list[Patterns]
    gives: str | None
    replaces: list[str]
    guideline: str


@cache
def rows_of(name: str) -> list[tuple[Patterns, list[str]]]:
    return [(Patterns(first), rest) for first, *rest in kb_rows(f"guidelines/{name}.tsv")]


@cache
def _rows_by_letter(table: str, letter: str) -> list[tuple[Patterns, list[str]]]:
    return [row for row in rows_of(table) if row[0].may_start_with(letter)]


def rows_with(table: str, code: str) -> Iterator[list[str]]:
    return (rest for patterns, rest in _rows_by_letter(table, code[:1]) if code in patterns)


@cache
def lookup(table: str, code: str) -> list[str] | None:
    """The other cells of the first row whose patterns match a code."""
    return next(rows_with(table, code), None)


@cache
def patterns_of(table: str) -> Patterns:
    """All the codes that a table has a row for."""
    return Patterns(*(pattern for patterns, _ in rows_of(table) for pattern in patterns.patterns))


@cache
def preceding(code: str) -> Patterns:
    """The codes that stand before this one on a claim."""
    return patterns_in(" ".join(rest[0] for rest in rows_with("sequence", code)))


class PhraseTable:
    """A table whose rows have some cells and then phrases. A row's number is the meaning of its phrases."""

    def __init__(self, name: str, cells: int, *, procedures: bool = False) -> None:
        rows = {str(at): row for at, row in enumerate(kb_rows(f"guidelines/{name}.tsv"))}
        self.rows = {number: row[:cells] for number, row in rows.items()}
        self.vocabulary = Vocabulary(((number, row[cells:]) for number, row in rows.items()), procedures=procedures)
        self.rows_for, self._by_letter = cache(self._rows_for), cache(self._starting_with)

    def _rows_for(self, code: str) -> list[str]:
        """The rows whose first cell has a pattern for a code."""
        return [number for number, patterns in self._by_letter(code[:1]) if code in patterns]

    def _starting_with(self, letter: str) -> list[tuple[str, Patterns]]:
        rows = ((number, patterns_in(cells[0])) for number, cells in self.rows.items())
        return [(number, patterns) for number, patterns in rows if patterns.may_start_with(letter)]


phrase_table = cache(PhraseTable)


@cache
def history_code(kind: str, code: str) -> str | None:
    """The Z code for a `family` or `personal` history of a disease."""
    return row[0] if (row := lookup(f"{kind}_history", code)) else None


@cache
def sided_form(code: str) -> str:
    """The code whose sides stand for this one's: "osteoarthritis of the knee" is primary by default."""
    return row[0] if (row := lookup("sideless", code)) else code


@cache
def is_lasting(code: str) -> bool:
    return code in patterns_of("chronic")


@cache
def explaining(code: str) -> Patterns | None:
    """The diagnoses of which a symptom is a routine part."""
    if code not in patterns_of("symptoms"):
        return None
    return patterns_in(" ".join(rest[0] for rest in rows_with("symptoms", code)))


@cache
def patterns_in(cell: str) -> Patterns:
    """A cell that is `-` has none."""
    return Patterns(cell.strip("-"))


@cache
def questions(code: str) -> list[str]:
    """What to ask for a more specific code."""
    return [rest[0] for rest in rows_with("questions", code)]


@cache
def combinations() -> list[Combination]:
    found = []
    for conditions, gives, replaces, guideline in kb_rows("guidelines/combinations.tsv"):
        parts = [part.strip() for part in conditions.split("+")]
        needs = [Patterns(part.strip("~")) for part in parts if not part.startswith("!")]
        presumed = [at for at, part in enumerate(parts) if part.startswith("~")]
        lacks = [Patterns(part[1:]) for part in parts if part.startswith("!")]
        found.append(
            Combination(needs, presumed, lacks, gives.strip("-") or None, replaces.strip("-").split(), guideline)
        )
    return found


@cache
def combinations_opened_by(code: str) -> frozenset[int]:
    """The positions of the combinations whose first need a code meets."""
    return frozenset(at for at, need in _first_needs(code[:1]) if code in need)


@cache
def _first_needs(letter: str) -> list[tuple[int, Patterns]]:
    return [(at, rule.needs[0]) for at, rule in enumerate(combinations()) if rule.needs[0].may_start_with(letter)]


@cache
def unconfirmed(code: str) -> tuple[str | None, str]:
    """The code for an inpatient's uncertain diagnosis, if it has one, and the guideline that says so."""
    instead, guideline = lookup("unconfirmed", code) or (code, "II.H")
    return instead.strip("-") or None, guideline
