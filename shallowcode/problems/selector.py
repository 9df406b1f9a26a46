"""From a note's facts to its scored codes: the code set's proposals, the ranker, the selector and the hard rules."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from shallowcode.facts.retrieval.batch import Encoder
from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array
from shallowcode.learn.heap import release_free_memory
from shallowcode.learn.refinement import Refinement
from shallowcode.learn.table import Table
from shallowcode.problems.candidates import CandidateFinder, Candidates
from shallowcode.problems.code_set import CodeSet
from shallowcode.problems.features import Features, best_scores, selection_features
from shallowcode.problems.mentions import CaseBatch
from shallowcode.problems.proposals import Case, Proposal, merged
from shallowcode.problems.ranker import Ranker, ranked, take_locally_named
from shallowcode.problems.standing import standing
from shallowcode.terminology.concepts import INPATIENT_SYSTEMS

Proposals = list[list[Proposal]]

# The arrays of so many facts leave tens of megabytes free. An ordinary batch has far fewer.
_MANY_FACTS = 20_000


@dataclass(frozen=True)
class Selector:
    """Each refinement corrects the scores before it, starting from that of a code's best fact.

    With `procedures`, its labels held procedure codes outside inpatient notes, so it gives them in any setting.
    `first` turns the scores into each code's chance of being the principal or first-listed one.
    A note's best diagnosis is given from the score `least_alone`, if none reaches `threshold`.
    """

    guidelines: bool
    refinements: tuple[Refinement, ...] = ()
    threshold: float = 0.5
    procedures: bool = False
    ranker: Ranker | None = None
    first: Refinement | None = None
    least_alone: float = 1.0

    def scores(self, features: Features) -> Array:
        scores = best_scores(features.table)
        for refinement in self.refinements:
            scores = refinement.apply(scores, with_standing(features, scores) if refinement.classifier else None)
        return scores

    def precedence(self, features: Features, scores: Array) -> Array:
        return self.first.apply(scores, with_standing(features, scores)) if self.first else scores


def with_standing(features: Features, scores: Array) -> Table:
    return features.table | Table(len(scores), standing(features.relations, scores))


# The arrays of so many facts leave tens of megabytes free. An ordinary batch has far fewer.
_MANY_FACTS = 20_000


@dataclass(frozen=True)
class Selection:
    """A selector at work on one index."""

    selector: Selector
    index: Index
    code_set: CodeSet
    encoder: Encoder

    @cached_property
    def _usage(self) -> Array | None:
        return self.selector.ranker.usage.by_concept(self.index.hierarchy) if self.selector.ranker else None

    @cached_property
    def _finder(self) -> CandidateFinder | None:
        return None if self._usage is None else CandidateFinder(self.encoder, self.index, self.code_set, self._usage)

    def select(self, cases: Sequence[Case]) -> Proposals:
        proposals, features = self.propose(cases)
        scores = self.selector.scores(features)
        if sum(len(case.facts) for case in cases) > _MANY_FACTS:
            release_free_memory()
        return self.settle(
            cases, proposals, scores, self.selector.threshold, self.selector.precedence(features, scores)
        )

    def propose(self, cases: Sequence[Case]) -> tuple[Proposals, Features]:
        batch, proposals = CaseBatch(cases), list(map(self.first_proposals, cases))
        named = list(map(take_locally_named, cases, proposals))
        if self.selector.ranker and (candidates := self.candidates(batch, proposals)):
            chances = self.selector.ranker.chances(candidates)
            proposals = ranked(cases, proposals, candidates, chances, self.index.terminology)
        proposals = [merged([*kept, *rest]) if kept else rest for kept, rest in zip(named, proposals, strict=True)]
        return proposals, self.features(batch, proposals)

    def first_proposals(self, case: Case) -> list[Proposal]:
        """With the codes that the facts themselves give."""
        proposals = self.code_set.propose(case)
        for proposal in proposals:
            if all(at in case.questions for at in proposal.facts):
                fewest = min(proposal.facts, key=lambda at: len(case.questions[at]))
                proposal.flags += case.questions[fewest]
        wanted = self.selector.procedures or case.procedures
        return [proposal for proposal in proposals if wanted or proposal.system not in INPATIENT_SYSTEMS]

    def candidates(self, batch: CaseBatch, first: Proposals) -> Candidates | None:
        return self._finder.find(batch, first) if self._finder else None

    def features(self, batch: CaseBatch, proposals: Proposals) -> Features:
        return selection_features(batch, proposals, self.index, self.code_set, self._usage)

    def settle(
        self, cases: Sequence[Case], proposals: Proposals, scores: Array, sure: float, precedence: Array | None = None
    ) -> Proposals:
        """Each note's codes, best first, with the weak ones. Those that score `sure` may change others."""
        found = []
        rescored = with_scores(proposals, scores, scores if precedence is None else precedence)
        for case, scored in zip(cases, rescored, strict=True):
            settled = self.code_set.settle(case, scored, sure)
            _pass_on_precedence(scored, settled)
            found.append(sorted(settled, key=lambda proposal: (-proposal.score, proposal.facts[:1], proposal.code)))
        return found

    def ordered(self, case: Case, given: Sequence[Proposal]) -> list[Proposal]:
        """In the order of a claim. Where no rule decides, a code that is likelier to stand first comes earlier."""
        return self.code_set.ordered(case, sorted(given, key=lambda proposal: -proposal.precedence))


def with_scores(proposals: Proposals, scores: Array, precedence: Array) -> Iterator[list[Proposal]]:
    """By note, copies of its proposals with their scores. The arrays have a row for each proposal of the batch."""
    values = zip(scores.round(4).tolist(), precedence.tolist(), strict=True)
    for proposed in proposals:
        copies = [proposal.copy() for proposal in proposed]
        for copy in copies:
            copy.score, copy.precedence = next(values)
        yield copies


def _pass_on_precedence(scored: Sequence[Proposal], settled: Sequence[Proposal]) -> None:
    """A code that stands in for others, as a combination code does, takes their place in the order."""
    left = {proposal.code for proposal in settled}
    gone = {proposal.code: proposal.precedence for proposal in scored if proposal.code not in left}
    for proposal in settled if gone else ():
        replaced = (gone.get(code, 0.0) for flag in proposal.flags for code in flag.codes)
        proposal.precedence = max(proposal.precedence, max(replaced, default=0.0))


def chosen(proposals: Sequence[Proposal], threshold: float, least_alone: float) -> list[Proposal]:
    """Those of a note's proposals, best first, that it is given. One under the threshold must be named whole."""
    diagnoses = (
        proposal for proposal in proposals if proposal.system not in INPATIENT_SYSTEMS and not proposal.fit.is_partial
    )
    best = next((proposal for proposal in diagnoses if proposal.score >= least_alone), None)
    return [proposal for proposal in proposals if proposal.score >= threshold or proposal is best]
