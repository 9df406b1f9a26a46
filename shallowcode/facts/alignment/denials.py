"""Alignments that say the opposite of their sentence; not in the paper.

Order-free alignment takes "ulcer without bleeding" for "bleeding ulcer", and "nausea without vomiting" for
"vomiting without nausea". Too few labels show the difference for a classifier to learn it.
"""

import numpy as np

from shallowcode.facts.retrieval.batch import Batch, Content
from shallowcode.facts.retrieval.catalogue import Descriptions
from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array, count_bits, first_bit, kernel, last_bit, owners, stable_hash
from shallowcode.text.words import DENIALS

_HASHES = np.array([stable_hash(word) for word in DENIALS])


def contradicted(batch: Batch, index: Index, passage: Array, description: Array, mask: Array) -> Array:
    """For each alignment, in the order of the passages, whether a denial within it speaks against its description."""
    content = batch.content
    words = np.flatnonzero(np.isin(batch.tokens.stem[content.token], _HASHES))
    owner = owners(content.starts)[words]
    denials = np.zeros(len(batch.note), np.int64)
    np.bitwise_or.at(denials, owner, 1 << (words - content.starts[owner]))
    denies = np.isin(index.stem_hashes, _HASHES)
    return _contradicted(content, index.descriptions, denies, denials, passage, description, mask)


@kernel
def _contradicted(
    content: Content,
    descriptions: Descriptions,
    denies: Array,
    denials: Array,
    passage: Array,
    description: Array,
    mask: Array,
) -> Array:
    """`denies` is by term, and `denials` holds each passage's as a set."""
    found = np.zeros(len(mask), np.bool_)
    sizes = descriptions.starts[description + 1] - descriptions.starts[description]
    for row in range(len(mask)):
        within = denials[passage[row]] & ((1 << last_bit(mask[row])) - (1 << first_bit(mask[row])))
        if not within:
            continue
        denial = first_bit(within)
        before = mask[row] & ((1 << denial) - 1)
        terms = descriptions.term[descriptions.starts[description[row]] :][: sizes[row]]
        own = np.flatnonzero(denies[terms])
        if len(own):
            denied = content.term[content.starts[passage[row]] + denial + 1 + first_bit(mask[row] >> denial + 1)]
            found[row] = (terms[: own[0]] == denied).any()
        elif not mask[row] >> denial & 1:
            # Where the words before the denial name nothing, as in "knee without effusion", the fact is absent.
            for other in range(np.searchsorted(passage, passage[row]), np.searchsorted(passage, passage[row] + 1)):
                found[row] |= not mask[other] & ~before and count_bits(mask[other]) == sizes[other]
    return found
