"""Settling a procedure's side, approach, device and qualifier from the rest of its sentence and note."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from shallowcode.records import Fact, Flag
from shallowcode.resources import kb_rows
from shallowcode.selection.guidelines.context import near
from shallowcode.selection.guidelines.laterality import Laterality
from shallowcode.selection.proposals import Reading
from shallowcode.terminology.concepts import PCS, STEM, Terminology
from shallowcode.terminology.usual_procedures import UsualProcedures, usual_procedures

_SIDE = STEM
_MOST_NAMED = 5
# What the characters from the fifth on mean, by a code's beginning.
_AXES = {
    "": ("approach", "device", "qualifier"),
    "3": ("approach", "substance", "qualifier"),
    "4": ("approach", "function", "qualifier"),
    "5": ("duration", "function", "qualifier"),
    "6": ("duration", "qualifier", "qualifier"),
    "B": ("contrast", "qualifier", "qualifier"),
    "C": ("radionuclide", "qualifier", "qualifier"),
    "D": ("modality", "isotope", "qualifier"),
}


class _Rule(NamedTuple):
    """A row of `kb/procedures/axes.tsv`."""

    values: list[str]
    reach: str
    phrases: re.Pattern[str]


@cache
def _rules(stem: str, position: int) -> list[_Rule]:
    """A phrase in capitals counts only in capitals."""
    found = []
    for prefixes, own, values, reach, *phrases in kb_rows("procedures/axes.tsv"):
        if int(own) == position and re.match("|".join(prefixes.split()), stem):
            spelt = (
                (p if p.isupper() else f"(?i:{re.escape(p)})").replace(r"\ ", r"\s+")
                for p in sorted(phrases, key=len, reverse=True)
            )
            found.append(_Rule(values.split(), reach, re.compile(rf"\b(?:{'|'.join(spelt)})\b")))
    return found


def settle_axes(reading: Reading, terminology: Terminology) -> Reading:
    """The reading with each procedure's own code in place of its usual one, and with what is left to ask."""
    if all(fact.system != PCS for fact in reading.facts):
        return reading
    note = _Note(reading, usual_procedures(terminology))
    facts: list[Fact] = []
    questions = {}
    for fact in reading.facts:
        for settled, flags in note.settled(fact) if fact.system == PCS else [(fact, [])]:
            if flags:
                questions[len(facts)] = flags
            facts.append(settled)
    return reading._replace(facts=facts, questions=questions)


def _is_done(fact: Fact) -> bool:
    return fact.status == "present" and fact.subject == "patient" and not fact.historical


class _Note:
    """What the note says elsewhere counts only for a procedure that was done now."""

    def __init__(self, reading: Reading, codes: UsualProcedures) -> None:
        self._text, self._codes, self._laterality = reading.text, codes, Laterality(reading.text)
        self._mentions: defaultdict[str, list[Fact]] = defaultdict(list)
        for fact in sorted(reading.facts, key=lambda fact: -fact.score):
            if fact.system == PCS and _is_done(fact):
                self._mentions[fact.code].append(fact)
        self._lent = cache(self._of_any_mention)
        self._anywhere = cache(lambda phrases: phrases.search(self._text) is not None)

    def settled(self, fact: Fact) -> Iterator[tuple[Fact, list[Flag]]]:
        """One fact, or two where both sides were treated and no code says so."""
        code, assumed = fact.code, []
        for position in self._codes.open_positions(fact.code):
            if changed := self._with(code, position, self._values(fact, position)):
                code = changed
            else:
                assumed.append(position)
        group = self._codes.sides.get(code[:STEM], {})
        sides = self._values(fact, _SIDE) if group else []
        if group and not sides and code[:STEM] == group["right"]:
            assumed.insert(0, _SIDE)
        stems = [group[side] for side in (["right", "left"] if sides and sides[0] not in group else sides)]
        for sided in [own for stem in stems if (own := stem + code[STEM:]) in self._codes.titles] or [code]:
            flags = [flag for position in assumed for flag in self._question(sided, position)]
            yield replace(fact, code=sided, name=self._codes.titles[sided]), flags

    def _values(self, fact: Fact, position: int) -> list[str]:
        """What the note gives a character, best first: by the fact, by another mention of it, or anywhere."""
        if not _is_done(fact):
            return self._beside(fact, position)
        if position == _SIDE:
            stated = self._beside(fact, position) or self._lent(fact.code, position)
            return stated or list(filter(None, [self._laterality.elsewhere(fact)]))
        rules = _rules(fact.code[:STEM], position)
        first, wide = (
            [r.values for r in rules if r.reach == reach and self._anywhere(r.phrases)] for reach in ("first", "note")
        )
        return next(filter(None, [*first, self._beside(fact, position), self._lent(fact.code, position), *wide]), [])

    def _of_any_mention(self, code: str, position: int) -> list[str]:
        return next(filter(None, (self._beside(fact, position) for fact in self._mentions[code])), [])

    def _beside(self, fact: Fact, position: int) -> list[str]:
        """By the nearest phrase in the sentence. A longer phrase hides one within it: "without contrast"."""
        if position == _SIDE:
            return list(filter(None, [self._laterality.stated(fact)]))
        start, end = fact.spans[0][0], fact.spans[-1][1]
        found = [
            (m.span(), r)
            for r in _rules(fact.code[:STEM], position)
            for m in r.phrases.finditer(self._text, *near(fact))
        ]
        whole = [
            (max(a - end, start - b, 0), rule.values)
            for (a, b), rule in found
            if not any(c <= a and b <= d and d - c > b - a for (c, d), _ in found)
        ]
        return min(whole, key=lambda own: own[0])[1] if whole else []

    def _with(self, code: str, position: int, values: Sequence[str]) -> str | None:
        """The valid code most like this one that has one of the values, and changes nothing before it."""
        for value in values:
            choices = [own for own in self._codes.below[code[:STEM]] if own.startswith(code[: position - 1] + value)]
            if choices:
                return max(choices, key=lambda own: (sum(map(str.__eq__, own, code)), own.count("Z")))
        return None

    def _question(self, code: str, position: int) -> Iterator[Flag]:
        if position == _SIDE:
            message = "Which side? The right one is assumed"
            choices = [stem + code[STEM:] for stem in self._codes.sides[code[:STEM]].values()]
        else:
            message = f"Which {_AXES.get(code[0], _AXES[''])[position - STEM - 1]}? The usual one is assumed"
            values = dict.fromkeys(own[position - 1] for own in self._codes.below[code[:STEM]])
            choices = [self._with(code, position, [value]) or code for value in values]
        if others := tuple(own for own in choices if own != code and own in self._codes.titles):
            yield Flag(kind="question", message=message, codes=others[:_MOST_NAMED])
