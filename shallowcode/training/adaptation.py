"""Adapting a model to local notes. Each change must prove itself on notes that it did not learn from."""

import logging
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shallowcode.coder.model import Model
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.stages import Classifiers, adaptable
from shallowcode.learn.arrays import Array
from shallowcode.learn.refinement import refine
from shallowcode.learn.table import stack
from shallowcode.learn.threshold import beats, choose_threshold, f1
from shallowcode.problems.selector import Selector
from shallowcode.training.bags import first_guess
from shallowcode.training.cases import Parts, has_codes, labelled_cases
from shallowcode.training.fitting import examples_of
from shallowcode.training.folds import Labelled, Prepared, Trainer, quality
from shallowcode.training.gold import truth_of
from shallowcode.training.labels import Labels
from shallowcode.training.new_model import Trained, concepts_of, guideline_choices
from shallowcode.training.reports import LabelledCase
from shallowcode.training.rounds import Round, with_proposals
from shallowcode.training.selector import Fitted, applied, fit_selector, with_procedures

log = logging.getLogger(__name__)

_OUTER_GROUPS = 4


def adapt_model(base: Model, trainer: Trainer, labels: Sequence[Labels], dev: Sequence[Labels]) -> Trained:
    """Try the notes' wording with a correction of the facts' scores, and then one of the selector."""
    folds = trainer.in_folds(labels)
    held_out = trainer.label(base.index, dev) if dev else None
    prepared = Prepared(base.index, base.mentions, [trainer.label(base.index, fold) for fold in folds], held_out)
    has_facts = any(labelled.note.facts is not None for labelled in labels)
    scores = [
        np.maximum(fold_scores.final, first_guess(fold)) for fold, fold_scores in _judged(base.classifiers, prepared)[0]
    ]
    worded = trainer.prepare(with_proposals(prepared, scores, wording=True), dev, prepared)
    placed = zip(prepared.folds, with_proposals(prepared, scores, wording=False), strict=True)
    plain = replace(
        prepared, folds=[Labelled(old.candidates, truth_of(old.candidates, new), new) for old, new in placed]
    )

    # New wording may help only once the scores are corrected for it, so each index is judged at its best.
    # Billed codes leave out many mentions, so they may correct the selector and never the facts.
    trials = [_trial(base.classifiers, variant, correct=has_facts) for variant in (plain, worded)]
    before, after = (_figures(base.selector, trial)[0 if has_facts else 1 :] for trial in trials)
    prepared, classifiers, parts, dev_parts = trials[bool((after >= before).all() and (after > before).any())]
    if prepared is worded:
        log.info("Keeping %d phrases from the notes", len(worded.mentions) - len(base.mentions))
    if classifiers is not base.classifiers:
        log.info("Keeping a correction of the facts' scores")

    index, codes = prepared.index, has_codes(parts)
    examples, checks = (
        labelled_cases(split, classifiers, index.terminology, codes=codes) for split in (parts, dev_parts)
    )
    fitted = _adapt_selector(base.selector, index, examples, checks, trainer, billed=codes)
    seen = base.seen | concepts_of(labels, index.terminology)
    found = {"facts_f1": quality(dev_parts or parts, classifiers.threshold), "codes_f1": f1(fitted.tally)}
    return Trained(Model(index, prepared.mentions, classifiers, fitted.selector, seen), found, fitted)


def _judged(classifiers: Classifiers, prepared: Prepared) -> tuple[Parts, Parts]:
    parts = [(fold, classifiers.judge(fold.candidates).scores) for fold in prepared.folds]
    return parts, [(prepared.dev, classifiers.judge(prepared.dev.candidates).scores)] if prepared.dev else []


def _tally(parts: Parts, classifiers: Classifiers) -> Array:
    return np.concatenate([fold.tally(scores.accepted(classifiers.threshold)) for fold, scores in parts])


