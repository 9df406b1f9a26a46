"""Which of a release's codes a note's words call for, where a code of the base was split."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from shallowcode.codesets.laterality import Laterality
from shallowcode.codesets.releases.changes import Change
from shallowcode.codesets.releases.naming import names_in
from shallowcode.codesets.releases.release import Release
from shallowcode.codesets.vocabulary import spellings
from shallowcode.codesets.wording import Mention, Wording, within
from shallowcode.records import Evidence, Fact, Flag
from shallowcode.terminology.concepts import PCS, STEM
from shallowcode.terminology.icd_names import side
from shallowcode.text.names import words_of
from shallowcode.text.words import CONTENT

# The word that tells a diagnosis's kind stands at most this many tokens before it, or after it.
_BEFORE, _AFTER = 3, 6
# A word after a diagnosis qualifies it only if its phrase ends there, or with one of these: not so "genetic testing".
_CLOSING = ("type", "form", "bone", "infection")
_RANGE = re.compile(r"(\d+\.\d) or less|(\d+\.\d)-(\d+\.\d)")
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Choice(NamedTuple):
    """`stated` says whether the note's words chose the codes. A `question` asks what they leave open."""

    codes: tuple[str, ...]
    stated: bool = False
    question: Flag | None = None


@lru_cache(maxsize=10_000)
def _forms(cue: str) -> frozenset[str]:
    return frozenset(word.form for word in words_of(cue) if word.form.isalnum())


class Chooser:
    """For one note. `facts` are all of its facts, whose words qualify no other mention.

    `local` are its uses of a user's own names, in text order, each with its code as its meaning.
    """

    def __init__(self, wording: Wording, facts: Sequence[Fact], local: Sequence[Mention] = ()) -> None:
        self._wording, self._facts, self._local, self._laterality = wording, facts, local, wording.derived(Laterality)
        self._names = cache(lambda release: names_in(wording, release))

    def choice(self, release: Release, code: str, words: Fact | Evidence) -> Choice:
        place = self._place(words)
        newer, usual = release.newer.get(code, ()), release.instead_of(code)
        first, end = self._wording.around(place)
        typed = {shape.meaning for shape in within(self._wording.code_shapes, first, end)}
        if found := [change.code for change in newer if change.code in typed or _measured(change, words.text)]:
            return Choice(tuple(found), stated=True)
        stated = self._named_locally(release, newer, place) or self._best_supported(release, newer, place)
        options = stated or usual_options(release, code)
        sides = {side(_name(release, option)): option for option in reversed(options)}
        if "right" in sides and "left" in sides:
            return self._by_side(sides, _name(release, sides["right"]), place, words, bool(stated))
        return Choice(tuple(options[:1]), stated=True) if stated else unstated(release, code)._replace(codes=usual)

    def _named_locally(self, release: Release, newer: Sequence[Change], place: Mention) -> list[str]:
        """The code of the user's name, with those that differ from it in no more than the note may say of it."""
        for name in within(self._local, place.first, place.end):
            if (named := release.change(name.meaning)) is None:
                continue
            if release.system == PCS:
                return [change.code for change in newer if change.code[STEM:] == named.code[STEM:]][:1]
            alike = [change.code for change in newer if change.words == named.words]
            return [named.code] if named.code in alike and side(named.name) else sorted(alike, key=named.code.__ne__)
        return []

    def _best_supported(self, release: Release, newer: Sequence[Change], place: Mention) -> list[str]:
        """Codes that differ only in their side share their words."""
        support = {change.words: self._support(release, change, place) for change in newer}
        best = max(support, key=support.__getitem__, default=())
        return [change.code for change in newer if change.words == best and support[best]]

    def _place(self, words: Fact | Evidence) -> Mention:
        if isinstance(words, Fact):
            return self._wording.place(words)
        tokens = self._wording.document.tokens_in((words.spans[0][0], words.spans[-1][1]))
        return self._wording.mention(tokens.start, tokens.stop, "")

    def _support(self, release: Release, change: Change, place: Mention) -> int:
        """How much speaks for a code. Its name counts most, and then a cue among the mention's own words."""
        first, end = self._wording.around(place)
        names = within(self._names(release), first, end) if release.system != PCS else ()
        if any(name.meaning in change.words and name.first < place.end and place.first < name.end for name in names):
            return 3
        cues = [_forms(words) for words in change.words if words.startswith("+")]
        own = set(self._wording.forms(place.first, place.end))
        if any(cue <= own for cue in cues):
            return 2
        if release.system != PCS:
            first, end = max(first, place.first - _BEFORE), min(end, place.end + _AFTER)
        form = self._wording.document.form
        near = [token for token in range(first, end) if any(form(token) in cue for cue in cues)]
        said = own | {form(token) for token in near if self._qualifies(token, place, release.system)}
        return int(any(cue <= said for cue in cues))

    def _qualifies(self, token: int, place: Mention, system: str) -> bool:
        if self._wording.mention(token, token + 1, "").assertion[:2] not in (
            ("present", "patient"),
            place.assertion[:2],
        ):
            return False
        if system == PCS:
            return True
        starts, places = self._places
        at = bisect_left(starts, token + 1)
        if any(token < other.end and other.distance(place) > 0 for other in places[max(at - _AFTER, 0) : at]):
            return False
        document, after = self._wording.document, token + 1
        if token < place.first:
            return {",", ";", "and", "with"}.isdisjoint(self._wording.forms(after, place.first))
        is_last = after >= self._wording.around(place)[1] or document.tokens.kind[after] != CONTENT
        return is_last or document.form(after) in _CLOSING

    @cached_property
    def _places(self) -> tuple[list[int], list[Mention]]:
        places = sorted(map(self._wording.place, self._facts), key=lambda place: place.first)
        return [place.first for place in places], places

    def _by_side(
        self, sides: dict[str | None, str], name: str, place: Mention, words: Fact | Evidence, stated: bool
    ) -> Choice:
        which = self._laterality.beside(place, f"{name} {words.text}")
        if which is None and isinstance(words, Fact):
            which = self._laterality.elsewhere(replace(words, name=name))
        if which:
            return Choice((sides[which],) if which in sides else (sides["right"], sides["left"]), stated=True)
        sided = tuple(sorted(code for which, code in sides.items() if which))
        question = Flag(kind="question", message="Which side?", guideline="I.B.13", codes=sided)
        return Choice((sides.get(None, sided[0]),), stated, question)


