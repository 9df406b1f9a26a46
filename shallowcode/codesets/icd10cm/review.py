"""Flags for the coder: conflicts, missing partners and questions. They change no code."""

from collections.abc import Iterator, Sequence

from shallowcode.codesets.icd10cm.claim import Claim
from shallowcode.codesets.icd10cm.ordering import may_lead
from shallowcode.codesets.icd10cm.tables import questions
from shallowcode.codesets.icd10cm.tabular import Tabular
from shallowcode.records import Flag
from shallowcode.terminology.sides import UNSTATED

_MOST_NAMED = 5


def remarks_on(codes: Tabular, listed: Sequence[str], given: Sequence[str]) -> dict[str, list[Flag]]:
    """Each listed code is set only against the given ones that its notes cite, or whose notes cite it."""
    place = {code: at for at, code in enumerate(given)}
    chosen, every, notes = sorted(place), sorted(listed), codes.notes
    related = {code: notes(code)[0].among(chosen) | notes(code)[1].among(chosen) for code in every}
    for other in chosen:
        for code in notes(other)[0].among(every):
            related[code].add(other)
    return {code: list(remarks(codes, code, sorted(related[code], key=place.__getitem__))) for code in every}


def flag_first(claim: Claim) -> None:
    """Where no chosen code may stand first, one of them will all the same."""
    if not any(may_lead(claim.codes, proposal.code) for proposal in claim.chosen()):
        flag = Flag(kind="edit", message="This code may not stand first. What is the reason for the encounter?")
        for proposal in claim.proposals.values():
            proposal.flags += [] if may_lead(claim.codes, proposal.code) else [flag]


def side_question(sided: tuple[str, ...]) -> Flag:
    return Flag(kind="question", message="Which side?", guideline="I.B.13", codes=sided)


def remarks(codes: Tabular, code: str, chosen: Sequence[str]) -> Iterator[Flag]:
    """On one code, beside the codes that were chosen for its note."""
    excludes, first = codes.notes(code)
    others = [other for other in chosen if other != code]
    if conflicts := tuple(other for other in others if other in excludes or code in codes.notes(other)[0]):
        message = f"Excludes1: coded with {', '.join(conflicts)} only if the conditions are unrelated"
        yield Flag(kind="excludes1", message=message, guideline="I.A.12.a", codes=conflicts)
    if first.patterns and not any(other in first for other in others):
        named = first.patterns[:_MOST_NAMED]
        message = f"Code first the underlying condition, such as {', '.join(named)}"
        yield Flag(kind="code_first", message=message, guideline="I.A.13", codes=named)
    if (group := codes.sides(code)).get(UNSTATED) == code:
        yield side_question(tuple(other for other in group.values() if other != code))
    for question in questions(code):
        yield Flag(kind="question", message=question, guideline="I.B.2")
