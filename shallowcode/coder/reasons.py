"""Why a fact that the note affirms or suspects led to no code."""

from collections.abc import Sequence
from functools import cached_property

from shallowcode.coder.local.never import Never
from shallowcode.problems.proposals import Case, Proposal, offered
from shallowcode.problems.selector import Selection
from shallowcode.records import Fact
from shallowcode.terminology.concepts import INPATIENT_SYSTEMS

_ASKED = ("present", "possible")
# The flags whose codes are conflicts, partners or alternatives, and not codes that were left out.
_NOT_COVERING = ("conflict", "question", "companion")


class Reasons:
    """`proposals` are all of a note's scored codes, best first. Those from the score `least` may be `given`."""

    def __init__(
        self,
        selection: Selection,
        case: Case,
        proposals: Sequence[Proposal],
        given: Sequence[Proposal],
        least: float,
        never: Never | None,
    ) -> None:
        self._never = never
        self._selection, self._case, self._given, self._least = selection, case, given, least
        self._coded = {at for proposal in given for at in proposal.facts}
        self._best = {at: proposal for proposal in reversed(proposals) for at in proposal.facts}

    def __call__(self, at: int) -> str | None:
        """Why the fact at this position was not coded, or None if no reason is due."""
        fact = self._case.facts[at]
        if at in self._coded or fact.status not in _ASKED:
            return None
        if fact.not_coded:  # By another note of its encounter.
            return fact.not_coded
        if best := self._best.get(at):
            return self._by_score(fact.code, best)
        if self._never and (reason := self._never.why(fact.code, fact)):
            return reason
        if reason := self._selection.code_set.why_not(self._case, fact):
            return reason
        if fact.system in INPATIENT_SYSTEMS and not (self._case.procedures or self._selection.selector.procedures):
            return "Procedures are coded for inpatients; give the setting inpatient"
        if at not in self._offered:
            return "A surer fact has some of its words"
        first = self._first_codes.get(at, fact.code)
        return self._by_cover(fact.system, first) or self._by_cover(fact.system, fact.code) or _by_rules(fact, first)

    def _by_score(self, code: str, best: Proposal) -> str:
        if self._never and (reason := self._never.why(code, best)):
            return reason
        subject = "As a code it" if best.code == code else f"Its code, {best.code},"
        if best.score >= self._least:
            return f"{subject} is not among the top {len(self._given)}"
        digits = 2 if f"{best.score:.2f}" != f"{self._least:.2f}" else 4
        return f"{subject} scores {best.score:.{digits}f}, below the threshold of {self._least:.{digits}f}"

    def _by_cover(self, system: str, code: str) -> str | None:
        """Name the given code that covers one which a rule left out: by its flags, as a cause, or by category."""
        for proposal in self._given:
            for flag in proposal.flags:
                if code in flag.codes and flag.kind not in _NOT_COVERING:
                    source = f" ({flag.guideline})" if flag.guideline else ""
                    return f"See {proposal.code}: {flag.message}{source}"
        traits = self._selection.code_set.traits
        left_out, others = traits(system, code), [proposal for proposal in self._given if proposal.system == system]
        if cause := next((other for other in others if other.code in (left_out.explained_by or ())), None):
            return f"It is a routine symptom of {cause.code}"
        if kin := next((other for other in others if traits(system, other.code).category == left_out.category), None):
            return f"{kin.code} covers it"
        return None

    @cached_property
    def _offered(self) -> set[int]:
        return {at for at, _ in offered(self._case)}

    @cached_property
    def _first_codes(self) -> dict[int, str]:
        """What each fact was proposed as, such as the history code of a past illness."""
        return {at: proposal.code for proposal in self._selection.code_set.propose(self._case) for at in proposal.facts}


def _by_rules(fact: Fact, first_code: str) -> str:
    if fact.system in INPATIENT_SYSTEMS:
        return "It is a step of another procedure"
    if fact.historical and first_code != fact.code:
        return f"It is past, and its history code, {first_code}, is left out beside what is present"
    return "The guidelines leave it out beside the note's other conditions and procedures"
