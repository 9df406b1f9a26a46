"""From labelled notes and a terminology to a model."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from shallowcode.errors import ShallowcodeError
from shallowcode.model.fitting import fit_classifiers
from shallowcode.model.folds import Labelled, assign_folds, label
from shallowcode.model.gold import gold_of, mentions_of
from shallowcode.model.settings import Settings
from shallowcode.model.stages import Classifiers
from shallowcode.model.threshold import choose_threshold
from shallowcode.records import Note
from shallowcode.retrieval.catalogue import Mention, build_catalogue
from shallowcode.retrieval.index import LUCENE_FOLDER, Index
from shallowcode.retrieval.recipe import Recipe
from shallowcode.terminology.concepts import Terminology
from shallowcode.text.tagging import Tagger

Progress = Callable[[str], None]


class Model(NamedTuple):
    index: Index
    mentions: Sequence[Mention]
    classifiers: Classifiers
    threshold: float


class Prepared(NamedTuple):
    """All that training needs before it fits a classifier."""

    index: Index
    mentions: Sequence[Mention]
    folds: list[Labelled]
    dev: Labelled | None


def prepare(
    notes: Sequence[Note],
    dev: Sequence[Note],
    terminology: Terminology,
    recipe: Recipe,
    settings: Settings,
    folder: Path,
    progress: Progress,
) -> Prepared:
    """Build the index in `folder`, and find every note's clusters.

    The paper leaves a sentence's own document out of the index. This leaves out its whole fold, so that
    the weights, priors, synonyms and spellings can be those of an index that never held it.
    """
    tagger = Tagger(settings.spacy) if settings.spacy else None
    gold = [gold_of(note, terminology) for note in notes]
    by_note = [mentions_of(note, labels) for note, labels in zip(notes, gold, strict=True)]
    mentions = [mention for found in by_note for mention in found]
    progress("Indexing the descriptions")
    catalogue = build_catalogue(terminology, mentions, recipe, folder / LUCENE_FOLDER)
    index = Index.of(catalogue)

    progress("Finding candidates in the training notes")
    fold = assign_folds(notes, settings.folds, settings.seed)
    mention_fold = np.repeat(fold, list(map(len, by_note)))
    folds = []
    for number in np.unique(fold):
        own = np.flatnonzero(fold == number)
        unseen = Index.of(catalogue, index.hierarchy, keep=mention_fold != number)
        folds.append(label(unseen, [notes[at] for at in own], [gold[at] for at in own], tagger))
    if not any(fold.truth.right.any() for fold in folds):
        raise ShallowcodeError("no labelled mention resembles a name of its code or another note's mention of it")
    held_out = label(index, dev, [gold_of(note, terminology) for note in dev], tagger) if dev else None
    return Prepared(index, mentions, folds, held_out)


def fit_model(prepared: Prepared, settings: Settings, progress: Progress) -> Model:
    """The threshold is chosen on the development notes, or without any on cross-validated scores."""
    classifiers, scores = fit_classifiers(prepared.folds, settings, progress)
    if prepared.dev:
        parts = [(prepared.dev, classifiers.judge(prepared.dev.candidates).scores)]
    else:
        parts = list(zip(prepared.folds, scores, strict=True))
    return Model(prepared.index, prepared.mentions, classifiers, choose_threshold(parts))
