"""Training notes in folds, each searched without anything that came from its own notes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from shallowcode.arrays import Array, stable_hash
from shallowcode.classify.candidates import Candidates
from shallowcode.model.gold import Gold, Truth, truth_of
from shallowcode.model.stages import find_candidates
from shallowcode.records import Note
from shallowcode.retrieval.batch import Encoder
from shallowcode.retrieval.index import Index
from shallowcode.retrieval.windows import ArrayRetriever
from shallowcode.text.tagging import Tagger


class Labelled(NamedTuple):
    """Some notes' clusters, and what their labels say of them."""

    candidates: Candidates
    truth: Truth
    gold: Sequence[Sequence[Gold]]


def assign_folds(notes: Sequence[Note], folds: int, seed: int) -> Array:
    """Even folds that do not depend on the notes' order. Copies of a text share one."""
    hashes = np.array([stable_hash(f"{seed} {note.text}") for note in notes])
    return np.unique(hashes, return_inverse=True)[1] % folds


def label(index: Index, notes: Sequence[Note], gold: Sequence[Sequence[Gold]], tagger: Tagger | None) -> Labelled:
    batch = Encoder(index, tagger).encode([note.text for note in notes])
    candidates = find_candidates(batch, index, ArrayRetriever(index))
    return Labelled(candidates, truth_of(candidates, notes, gold), gold)
