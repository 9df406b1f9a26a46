"""The note-level selector: from a note's facts to its ranked codes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from shallowcode.arrays import Array
from shallowcode.classify.refinement import Refinement
from shallowcode.classify.table import Table
from shallowcode.retrieval.index import Index
from shallowcode.selection.features import best_scores, selection_features
from shallowcode.selection.guidelines.layer import Guidelines
from shallowcode.selection.proposals import Proposal, Reading, as_mentioned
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

    @cached_property
    def _guidelines(self) -> Guidelines | None:
        return Guidelines(self.index.terminology) if self.selector.guidelines else None

    def propose(self, readings: Sequence[Reading]) -> tuple[list[list[Proposal]], Table]:
        proposals = list(map(self._proposals, readings))
        return proposals, selection_features(readings, proposals, self.index.terminology, self.index.hierarchy)

    def _proposals(self, reading: Reading) -> list[Proposal]:
        proposals = self._guidelines.propose(reading) if self._guidelines else as_mentioned(reading)
        for proposal in proposals:
            if all(at in reading.questions for at in proposal.facts):
                fewest = min(proposal.facts, key=lambda at: len(reading.questions[at]))
                proposal.flags += reading.questions[fewest]
        wanted = self.selector.procedures or reading.setting == "inpatient"
        return [proposal for proposal in proposals if wanted or proposal.system not in INPATIENT_SYSTEMS]

    def settle(
        self, readings: Sequence[Reading], proposals: Sequence[Sequence[Proposal]], scores: Array, sure: float
    ) -> list[list[Proposal]]:
        """Each note's codes, best first, with the weak ones. Those that score `sure` may change others."""
        remaining, found = iter(scores.tolist()), []
        for reading, own in zip(readings, proposals, strict=True):
            scored = [
                Proposal(p.code, p.system, p.name, p.facts, list(p.flags), round(next(remaining), 4)) for p in own
            ]
            settled = self._guidelines.settle(reading, scored, sure) if self._guidelines else scored
            found.append(sorted(settled, key=lambda proposal: (-proposal.score, proposal.facts[0], proposal.code)))
        return found

    def select(self, readings: Sequence[Reading]) -> list[list[Proposal]]:
        proposals, table = self.propose(readings)
        return self.settle(readings, proposals, self.selector.scores(table), self.selector.threshold)
