"""For a terminology without guidelines, whose classifiers may never have seen it: new descriptions and more trees.

A phrase in the index is found in any order and spelling, and tells how often its concept is meant. On NCBI that is
worth three to six points more than the same phrase as a name.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from shallowcode.coder.model import Model, Taught
from shallowcode.facts.stages import Classifiers, adaptable
from shallowcode.learn.refinement import refine
from shallowcode.learn.table import stack
from shallowcode.learn.threshold import choose_threshold
from shallowcode.training.bags import first_guess
from shallowcode.training.cases import Parts
from shallowcode.training.fitting import examples_of
from shallowcode.training.folds import Labelled, Prepared, Trainer, quality
from shallowcode.training.rounds import with_proposals


def reindexed(base: Model, trainer: Trainer, training: Parts, dev: Parts) -> tuple[Model, Parts, Parts]:
    """The model, the training folds with scores from an index and trees that never saw them, and the `dev` part."""
    settings = replace(trainer.settings, learn_wording=True, procedure_wording=True)
    trainer = replace(trainer, terminology=base.index.described(), settings=settings, inherited=base.mentions)
    former = Prepared(base.index, base.mentions, [fold for fold, _ in training], dev[0][0] if dev else None)
    guesses = [np.maximum(scores.final, first_guess(fold)) for fold, scores in training]
    placed = with_proposals(former, guesses, wording=True)
    prepared = trainer.prepare(placed, former.dev.labels if former.dev else (), former)
    classifiers, training = _refined(base.classifiers, prepared.folds, settings.seed)
    dev = [(prepared.dev, classifiers.judge(prepared.dev.candidates).scores)] if prepared.dev else []
    classifiers = replace(classifiers, threshold=choose_threshold(lambda least: quality(dev or training, least)))
    # A selector that has learned nothing gives each code its best fact's score.
    selector = base.selector if base.selector.refinements else replace(base.selector, threshold=classifiers.threshold)
    taught = partial(Taught, prepared.mentions, base.seen)
    model = replace(base, index=prepared.index, classifiers=classifiers, selector=selector, taught=taught)
    return model, training, dev


def _refined(classifiers: Classifiers, folds: Sequence[Labelled], seed: int) -> tuple[Classifiers, Parts]:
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
    refinement, after = refine(before, stack(tables), examples, seed)
    for number, (fold_judgement, rows) in enumerate(zip(judgements, chosen, strict=True)):
        fold_judgement.scores.final[rows] = after[examples.fold == number]
    parts = [(fold, judgement.scores) for fold, judgement in zip(folds, judgements, strict=True)]
    return replace(classifiers, refinements=(*classifiers.refinements, refinement)), parts
