"""A Bloom filter of 64 bits for each posting, which tells most terms that its description lacks.

A posting is only ever asked about terms that are no rarer than its own, so it holds no others.
"""

import numpy as np

from shallowcode.facts.retrieval.lucene import Postings
from shallowcode.learn.arrays import Array
from shallowcode.learn.kernels import light_kernel


@light_kernel
def signature(term: int) -> int:
    """Three bits, chosen by a hash. A posting's signature has those of all its terms."""
    hashed = (term + 1) * 0x2545F4914F6CDD1D
    return (1 << (hashed >> 58 & 63)) | (1 << (hashed >> 52 & 63)) | (1 << (hashed >> 46 & 63))


def signatures_of(postings: Postings, word_starts: Array, terms: Array, idf: Array) -> Array:
    """The terms of description `d` are `terms[word_starts[d]:word_starts[d + 1]]`."""
    signatures = np.zeros(len(postings.descriptions), np.int64)
    _sign(*postings, word_starts, terms, idf, signatures)
    return signatures


@light_kernel
def _sign(starts: Array, descriptions: Array, word_starts: Array, terms: Array, idf: Array, signatures: Array) -> None:
    for term in range(len(starts) - 1):
        for place in range(starts[term], starts[term + 1]):
            for word in range(word_starts[descriptions[place]], word_starts[descriptions[place] + 1]):
                if terms[word] != term and idf[terms[word]] <= idf[term]:
                    signatures[place] |= signature(terms[word])


@light_kernel
def suspects_among(signatures: Array, one: int, other: int) -> int:
    """Which of up to 64 postings may hold either of the terms with these two signatures, as a set of positions."""
    found = 0
    for at in range(len(signatures)):
        found |= ((signatures[at] & one == one) | (signatures[at] & other == other)) << at
    return found
