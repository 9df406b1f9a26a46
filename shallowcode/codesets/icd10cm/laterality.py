"""Guideline I.B.13: the side of a paired part, from the fact's own sentence or from elsewhere in the note."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache, cached_property

from shallowcode.codesets.icd10cm.context import near
from shallowcode.codesets.icd10cm.tables import body_parts, phrases
from shallowcode.records import Fact

_SIDES = ("right", "left", "bilateral")
_WORDS_AFTER = 3
_LOOK_BACK = 25
# A side holds for the note if it is named this many times as often as the others together.
_MAJORITY = 3
_WORD = re.compile(r"[^\W\d_]+")
_PHRASE = re.compile(r"[^.,;:()\n]{0,60}")
_ENDS = {"and", "or", "with", "but", "is", "was", "at", "in", "on", "to", "for", "the", "her", "his", "handed"}
_VAGUE_PARTS = {"upper", "lower"}


@cache
def _side_of() -> dict[str, str]:
    return {phrase: side for side in _SIDES for phrase in phrases()[side]}


@cache
def _side_pattern() -> re.Pattern[str]:
    """A lone letter or a short form counts only in capitals, and not in "R/O" or "2 L"."""
    long = "|".join(
        re.escape(p) for p in sorted(_side_of(), key=len, reverse=True) if len(p) > 3 or p in ("rt", "lt", "b/l")
    )
    short = "|".join(p.upper() for p in _side_of() if len(p) <= 3 and p.isalpha())
    return re.compile(rf"\b(?:(?i:{long})|(?<!\d )(?<!/)(?:{short})(?!/))\b(?!.hand.dominant|.handed)")


def _words(text: str) -> list[str]:
    return [word.removesuffix("s") for word in _WORD.findall(text.lower())]


@cache
def _parts(word: str) -> frozenset[int]:
    return frozenset(at for at, part in enumerate(body_parts()) if word in part)


def _parts_named(text: str) -> set[int]:
    return {part for word in _words(text) for part in _parts(word)}


def is_bilateral(fact: Fact) -> bool:
    """Whether a fact's own words name both sides, and neither alone."""
    return {_side_of()[word.lower()] for word in _side_pattern().findall(fact.text)} == {"bilateral"}


class Laterality:
    """The sides that one note states."""

    def __init__(self, text: str) -> None:
        self._text = text

    def stated(self, fact: Fact) -> str | None:
        """The side that stands by a fact or, in its sentence, by the part that it concerns."""
        start, end = fact.spans[0][0], fact.spans[-1][1]
        parts, found = _parts_named(f"{fact.name} {fact.text}"), set()
        for match, side, words in self._mentions(*near(fact)):
            named = {part for word in words for part in _parts(word)}
            before = 0 <= start - match.end() <= _LOOK_BACK and _words(fact.text)[:1] in [[word] for word in words]
            trailing = not words and re.fullmatch(r"[\s,(:-]*(?:on\s+(?:the\s+)?)?", self._text[end : match.start()])
            if start <= match.start() < end or before or (match.start() >= end and trailing):
                return side
            if named & parts:
                found.add(side)
        return found.pop() if len(found) == 1 else None

    def elsewhere(self, fact: Fact) -> str | None:
        """The side that the note gives, nearly always, to the part that a fact concerns."""
        parts = _parts_named(fact.text) or _parts_named(fact.name)
        votes = sum((self._by_part[part] for part in parts), Counter[str]())
        del votes["bilateral"]  # As a rule said of a normal examination.
        side, most = votes.most_common(1)[0] if votes else (None, 0)
        return side if most >= _MAJORITY * (votes.total() - most) else None

    @cached_property
    def _by_part(self) -> defaultdict[int, Counter[str]]:
        votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for _, side, words in self._mentions(0, len(self._text)):
            for part in {
                part for word in words if word not in _VAGUE_PARTS or "extremity" in words for part in _parts(word)
            }:
                votes[part][side] += 1
        return votes

    def _mentions(self, start: int, end: int) -> Iterator[tuple[re.Match[str], str, list[str]]]:
        """Each word for a side, its side, and the words that it qualifies."""
        for match in _side_pattern().finditer(self._text, start, end):
            phrase = _PHRASE.match(self._text, match.end())
            words = _WORD.findall(phrase[0].lower() if phrase else "")[:_WORDS_AFTER]
            stop = next((at for at, word in enumerate(words) if word in _ENDS), len(words))
            if words[:1] != ["than"] and (stop or not words or match[0].lower() != "both"):
                own = [word.removesuffix("s") for word in words[:stop] if word not in ("side", "sided")]
                yield match, _side_of()[match[0].lower()], own
