"""A note's scored codes, changed by the habits of a site."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from shallowcode.coder.adapted.offers import Offer, Offers, key_of
from shallowcode.coder.adapted.scope import Classes, Coded
from shallowcode.coder.adapted.steps import Habits, Siblings
from shallowcode.coder.ruling import by_code, ruled_again
from shallowcode.learn.linear import rescaled, score_of
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.problems.selector import Selection
from shallowcode.records import Flag
from shallowcode.terminology.concepts import Key

_ADMITTED = Flag(kind="habit", message="The guidelines leave this out, but the local labels code such mentions")


def with_siblings(case: Case, proposals: Sequence[Proposal], step: Siblings, classes: Classes) -> list[Proposal]:
    holds, terminology = classes.within(case, step.scope), classes.terminology
    preferred = {(system, code): terminology.position.get((system, other)) for system, code, other in step.preferred}
    found: dict[Key, Proposal] = {}
    for proposal in proposals:
        at = preferred.get((proposal.system, proposal.code))
        if holds and at is not None and not _is_spelt_out(case, proposal):
            message = f"The local labels give this code in place of {proposal.code}"
            kept = (flag for flag in proposal.flags if flag.kind != "default")
            flags = [*kept, Flag(kind="habit", message=message, codes=(proposal.code,))]
            concept = terminology.concepts[at]
            proposal = replace(proposal, code=concept.code, name=concept.name, flags=flags)
        if (first := found.setdefault((proposal.system, proposal.code), proposal)) is not proposal:
            found[first.system, first.code] = replace(first, facts=sorted({*first.facts, *proposal.facts}))
    return list(found.values())


def _is_spelt_out(case: Case, proposal: Proposal) -> bool:
    """ "GERD without esophagitis" is that code, whichever a site gives to plain "GERD"."""
    sentences = (case.text[start:end].lower() for start, end in {case.facts[at].sentence for at in proposal.facts})
    return " without " in proposal.name and any(" without " in sentence for sentence in sentences)


class HabitsAtWork:
    def __init__(self, step: Habits, selection: Selection, classes: Classes, offers: Offers) -> None:
        self._step, self._selection, self._classes, self._offers = step, selection, classes, offers
        self._threshold = selection.selector.threshold

    def __call__(self, case: Case, proposals: Sequence[Proposal]) -> list[Proposal]:
        """Best first. What the guidelines leave out is never a weak proposal: it is given, or it is not there."""
        if (holds := self._classes.within(case, self._step.scope)) is None:
            return list(proposals)
        found = [self._scored(self._offers.proposed(case, p)) if holds(p) else p for p in proposals]
        if self._step.guidelines:
            found = self._ruled(case, proposals, found, holds)
        if self._step.admitted:
            taken = set(map(key_of, found))
            barred = (offer for offer in self._offers.barred(case, proposals) if offer.barred in self._step.admitted)
            scored = (self._scored(o) for o in barred if holds(o.proposal) and key_of(o.proposal) not in taken)
            found += [replace(p, flags=[*p.flags, _ADMITTED]) for p in scored if p.score >= self._threshold]
        return sorted(found, key=lambda proposal: -proposal.score)

    def _scored(self, offer: Offer) -> Proposal:
        score = rescaled(score_of(offer.row, self._step.weights), self._step.threshold, self._threshold)
        return replace(offer.proposal, score=score)

    def _sure(self, proposals: Sequence[Proposal]) -> set[Key]:
        return {(proposal.system, proposal.code) for proposal in proposals if proposal.score >= self._threshold}

    def _ruled(
        self, case: Case, before: Sequence[Proposal], after: Sequence[Proposal], holds: Callable[[Coded], bool]
    ) -> list[Proposal]:
        """Codes that are now chosen combine with others and cover them. Habits judge what the rules then call for."""
        admitted = [proposal for proposal in after if _ADMITTED in proposal.flags]
        known = by_code([proposal for proposal in after if _ADMITTED not in proposal.flags])
        ruled = ruled_again(self._selection, case, list(known.values()), self._sure(before), self._threshold)
        for key, proposal in ruled.items():
            if holds(proposal) and (key not in known or proposal.score > known[key].score):
                ruled[key] = min(proposal, self._scored(self._offers.proposed(case, proposal)), key=lambda p: p.score)
        return list((ruled | by_code(admitted)).values())
