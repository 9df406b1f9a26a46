"""Settling a procedure's side, approach, device and qualifier from the rest of its sentence and note."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from operator import itemgetter

from shallowcode.codesets.icd10pcs.phrases import Said, anywhere, beside, rules
from shallowcode.codesets.laterality import Laterality
from shallowcode.codesets.wording import wording_of
from shallowcode.problems.proposals import Case, is_done
from shallowcode.records import Fact, Flag
from shallowcode.terminology.concepts import PCS, STEM, Terminology
from shallowcode.terminology.usual_procedures import UsualProcedures, usual_procedures

_SIDE = STEM
_APPROACH = 5
_MOST_NAMED = 5
_MEMORY = 10_000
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


def settle_axes(case: Case, terminology: Terminology) -> Case:
    """The case with each procedure's own code in place of its usual one, and with what is left to ask."""
    if all(fact.system != PCS for fact in case.facts):
        return case
    note = _Note(case, usual_procedures(terminology))
    facts: list[Fact] = []
    questions = {}
    for fact in case.facts:
        # A mere list of codes does not say which characters go together.
        is_whole = fact.system == PCS and terminology.concepts[terminology.position[PCS, fact.code]].billable
        for settled, flags in note.settled(fact) if is_whole else [(fact, [])]:
            if flags:
                questions[len(facts)] = flags
            facts.append(settled)
    return case._replace(facts=facts, questions=questions)


def asks_for_side(code: str, flag: Flag) -> bool:
    """Of a procedure's questions, only that for its side offers codes of another body part."""
    return flag.kind == "question" and len({other[:STEM] for other in (code, *flag.codes)}) > 1


class _Note:
    """What the note says elsewhere counts only for a procedure that was done now."""

    def __init__(self, case: Case, codes: UsualProcedures) -> None:
        self._wording, self._codes = wording_of(case.document), codes
        self._laterality = Laterality(self._wording)
        self._mentions: defaultdict[str, list[Fact]] = defaultdict(list)
        for fact in sorted(case.facts, key=lambda fact: -fact.score):
            if fact.system == PCS and is_done(fact):
                self._mentions[fact.code].append(fact)
        self._lent = cache(self._of_any_mention)
        self._anywhere = cache(partial(anywhere, self._wording))

    def settled(self, fact: Fact) -> Iterator[tuple[Fact, list[Flag]]]:
        """One fact, or two where both sides were treated and no code says so."""
        code, positions = fact.code, tuple(self._codes.open_positions(fact.code))
        reasons: dict[int, str] = {}
        for position in positions:
            if (said := self._said(fact, position)) and (
                changed := _with(self._codes, code, position, tuple(said.values), positions)
            ):
                code, reasons[position] = changed, said.words
        assumed = [position for position in positions if position not in reasons]
        stems = [code[:STEM]]
        if group := self._codes.sides(code):
            if said := self._said(fact, _SIDE):
                stems = [group[side] for side in (said.values if said.values[0] in group else ["right", "left"])]
                reasons[_SIDE] = said.words
            elif code[:STEM] == group["right"]:
                assumed.insert(0, _SIDE)
        if fact.explanation:
            cues = (f'{_axis(code, position)}: "{words}"' for position, words in sorted(reasons.items()))
            fact = replace(fact, explanation=replace(fact.explanation, cues=(*fact.explanation.cues, *cues)))
        for sided in [own for stem in stems if self._codes.is_valid(own := stem + code[STEM:])] or [code]:
            flags = [flag for position in assumed for flag in _question(self._codes, sided, position, positions)]
            yield replace(fact, code=sided, name=self._codes.title(sided)), flags

    def _said(self, fact: Fact, position: int) -> Said | None:
        """By the fact's own sentence, by another mention of it, or anywhere in the note."""
        if not is_done(fact):
            return self._beside(fact, position)
        stated = self._beside(fact, position) or self._lent(fact.code, position)
        return self._in_note(fact, position, "first") or stated or self._in_note(fact, position, "note")

    def _beside(self, fact: Fact, position: int) -> Said | None:
        if position == _SIDE:
            return _side(self._laterality.stated(fact))
        return beside(self._wording, fact, rules(fact.code[:STEM], position))

    def _of_any_mention(self, code: str, position: int) -> Said | None:
        return next(filter(None, (self._beside(fact, position) for fact in self._mentions[code])), None)

    def _in_note(self, fact: Fact, position: int, reach: str) -> Said | None:
        """An operation's way in says nothing of an endoscopy or a puncture in the same note."""
        if position == _SIDE:
            return _side(self._laterality.elsewhere(fact)) if reach == "note" else None
        if position == _APPROACH and fact.code[_APPROACH - 1] not in "04":
            return None
        fitting = ((row, rule) for row, rule in rules(fact.code[:STEM], position).items() if rule.reach == reach)
        return next((Said(rule.values, words) for row, rule in fitting if (words := self._anywhere(row))), None)


@lru_cache(_MEMORY)
def _with(codes: UsualProcedures, code: str, position: int, values: Sequence[str], free: Sequence[int]) -> str | None:
    """The valid code most like this one that has one of the values. Only later, `free` characters change too."""
    fixed = itemgetter(
        *(at - 1 for at in range(1, len(code) + 1) if at < position or (at > position and at not in free))
    )
    alike = [own for own in codes.below(code[:STEM]) if fixed(own) == fixed(code)]
    for value in values:
        if choices := [own for own in alike if own[position - 1] == value]:
            return max(choices, key=lambda own: (sum(map(str.__eq__, own, code)), own.count("Z")))
    return None


@lru_cache(_MEMORY)
def _question(codes: UsualProcedures, code: str, position: int, free: Sequence[int]) -> tuple[Flag, ...]:
    if position == _SIDE:
        choices = [stem + code[STEM:] for stem in codes.sides(code).values()]
    else:
        values = dict.fromkeys(own[position - 1] for own in codes.below(code[:STEM]))
        choices = [_with(codes, code, position, (value,), free) or code for value in values]
    others = tuple(own for own in choices if own != code and codes.is_valid(own))
    message = f"Which {_axis(code, position)}? The {'right' if position == _SIDE else 'usual'} one is assumed"
    return (Flag(kind="question", message=message, codes=others[:_MOST_NAMED]),) if others else ()


def _axis(code: str, position: int) -> str:
    return ("side", *_AXES.get(code[0], _AXES[""]))[position - _SIDE]


def _side(side: str | None) -> Said | None:
    return Said([side], side) if side else None
