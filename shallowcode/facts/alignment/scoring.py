"""The score of an alignment (equations 3 and 4)."""

from typing import NamedTuple

import numpy as np

from shallowcode.facts.retrieval.batch import Batch
from shallowcode.learn.arrays import Array, first_bit, last_bit, light_kernel

# What is left of a score for each punctuation mark that its alignment crosses.
_BREAK_PENALTY = 0.4
# How much of a word in a gap is forgiven if it is another item of a list.
_LIST_DISCOUNT = 0.8
_ITEM_WORDS = 2


class Words(NamedTuple):
    """By content word: `log(1 + IDF)`, the punctuation marks before it, and whether a list's link leads to it."""

    importance: Array
    breaks_before: Array
    linked: Array


def words_of(batch: Batch, idf: Array) -> Words:
    content = batch.content
    importance = np.log1p(idf[np.where(content.term >= 0, content.term, content.stand_in[:, 0])], dtype=np.float64)
    return Words(importance.astype(np.float32), batch.tokens.breaks_before[content.token], content.linked)


@light_kernel
def alignment_score(mask: int, base: int, words: Words) -> float:
    """Equation 3 less its inclusion score, with tightness as matched words over the words spanned.

    The passage starts at word `base`. Each punctuation mark crossed costs a share, which keeps
    "long form (ABBREVIATION)" two occurrences, and the items of a list apart.
    """
    left, right = first_bit(mask), last_bit(mask)
    importance, matched, rest = 0.0, 0, mask
    while rest:
        importance += words.importance[base + first_bit(rest)]
        matched, rest = matched + 1, rest & (rest - 1)
    spanned = right - left + 1
    listed = _listed(mask, base, words.linked) if spanned > matched else 0
    crossed = words.breaks_before[base + right] - words.breaks_before[base + left]
    return matched / (spanned - _LIST_DISCOUNT * listed) * importance * _BREAK_PENALTY**crossed


@light_kernel
def _listed(mask: int, base: int, linked: Array) -> int:
    """How many words in an alignment's gaps are other items of a list."""
    listed = gap = links = 0
    for position in range(first_bit(mask) + 1, last_bit(mask) + 1):
        links += linked[base + position]
        if not mask >> position & 1:
            gap += 1
            continue
        if (linked[base + position] or linked[base + position - gap]) and gap <= _ITEM_WORDS * links:
            listed += gap
        gap = links = 0
    return listed
