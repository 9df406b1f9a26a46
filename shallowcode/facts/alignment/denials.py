"""Alignments that say the opposite of their sentence; not in the paper.

Order-free alignment takes "ulcer without bleeding" for "bleeding ulcer", and "nausea without vomiting" for
"vomiting without nausea". Too few labels show the difference for a classifier to learn it.
"""

from typing import NamedTuple

import numpy as np

from shallowcode.facts.retrieval.batch import Batch, Content
from shallowcode.facts.retrieval.catalogue import Descriptions
from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array, count_bits, first_bit, last_bit, light_kernel, owners, stable_hash
from shallowcode.text.words import DENIALS

_HASHES = np.array([stable_hash(word) for word in DENIALS])


class _Clusters(NamedTuple):
    """Those of passage `p` are `starts[p]:starts[p + 1]`."""

    starts: Array
    passage: Array
    description: Array
    mask: Array


def contradicted(batch: Batch, index: Index, passage: Array, description: Array, mask: Array) -> Array:
    """For each alignment, in the order of the passages, whether a denial within it speaks against its description."""
    content = batch.content
    words = np.flatnonzero(np.isin(batch.tokens.stem[content.token], _HASHES))
    owner = owners(content.starts)[words]
    denials = np.zeros(len(batch.note), np.int64)
    np.bitwise_or.at(denials, owner, 1 << (words - content.starts[owner]))
    found = np.zeros(len(mask), bool)
    clusters = _Clusters(np.searchsorted(passage, np.arange(len(denials) + 1)), passage, description, mask)
    _mark_contradicted(content, index.descriptions, np.isin(index.stem_hashes, _HASHES), denials, clusters, found)
    return found


@light_kernel
def _mark_contradicted(
    content: Content, descriptions: Descriptions, denies: Array, denials: Array, clusters: _Clusters, found: Array
) -> None:
    """`denies` is by term, and `denials` holds each passage's denying words as a set."""
    for row in range(len(found)):
        passage, mask, description = clusters.passage[row], clusters.mask[row], clusters.description[row]
        within = denials[passage] & ((1 << last_bit(mask)) - (1 << first_bit(mask)))
        if not within:
            continue
        denial = first_bit(within)
        denied = content.term[content.starts[passage] + denial + 1 + first_bit(mask >> denial + 1)]
        affirmed = False
        for term in descriptions.term[descriptions.starts[description] : descriptions.starts[description + 1]]:
            if denies[term]:
                found[row] = affirmed
                break
            affirmed |= term == denied
        else:
            # Where the words before the denial name nothing, as in "knee without effusion", the fact is absent.
            if not mask >> denial & 1:
                found[row] = _names_something(mask & ((1 << denial) - 1), passage, descriptions, clusters)


@light_kernel
def _names_something(words: int, passage: int, descriptions: Descriptions, clusters: _Clusters) -> bool:
    """Whether some of these words are a whole description."""
    for row in range(clusters.starts[passage], clusters.starts[passage + 1]):
        size = descriptions.starts[clusters.description[row] + 1] - descriptions.starts[clusters.description[row]]
        if not clusters.mask[row] & ~words and count_bits(clusters.mask[row]) == size:
            return True
    return False
