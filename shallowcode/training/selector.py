"""Fitting the selector to the codes that a corpus gives its notes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from shallowcode.codesets.choice import selection_for
from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array, offsets, owners
from shallowcode.learn.counts import Examples
from shallowcode.learn.refinement import calibrate, refine
from shallowcode.learn.threshold import choose_threshold, f1
from shallowcode.problems.proposals import Case, Proposal
from shallowcode.problems.selector import Selection, Selector
from shallowcode.terminology.concepts import INPATIENT_SYSTEMS, unit

Key = tuple[str, str]


class LabelledCase(NamedTuple):
    """A note's facts, found without its own labels, and the systems and codes that it should get."""

    case: Case
    wanted: frozenset[Key]
    fold: int


class Fitted(NamedTuple):
    """A selector, with its proposals for some examples that it did not learn from, and their tally."""

    selector: Selector
    examples: Sequence[LabelledCase]
    selected: Sequence[Sequence[Proposal]]
    tally: Array


def fit_selector(
    start: Selector, index: Index, examples: Sequence[LabelledCase], dev: Sequence[LabelledCase], seed: int
) -> Fitted:
    """Add a refinement to `start`. The threshold is chosen on `dev`, or else on cross-validated scores."""
    start = with_procedures(start, examples)
    selection = selection_for(start, index)
    proposals, table = selection.propose([example.case for example in examples])
    if not table.size:
        return applied(start, index, dev or examples)
    note = owners(offsets(map(len, proposals)))
    right = _wanted(selection, examples, proposals)
    rows = Examples(right, np.ones_like(right), note, np.array([example.fold for example in examples])[note])
    # A fact's score says that a code is mentioned. Scaling it first spares the trees from undoing its certainty.
    scaling = calibrate(start.scores(table), right)
    refinement, scores = refine(scaling.apply(start.scores(table)), table, rows, seed)
    selector = replace(start, refinements=(*start.refinements, scaling, refinement))
    if dev:
        proposals, table = selection.propose([example.case for example in dev])
        examples, scores = dev, selector.scores(table)

    cases = [example.case for example in examples]
    settled = selection.settle(cases, proposals, scores, start.threshold)
    threshold = choose_threshold(lambda least: f1(tally_at(examples, settled, least)))
    settled = selection.settle(cases, proposals, scores, threshold)
    return Fitted(replace(selector, threshold=threshold), examples, settled, tally_at(examples, settled, threshold))


def with_procedures(selector: Selector, examples: Sequence[LabelledCase]) -> Selector:
    systems = {system for example in examples if example.case.setting != "inpatient" for system, _ in example.wanted}
    return replace(selector, procedures=selector.procedures or not systems.isdisjoint(INPATIENT_SYSTEMS))


def applied(selector: Selector, index: Index, examples: Sequence[LabelledCase]) -> Fitted:
    selected = selection_for(selector, index).select([example.case for example in examples])
    return Fitted(selector, examples, selected, tally_at(examples, selected, selector.threshold))


def tally_at(examples: Sequence[LabelledCase], selected: Sequence[Sequence[Proposal]], threshold: float) -> Array:
    found = ({(p.system, unit(p.system, p.code)) for p in own if p.score >= threshold} for own in selected)
    pairs = zip(found, (example.wanted for example in examples), strict=True)
    return np.array([(len(a & b), len(a) + len(b)) for a, b in pairs]).reshape(-1, 2)


def _wanted(selection: Selection, examples: Sequence[LabelledCase], proposals: Sequence[Sequence[Proposal]]) -> Array:
    """Whether each proposal is wanted, itself or as a part of a combination code."""
    right = []
    for example, own in zip(examples, proposals, strict=True):
        parts = set(example.wanted)
        for settled in selection.settle([example.case], [own], np.ones(len(own)), 1.0)[0]:
            if (settled.system, settled.code) in example.wanted:
                combined = (flag for flag in settled.flags if flag.kind in ("combination", "laterality"))
                parts.update((settled.system, code) for flag in combined for code in flag.codes)
        for proposal in own:
            # By the guidelines a procedure is coded even if its side has to be asked for.
            asked = (code for flag in proposal.flags if flag.kind == "question" for code in flag.codes)
            codes = (proposal.code, *(asked if selection.selector.guidelines else ()))
            right.append(any((proposal.system, unit(proposal.system, code)) in parts for code in codes))
    return np.array(right, bool)