def called_by(release: Release, code: str, name: str) -> list[str]:
    """What one of a base code's names means in a release: the newer code whose words it has, or else the usual one."""
    said = _forms(name)
    newer = (
        change.code
        for change in release.newer.get(code, ())
        if not side(change.name) and any(_forms(spelt) <= said for words in change.words for spelt in spellings(words))
    )
    return list(islice(newer, 1)) or list(release.instead_of(code))


def _name(release: Release, code: str) -> str:
    return release.title(code) or ""


def _measured(change: Change, text: str) -> bool:
    """Whether the words end in a value within the range that a code is named for, as a BMI's is."""
    if not (bounds := _RANGE.search(change.name)) or not (values := _NUMBER.findall(text)):
        return False
    return float(bounds[2] or 0) <= float(values[-1]) < float(bounds[1] or bounds[3]) + 0.0999


def usual_options(release: Release, code: str) -> list[str]:
    """What a code is in this release if no word tells its kind, and then the other codes that it may be."""
    usual, change = release.instead_of(code), release.change(code)
    if len(usual) != 1 or not change or not change.until or change.holds_on(release.start):
        return list(usual[:1])
    newer, new = release.newer.get(code, ()), release.change(usual[0])
    sided = [other.code for other in newer if new and other.words == new.words and side(other.name)]
    listed = (other for successor in change.successors for other in release.instead_of(successor))
    return list(dict.fromkeys([*usual, *sided, *listed])) if release.start >= change.until else list(usual)


def unstated(release: Release, code: str) -> Choice:
    """Without any words. A code that was split into kinds, none of them unspecified, asks which it is."""
    others = tuple(usual_options(release, code)[1:])
    question = Flag(kind="question", message=f"{release.name} tells kinds of this apart. Which is it?", codes=others)
    return Choice(release.instead_of(code), question=question if others else None)
