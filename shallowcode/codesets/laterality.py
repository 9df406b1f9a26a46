"""Guideline I.B.13: the side of a paired part, from a mention's own sentence or from elsewhere in the note."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from itertools import takewhile

from shallowcode.codesets.wording import Mention, Wording, within
from shallowcode.records import Fact
from shallowcode.resources import kb_rows
from shallowcode.text import gaps
from shallowcode.text.names import words_of
from shallowcode.text.words import BREAK, JOINER

_SIDES = ("right", "left", "bilateral")
# A side qualifies this many words after it, which stand within this many tokens.
_WORDS_AFTER, _TOKENS_AFTER = 3, 8
# A side holds for the note if it is named this many times as often as the others together.
_MAJORITY = 3
_ENDS = {"and", "or", "with", "but", "is", "was", "at", "in", "on", "to", "for", "the", "her", "his"}
# What may part a mention from a side that trails it: "sciatica, on the right".
_TRAILING = {",", "(", ":", "-", "–", "on", "the"}
_VAGUE_PARTS = {"upper", "lower"}
_SLASH = ord("/")


@cache
def _parts_by_word() -> dict[str, set[int]]:
    parts: dict[str, set[int]] = {}
    for part, row in enumerate(kb_rows("guidelines/body_parts.tsv")):
        for word in words_of(" ".join(row)):
            parts.setdefault(word.form, set()).add(part)
    return parts


def _parts(forms: Iterable[str]) -> frozenset[int]:
    by_word = _parts_by_word()
    return frozenset(part for form in forms for part in by_word.get(form, ()))


@lru_cache(maxsize=10_000)
def parts_named(name: str) -> frozenset[int]:
    """The rows of `kb/guidelines/body_parts.tsv` that a name has a word of."""
    return _parts(word.form for word in words_of(name))


def _counts(side: Mention) -> bool:
    """A suspected fracture "of the left wrist" still says which wrist is hurt."""
    return side.assertion.subject == "patient" and side.assertion.status in ("present", "possible")


class Laterality:
    """The sides that one note states."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._qualified: dict[int, list[str]] = {}

    def is_bilateral(self, fact: Fact) -> bool:
        """Whether a fact's own words name both sides, and neither alone."""
        tokens = map(self._wording.document.tokens_in, fact.spans)
        return {side.meaning for run in tokens for side in within(self.sides, run.start, run.stop)} == {"bilateral"}

    def stated(self, fact: Fact) -> str | None:
        return self.beside(self._wording.place(fact), f"{fact.name} {fact.text}") if self.sides else None

    def beside(self, place: Mention, name: str) -> str | None:
        """The side that stands by a mention or, in its sentence, by the part that its name concerns."""
        found = set()
        for side in sorted(within(self.sides, *self._wording.around(place)), key=place.distance):
            words = self._words_after(side)
            if place.first <= side.first < place.end or self._adjoins(side, words, place):
                return side.meaning
            if (_counts(side) or side.assertion[:2] == place.assertion[:2]) and _parts(words) & parts_named(name):
                found.add(side.meaning)
        return found.pop() if len(found) == 1 else None

    def elsewhere(self, fact: Fact) -> str | None:
        """The side that the note gives, nearly always, to the part that a fact concerns."""
        parts = parts_named(fact.text) or parts_named(fact.name)
        if not (given := [self._by_part[part] for part in parts if part in self._by_part]):
            return None
        votes = sum(given, Counter[str]())
        del votes["bilateral"]  # As a rule said of a normal examination.
        side, most = votes.most_common(1)[0] if votes else (None, 0)
        return side if most >= _MAJORITY * (votes.total() - most) else None

    def _adjoins(self, side: Mention, words: list[str], place: Mention) -> bool:
        if side.first >= place.end:
            return not words and _TRAILING.issuperset(self._wording.forms(place.end, side.first))
        return place.first - side.end < _TOKENS_AFTER and self._wording.document.form(place.first) in words

    @cached_property
    def _by_part(self) -> defaultdict[int, Counter[str]]:
        votes: defaultdict[int, Counter[str]] = defaultdict(Counter)
        for side in filter(_counts, self.sides):
            words = self._words_after(side)
            for part in _parts(word for word in words if word not in _VAGUE_PARTS or "extremity" in words):
                votes[part][side.meaning] += 1
        return votes

    @cached_property
    def sides(self) -> list[Mention]:
        """In text order. "Left and right" hides its two sides."""
        sides: list[Mention] = []
        found = (side for meaning in _SIDES for side in self._wording.found(meaning))
        for side in sorted(found, key=lambda side: (side.first, -side.end)):
            if (not sides or side.first >= sides[-1].end) and not self._is_unit(side):
                sides.append(side)
        return sides

    def _is_unit(self, side: Mention) -> bool:
        """The letters of "2 L" and "R/O" are no sides."""
        tokens = self._wording.document.tokens
        if tokens.end[side.end - 1] - tokens.start[side.first] > len("OD"):
            return False
        before = self._wording.forms(side.first - 1, side.first)
        numbered = any(form[0].isdigit() for form in before) and tokens.gap[side.first] < gaps.LINE
        return numbered or _SLASH in tokens.mark[max(side.first - 1, 0) : side.end + 1]

    def _words_after(self, side: Mention) -> list[str]:
        """The words that a side qualifies."""
        if side.first not in self._qualified:
            document, end = self._wording.document, min(self._wording.around(side)[1], side.end + _TOKENS_AFTER)
            words = (document.words[word] for word in document.tokens.word[side.end : end].tolist())
            phrase = takewhile(lambda word: word.kind != BREAK and word.form not in _ENDS, words)
            forms = [word.form for word in phrase if word.kind != JOINER and not word.form[0].isdigit()]
            self._qualified[side.first] = [form for form in forms[:_WORDS_AFTER] if form not in ("side", "sided")]
        return self._qualified[side.first]
