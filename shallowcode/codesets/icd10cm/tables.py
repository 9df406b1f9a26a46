"""The tables of `kb/guidelines/`, which `kb/README.md` describes."""

from bisect import bisect_right
from collections.abc import Iterable
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from shallowcode.resources import kb_rows


class Patterns:
    """Code prefixes and ranges, such as `I50` and `C15-C26`."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self.patterns = tuple(patterns)
        ranges = sorted((pattern.partition("-")[0], pattern.rpartition("-")[2] + "~") for pattern in self.patterns)
        self._starts = [start for start, _ in ranges]
        self._ends = list(accumulate((end for _, end in ranges), max))

    def __contains__(self, code: str) -> bool:
        at = bisect_right(self._starts, code)
        return at > 0 and code <= self._ends[at - 1]


class Combination(NamedTuple):
    needs: list[Patterns]
    lacks: list[Patterns]
    gives: str | None
    replaces: list[str]
    guideline: str


@cache
def _rows(name: str) -> list[tuple[Patterns, list[str]]]:
    return [(Patterns(first.split()), rest) for first, *rest in kb_rows(f"guidelines/{name}.tsv")]


@cache
def history_code(kind: str, code: str) -> str | None:
    """The Z code for a `family` or `personal` history of a disease."""
    return next((rest[0] for patterns, rest in _rows(f"{kind}_history") if code in patterns), None)


@cache
def sided_form(code: str) -> str:
    """The code whose sides stand for this one's: "osteoarthritis of the knee" is primary by default."""
    return next((rest[0] for patterns, rest in _rows("sideless") if code in patterns), code)


@cache
def is_lasting(code: str) -> bool:
    return any(code in patterns for patterns, _ in _rows("chronic"))


@cache
def _symptoms() -> Patterns:
    return Patterns(pattern for patterns, _ in _rows("symptoms") for pattern in patterns.patterns)


@cache
def explaining(code: str) -> Patterns | None:
    """The diagnoses of which a symptom is a routine part."""
    if code not in _symptoms():
        return None
    return _patterns(" ".join(rest[0] for patterns, rest in _rows("symptoms") if code in patterns))


@cache
def _patterns(listed: str) -> Patterns:
    return Patterns(listed.split())


@cache
def questions(code: str) -> list[str]:
    """What to ask for a more specific code."""
    return [rest[0] for patterns, rest in _rows("questions") if code in patterns]


@cache
def combinations() -> list[Combination]:
    found = []
    for conditions, gives, replaces, guideline in kb_rows("guidelines/combinations.tsv"):
        parts = [part.strip() for part in conditions.split("+")]
        needs = [Patterns(part.split()) for part in parts if not part.startswith("!")]
        lacks = [Patterns(part[1:].split()) for part in parts if part.startswith("!")]
        found.append(Combination(needs, lacks, gives.strip("-") or None, replaces.strip("-").split(), guideline))
    return found


@cache
def combinations_opened_by(code: str) -> frozenset[int]:
    """The positions of the combinations whose first need a code meets."""
    return frozenset(at for at, rule in enumerate(combinations()) if code in rule.needs[0])


@cache
def unconfirmed(code: str) -> tuple[str | None, str]:
    """The code for an inpatient's uncertain diagnosis, if it has one, and the guideline that says so."""
    rows = (rest for patterns, rest in _rows("unconfirmed") if code in patterns)
    instead, guideline = next(rows, (code, "II.H"))
    return instead.strip("-") or None, guideline
