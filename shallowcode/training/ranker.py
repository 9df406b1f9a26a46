"""Fitting the ranker: among each problem's candidates, the labelled code should be the likeliest."""

from collections.abc import Sequence

import numpy as np

from shallowcode.learn.arrays import Array, owners
from shallowcode.learn.boosting import Objective, boost
from shallowcode.learn.classifier import PARAMETERS, Classifier, count_keys
from shallowcode.learn.counts import Examples
from shallowcode.problems.candidates import Candidates
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.problems.ranker import Ranker, softmax
from shallowcode.problems.usage import Usage
from shallowcode.terminology.concepts import Key, Terminology
from shallowcode.training.reports import Billed, LabelledCase

_PARAMETERS = PARAMETERS | {"num_leaves": 24, "min_data_in_leaf": 15, "lambda_l2": 2.0, "feature_fraction": 0.4}
# With fewer problems whose labels correct their first code, a ranker would only learn those by heart.
_LEAST_CORRECTIONS = 100


def fit_ranker(
    examples: Sequence[LabelledCase],
    proposals: Sequence[Sequence[Proposal]],
    candidates: Candidates,
    terminology: Terminology,
    usage: Usage,
    seed: int,
) -> tuple[Ranker, Array] | None:
    """The ranker, and each candidate's chance from trees that never saw its fold; None if none can be learned."""
    problem, sizes = owners(candidates.starts), np.diff(candidates.starts)
    note = np.array([problem.case for problem in candidates.problems])[problem]
    right = right_candidates(examples, proposals, candidates, terminology)
    placed = np.bincount(problem, right) > 0
    if (placed & ~right[candidates.starts[:-1]]).sum() < _LEAST_CORRECTIONS:
        return None
    fold, weights = np.array([(example.fold, example.weight) for example in examples])[note].T
    rows = Examples(right, (placed & (sizes > 1))[problem], note, fold.astype(np.int64))

    def chances(rows: Array, odds: Array) -> tuple[Array, Array]:
        """Each row's chance, and the sum of those of its problem's right rows."""
        starts = np.append(np.flatnonzero(np.diff(problem[rows], prepend=-1)), len(rows))
        chance, group = softmax(odds, starts), owners(starts)
        return chance, np.bincount(group, chance * right[rows])[group].clip(min=1e-12)

    def loss(rows: Array, odds: Array) -> float:
        return float(-np.log(chances(rows, odds)[1]) @ (weights / sizes[problem])[rows])

    def gradient(rows: Array, odds: Array) -> tuple[Array, Array]:
        chance, met = chances(rows, odds)
        return (chance - right[rows] * chance / met) * weights[rows], chance * (1 - chance) * weights[rows]

    counts, base_rate, counted = count_keys(candidates.table, rows)
    if not (boosted := boost(counted, rows, Objective(loss, gradient), _PARAMETERS | {"seed": seed})):
        return None
    return Ranker(Classifier(boosted.trees, counts, base_rate), usage), softmax(boosted.held_out, candidates.starts)


def right_candidates(
    examples: Sequence[LabelledCase],
    proposals: Sequence[Sequence[Proposal]],
    candidates: Candidates,
    terminology: Terminology,
) -> Array:
    concepts = map(terminology.concepts.__getitem__, candidates.concept.tolist())
    codes, right = [(concept.system, concept.code) for concept in concepts], np.zeros(len(candidates.concept), bool)
    for (case, at), start, end in zip(candidates.problems, candidates.starts, candidates.starts[1:], strict=False):
        meant = _meant(examples[case], proposals[case], proposals[case][at], codes[start:end])
        right[start:end] = [code in meant for code in codes[start:end]]
    return right


def _meant(example: LabelledCase, proposals: Sequence[Proposal], proposal: Proposal, codes: list[Key]) -> set[Key]:
    """The labelled codes that a proposal stands for, and not those of another problem in the same family."""
    labels = [label for label in example.labels if not label.codes.isdisjoint(codes)]
    if codes[0] in example.allowed:
        return {code for label in labels if codes[0] in label.codes for code in label.codes}
    if stated := [label for label in labels if _states(example.case, proposal, label)]:
        return {code for label in stated for code in label.codes}
    taken = {(other.system, other.code) for other in proposals}
    unplaced = (label for label in labels if not label.spans and label.codes.isdisjoint(taken))
    return {code for label in unplaced for code in label.codes if code[1][:3] == proposal.code[:3]}


def _states(case: Case, proposal: Proposal, label: Billed) -> bool:
    """Whether a fact shares words with a label's evidence, or says nothing that the evidence does not say."""
    evidence = {case.document.form(token) for span in label.spans for token in case.document.tokens_in(span)}
    for fact in (case.facts[at] for at in proposal.facts if label.spans):
        if any(start < b and a < end for start, end in fact.spans for a, b in label.spans):
            return True
        if evidence.issuperset(case.document.form(t) for span in fact.spans for t in case.document.tokens_in(span)):
            return True
    return False
