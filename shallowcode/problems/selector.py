"""The note-level selector: from a note's facts to its ranked codes."""

from collections.abc import Sequence
from dataclasses import dataclass

from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array
from shallowcode.learn.refinement import Refinement
from shallowcode.learn.table import Table
from shallowcode.problems.code_set import CodeSet
from shallowcode.problems.features import best_scores, selection_features
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.terminology.concepts import INPATIENT_SYSTEMS


@dataclass(frozen=True)
class Selector:
    """Each refinement corrects the scores before it, starting from that of a code's best fact.

    With `procedures`, its labels held procedure codes outside inpatient notes, so it gives them in any setting.
    """

    guidelines: bool
    refinements: tuple[Refinement, ...] = ()
    threshold: float = 0.5
    procedures: bool = False

    def scores(self, table: Table) -> Array:
        scores = best_scores(table)
        for refinement in self.refinements:
            scores = refinement.apply(scores, table)
        return scores


@dataclass(frozen=True)
class Selection:
    """A selector at work on one index."""

    selector: Selector
    index: Index
    code_set: CodeSet

    def propose(self, cases: Sequence[Case]) -> tuple[list[list[Proposal]], Table]:
        proposals = list(map(self._proposals, cases))
        return proposals, selection_features(cases, proposals, self.index, self.code_set)

    def _proposals(self, case: Case) -> list[Proposal]:
        proposals = self.code_set.propose(case)
        for proposal in proposals:
            if all(at in case.questions for at in proposal.facts):
                fewest = min(proposal.facts, key=lambda at: len(case.questions[at]))
                proposal.flags += case.questions[fewest]
        wanted = self.selector.procedures or case.setting == "inpatient"
        return [proposal for proposal in proposals if wanted or proposal.system not in INPATIENT_SYSTEMS]

    def settle(
        self, cases: Sequence[Case], proposals: Sequence[Sequence[Proposal]], scores: Array, sure: float
    ) -> list[list[Proposal]]:
        """Each note's codes, best first, with the weak ones. Those that score `sure` may change others."""
        remaining, found = iter(scores.tolist()), []
        for case, own in zip(cases, proposals, strict=True):
            scored = [
                Proposal(p.code, p.system, p.name, p.facts, list(p.flags), round(next(remaining), 4)) for p in own
            ]
            settled = self.code_set.settle(case, scored, sure)
            found.append(sorted(settled, key=lambda proposal: (-proposal.score, proposal.facts[:1], proposal.code)))
        return found

    def select(self, cases: Sequence[Case]) -> list[list[Proposal]]:
        proposals, table = self.propose(cases)
        return self.settle(cases, proposals, self.selector.scores(table), self.selector.threshold)
