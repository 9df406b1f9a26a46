"""A procedure's approach, device and qualifier, from its sentence, its other mentions and the rest of the note."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from shallowcode.codesets.icd10pcs.drafts import SURE, Draft, procedures
from shallowcode.codesets.icd10pcs.phrases import AxisRule, Together, axis_rules
from shallowcode.codesets.icd10pcs.report import Report, distance
from shallowcode.records import Flag, changed
from shallowcode.terminology.concepts import STEM
from shallowcode.terminology.usual_procedures import UsualProcedures

APPROACH = 5
_POSITIONS = (APPROACH, 6, 7)
_MOST_NAMED = 5
# Tables whose usual way is a puncture or an orifice, but that an operative report may do otherwise.
_EITHER_WAY = ("07B", "09B", "0W9", "0FB", "0TB", "0BB", "0DH", "0T5")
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


class _Said(NamedTuple):
    """A character's values, best first, and the words that gave them."""

    values: Sequence[str]
    words: str


def with_axes(report: Report, drafts: Sequence[Draft]) -> list[Draft]:
    """Each with a valid code. A position stays open where the note says nothing."""
    found = []
    for mentions in procedures(drafts, lambda draft: (draft.code[:STEM], draft.code[6] == "X")):
        for position in _POSITIONS:
            mentions = _settled(report, mentions, position)
        found += [changed(draft, code=nearest(report.codes, draft.code, draft.open)) for draft in mentions]
    return found


def _settled(report: Report, mentions: list[Draft], position: int) -> list[Draft]:
    if str(position) not in "".join([draft.open for draft in mentions]):
        return mentions
    statements = [_stated(report, draft, position) for draft in mentions]
    sure = [
        (draft, said) for draft, said in zip(mentions, statements, strict=True) if said and draft.fact.score >= SURE
    ]
    titled = next((said for draft, said in sure if draft.is_title), None)
    told = _in_note(report, mentions[0], position) if mentions[0].is_done else None
    elsewhere = next((said for _, said in sure), None)
    found = []
    for draft, stated in zip(mentions, statements, strict=True):
        # An operative report is of one operation, and a passing "open" in its account does not outweigh its trocars.
        in_order = (titled, told, stated, elsewhere) if report.is_operative and not draft.is_title else (stated, titled)
        said = next(filter(None, (*in_order, *((told, elsewhere) if report.is_operative else (elsewhere, told)))), None)
        if said and str(position) in draft.open:
            draft = _with(report.codes, draft, position, said)
        found.append(draft)
    return found


def _with(codes: UsualProcedures, draft: Draft, position: int, said: _Said) -> Draft:
    free = draft.open.replace(str(position), "")
    for value in said.values:
        code = draft.code[: position - 1] + value + draft.code[position:]
        if _fits(nearest(codes, code, free), code, free):
            return draft.settled(code, str(position), axis_name(code, position), said.words)
    return draft


def _fits(valid: str, wanted: str, free: str) -> bool:
    return all(valid[at - 1] == wanted[at - 1] for at in _POSITIONS if str(at) not in free)


@lru_cache(_MEMORY)
def nearest(codes: UsualProcedures, code: str, free: str) -> str:
    """The valid code of its prefix that is most like this one, above all where it is not `free`."""

    approach, device, qualifier = (str(at) not in free for at in _POSITIONS)

    def likeness(other: str) -> tuple[object, ...]:
        fifth, sixth, seventh = other[4] == code[4], other[5] == code[5], other[6] == code[6]
        stated = fifth * approach + sixth * device + seventh * qualifier
        return stated, fifth + sixth + seventh, fifth, other.count("Z")

    below = codes.below(code[:STEM])
    return code if code in below else max(below, key=likeness, default=code)


@lru_cache(_MEMORY)
def _rows(stem: str, position: int) -> tuple[int, ...]:
    """The places of its rules among all. Many prefixes have the same, and so share what follows from them."""
    return tuple(at for at, rule in enumerate(axis_rules()) if rule.position == position and rule.prefixes.match(stem))


@lru_cache(_MEMORY)
def _rules(rows: tuple[int, ...]) -> list[AxisRule]:
    return [axis_rules()[row] for row in rows]


@lru_cache(_MEMORY)
def _opened_by(rows: tuple[int, ...]) -> dict[str, list[tuple[int, int, Together]]]:
    """By the meaning that they start with, the phrases that `_rules` want, each after its rule's place and its own."""
    found: dict[str, list[tuple[int, int, Together]]] = {}
    for at, rule in enumerate(_rules(rows)):
        for number, (phrases, *_) in enumerate(rule.clues.wanted):
            found.setdefault(phrases[0], []).append((at, number, phrases))
    return found


def _stated(report: Report, draft: Draft, position: int) -> _Said | None:
    """By its name's approach, or by the nearest phrase in its sentence. A longer one hides one within it."""
    if str(position) not in draft.open:
        is_named = position == APPROACH and not draft.is_implied
        return _Said([draft.code[position - 1]], draft.fact.text) if is_named else None
    rows = _rows(draft.code[:STEM], position)
    rules, opened = _rules(rows), _opened_by(rows)
    found = [
        (words, at)
        for at, _, phrases in sorted(
            row for meaning in report.phrases_near(draft.place) for row in opened.get(meaning, ())
        )
        for words in report.beside(draft.place, phrases)
    ]
    spans = {words[:2] for words, _ in found}
    whole = [(w, at) for w, at in found if not any(a <= w.first and w.end <= b and (a, b) != w[:2] for a, b in spans)]
    if not whole:
        return None
    # Of a device or a qualifier, the table's order says which counts: a cage filled with bone is a cage (B3.10c).
    words, at = min(whole, key=lambda pair: (distance(pair[0], draft.place) * (position == APPROACH), pair[1]))
    return _Said(rules[at].values, report.words(words))


def _in_note(report: Report, draft: Draft, position: int) -> _Said | None:
    """An operation's way in says nothing of an endoscopy or a puncture in the same note."""
    is_puncture = draft.code[APPROACH - 1] not in "04" and not (report.is_operative and draft.code[:3] in _EITHER_WAY)
    if position == APPROACH and is_puncture:
        return None
    for rule in (rule for rule in _rules(_rows(draft.code[:STEM], position)) if rule.reach == "note"):
        for sentences in rule.clues.wanted:
            if told := report.told(sentences[0]):
                return _Said(rule.values, report.words(told[0]))
    return None


@lru_cache(_MEMORY)
def questions(codes: UsualProcedures, code: str, free: str) -> tuple[Flag, ...]:
    """For each character that is only the usual one, the codes that differ in it."""
    found = []
    for position in (at for at in _POSITIONS if str(at) in free):
        values = dict.fromkeys(other[position - 1] for other in codes.below(code[:STEM]))
        wanted = [code[: position - 1] + value + code[position:] for value in values if value != code[position - 1]]
        rest = "".join(at for at in free if at > str(position))
        others = [other for character in wanted if _fits(other := nearest(codes, character, rest), character, rest)]
        message = f"Which {axis_name(code, position)}? The usual one is assumed"
        found += [Flag(kind="question", message=message, codes=tuple(others[:_MOST_NAMED]))] if others else []
    return tuple(found)


def axis_name(code: str, position: int) -> str:
    return _AXES.get(code[0], _AXES[""])[position - APPROACH]