def _trial(classifiers: Classifiers, prepared: Prepared, *, correct: bool) -> Round:
    """A round with the classifiers as they are or, if `correct` is set and that clearly wins, refined."""
    kept = Round(prepared, classifiers, *_judged(classifiers, prepared))
    if not correct:
        return kept
    refined, parts = _refined(classifiers, prepared.folds)
    dev = [(fold, refined.judge(fold.candidates).scores) for fold, _ in kept.dev]
    refined = replace(refined, threshold=choose_threshold(lambda least: quality(dev or parts, least)))
    wins = beats(_tally(dev or parts, refined), _tally(kept.dev or kept.parts, classifiers))
    return Round(prepared, refined, parts, dev) if wins else kept


def _figures(selector: Selector, trial: Round) -> Array:
    """The F1 of facts, and of codes."""
    index, parts = trial.prepared.index, trial.dev or trial.parts
    examples = labelled_cases(parts, trial.classifiers, index.terminology, codes=has_codes(parts))
    codes = applied(with_procedures(selector, examples), index, examples).tally
    return np.array([f1(_tally(parts, trial.classifiers)), f1(codes)])


def _refined(classifiers: Classifiers, folds: Sequence[Labelled]) -> tuple[Classifiers, Parts]:
    """The classifiers with one more refinement, and the folds with its cross-validated scores."""
    judgements = [classifiers.judge(fold.candidates) for fold in folds]
    chosen, tables = zip(*(adaptable(judgement.scores, judgement.match_table) for judgement in judgements), strict=True)
    pairs = list(zip(folds, chosen, strict=True))
    examples = examples_of(
        [fold.truth.right[rows] for fold, rows in pairs],
        [fold.truth.known[rows] for fold, rows in pairs],
        [fold.candidates.note[rows] for fold, rows in pairs],
    )
    before = np.concatenate([judgement.scores.final[rows] for judgement, rows in zip(judgements, chosen, strict=True)])
    refinement, after = refine(before, stack(tables), examples, classifiers.settings.seed)
    for number, (fold_judgement, rows) in enumerate(zip(judgements, chosen, strict=True)):
        fold_judgement.scores.final[rows] = after[examples.fold == number]
    parts = [(fold, judgement.scores) for fold, judgement in zip(folds, judgements, strict=True)]
    return replace(classifiers, refinements=(*classifiers.refinements, refinement)), parts


def _adapt_selector(
    base: Selector,
    index: Index,
    examples: list[LabelledCase],
    checks: list[LabelledCase],
    trainer: Trainer,
    *,
    billed: bool,
) -> Fitted:
    """Labels of facts alone say nothing of what is billed, so they leave a selector with guidelines as it is."""
    base = with_procedures(base, examples)
    kept = applied(base, index, checks or examples)
    wanted = trainer.settings.guidelines
    choices = guideline_choices(index.terminology, wanted)
    if base.guidelines and not billed and wanted is not False:
        return kept
    starts = [*([base] if base.guidelines in choices else []), *map(Selector, choices)]
    seed = trainer.settings.seed
    tallies = [
        fit_selector(start, index, examples, checks, seed).tally if checks else _nested(start, index, examples, seed)
        for start in starts
    ]
    start, tally = max(zip(starts, tallies, strict=True), key=lambda pair: f1(pair[1]))
    if base.guidelines in choices and not beats(tally, kept.tally):
        return kept
    log.info("Keeping a selector fitted to the notes")
    return fit_selector(start, index, examples, checks, seed)._replace(tally=tally)


def _nested(start: Selector, index: Index, examples: Sequence[LabelledCase], seed: int) -> Array:
    """The tally of selectors that chose nothing on the notes that score them, not even their threshold.

    On twenty notes, plain cross-validation flatters a refitted selector by several points.
    """
    tally = np.zeros((len(examples), 2))
    group = np.array([example.fold % _OUTER_GROUPS for example in examples])
    for number in np.unique(group):
        held, rest = (
            [examples[at] for at in np.flatnonzero(mask).tolist()] for mask in (group == number, group != number)
        )
        tally[group == number] = applied(fit_selector(start, index, rest, [], seed).selector, index, held).tally
    return tally
