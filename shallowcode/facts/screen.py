"""Dropping the clusters that the match classifier would reject, before they get its features; not in the paper.

Only a cluster that lacks a word of its description is dropped. With the default model, half of all are.
"""

import numpy as np

from shallowcode.facts.candidates import Candidates
from shallowcode.facts.match import WORDS_AND_MISSING, words_and_missing
from shallowcode.learn.arrays import mix
from shallowcode.learn.classifier import Classifier
from shallowcode.learn.table import Keys, Table

# Its words are known to be wrong if training met them in this many notes, and they were right less often than this.
_LEAST_NOTES, _WRONG_RATE = 6, 0.03
# It is faint below this alignment score and this inclusion score, unless its words were right more often than this.
_FAINT_SCORE, _FAINT_INCLUSION, _RIGHT_RATE = 1.5, 0.85, 0.2


def screened(candidates: Candidates, match: Classifier) -> Candidates:
    """Less those whose words are known to be wrong, and the faint ones of a code that the note never names whole.

    Faint ones stay in an index without everyday names, where they are the only trace of some mentions.
    """
    clusters, is_partial = candidates.clusters, candidates.missing_words > 0
    keys = {WORDS_AND_MISSING: Keys(words_and_missing(candidates))}
    rate, notes = match.counted(Table(len(candidates), keys=keys)).columns.values()
    is_wrong = (notes >= _LEAST_NOTES) & (rate < _WRONG_RATE)
    is_faint = (clusters.score < _FAINT_SCORE) & (clusters.inclusion < _FAINT_INCLUSION) & ~(rate > _RIGHT_RATE)
    is_faint &= candidates.index.recipe.lexicon
    in_note = mix(candidates.note, candidates.code)
    is_faint[is_faint] = ~np.isin(in_note[is_faint], in_note[~is_partial])
    return candidates.take(np.flatnonzero(~(is_partial & (is_wrong | is_faint))))
