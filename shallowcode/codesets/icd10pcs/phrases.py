"""The phrases of `kb/procedures/axes.tsv`, and what they say in a note."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from shallowcode.codesets.icd10cm.context import near
from shallowcode.records import Fact, Span
from shallowcode.resources import kb_rows

_LOOK_BACK = 100
_DENIAL = re.compile(r"\b(?:no|not|without|w/o)\s+(?:\w+\s+){0,2}$", re.IGNORECASE)
_DOUBT = re.compile(r"\b(?:risks?|possib\w+|potential|if|prior|previous|history|\d{4})\b[^.;\n]*$", re.IGNORECASE)


class Rule(NamedTuple):
    values: list[str]
    reach: str
    phrases: re.Pattern[str]


class Said(NamedTuple):
    """A character's values, best first, and the words that gave them."""

    values: list[str]
    words: str


@cache
def _table() -> list[tuple[re.Pattern[str], int, Rule]]:
    """Each rule with the prefixes and the position that it is for."""
    found = []
    for prefixes, position, values, reach, *phrases in kb_rows("procedures/axes.tsv"):
        choices = "|".join(map(_pattern, sorted(phrases, key=len, reverse=True)))
        rule = Rule(values.split(), reach, re.compile(rf"\b(?:{choices})\b"))
        found.append((re.compile("|".join(prefixes.split())), int(position), rule))
    return found


@cache
def rules(stem: str, position: int) -> list[Rule]:
    return [rule for prefixes, own, rule in _table() if own == position and prefixes.match(stem)]


def _pattern(phrase: str) -> str:
    """A phrase in capitals counts only in capitals. One that starts with a slash is a regular expression."""
    if phrase.isupper():
        return phrase
    pattern = phrase[1:] if phrase[0] == "/" else r"\s+".join(map(re.escape, phrase.split()))
    return f"(?i:{pattern})"


def _stated(text: str, phrases: re.Pattern[str], stretch: Span) -> Iterator[re.Match[str]]:
    for match in phrases.finditer(text, *stretch):
        if not _DENIAL.search(text, max(0, match.start() - _LOOK_BACK), match.start()):
            yield match


def anywhere(text: str, phrases: re.Pattern[str]) -> str | None:
    """The first phrase that is not denied, feared or past: "the risk of conversion to open" converts nothing."""
    matches = _stated(text, phrases, (0, len(text)))
    return next((m[0] for m in matches if not _DOUBT.search(text, max(0, m.start() - _LOOK_BACK), m.start())), None)


def beside(text: str, fact: Fact, own: list[Rule]) -> Said | None:
    """By the nearest phrase in the fact's sentence. A longer one hides one within it: "two drug-eluting"."""
    start, end = fact.spans[0][0], fact.spans[-1][1]
    found = [(match.span(), Said(r.values, match[0])) for r in own for match in _stated(text, r.phrases, near(fact))]
    whole = [
        (max(a - end, start - b, 0), said)
        for (a, b), said in found
        if not any(c <= a and b <= d and d - c > b - a for (c, d), _ in found)
    ]
    return min(whole, key=lambda pair: pair[0])[1] if whole else None
