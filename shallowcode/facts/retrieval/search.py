"""The best descriptions by BM25 for up to three terms, exactly as Lucene ranks them, from its postings as arrays.

Descriptions are numbered shortest first and hold no term twice, so a term's postings are in order of score. A query
takes two steps, and each leaves a list as soon as the rest of it cannot be among the hits:

1. Find the best descriptions that hold several of its terms. The signatures spare reading most of the others.
2. Merge those with the heads of the lists, which hold one term alone.

A set of a query's terms is an integer: bit `t` stands for its term `t`, with the rarest first.
"""

from typing import NamedTuple

import numpy as np

from shallowcode.facts.retrieval.catalogue import MAX_WORDS
from shallowcode.facts.retrieval.hits import Hits, beats, copy_hit, insert, no_hits
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.signatures import signature, signatures_of, suspects_among
from shallowcode.learn.arrays import Array, first_bit
from shallowcode.learn.kernels import light_kernel

_TERMS = 3
# A list is scanned in blocks of this many postings, and may be left after any of them.
_BLOCK = 64


class Lists(NamedTuple):
    """The postings of term `t` are `starts[t]:starts[t + 1]`, and the terms of a description lie at `word_starts`.

    Beside each posting stand its signature and its description's length.
    """

    starts: Array
    descriptions: Array
    signatures: Array
    lengths: Array
    word_starts: Array
    terms: Array
    idf: Array
    length_factor: Array


class _Space(NamedTuple):
    """Working space for one query. `impacts[t, n]` is what its term `t` adds to a description of `n` words.

    `several` are the hits of the first step, which `is_taken` marks by description. `heads` are places in the lists.
    """

    terms: Array
    impacts: Array
    several: Hits
    is_taken: Array
    heads: Array


def lists_of(index: Index) -> Lists:
    (starts, postings), words, numbers = index.postings, index.descriptions, index.statistics

    def beside() -> tuple[Array, Array]:
        lengths = np.diff(words.starts).astype(np.uint8)[postings]
        return signatures_of(index.postings, words.starts, words.term, numbers.idf), lengths

    signatures, lengths = index.kept("signatures", beside)
    return Lists(starts, postings, signatures, lengths, words.starts, words.term, numbers.idf, numbers.length_factor)


def search(queries: Array, lists: Lists, limit: int) -> Hits:
    """The hits of each row of distinct terms, which -1 pads."""
    hits, (terms, heads) = no_hits(len(queries), limit), np.empty((2, _TERMS), np.int64)
    is_taken = np.zeros(len(lists.word_starts), np.bool_)
    _search(queries, lists, hits, _Space(terms, np.zeros((_TERMS, MAX_WORDS + 1)), no_hits(limit), is_taken, heads))
    return hits


@light_kernel
def _search(queries: Array, lists: Lists, hits: Hits, space: _Space) -> None:
    impacts, several = space.impacts, space.several
    for row in range(len(queries)):
        terms = space.terms[: _rarest_first(queries[row], lists.idf, space.terms)]
        for at in range(len(terms)):
            _fill_impacts(lists.idf[terms[at]], lists.length_factor, impacts[at])
        least, count = _score_of_enough(terms, impacts, lists, len(several.score)), 0
        for at in range(len(terms) - 1):
            count = _add_with_several(terms, at, impacts, lists, least, several, count)
        for rank in range(count):
            space.is_taken[several.description[rank]] = True
        _merge(terms, lists, space, count, Hits(hits.description[row], hits.score[row]))
        for rank in range(count):
            space.is_taken[several.description[rank]], several.score[rank] = False, 0


@light_kernel
def _rarest_first(query: Array, idf: Array, terms: Array) -> int:
    """Write the query's terms to `terms`, and return their number."""
    size = 0
    for term in query:
        if term >= 0:
            at = size
            while at and idf[terms[at - 1]] < idf[term]:
                terms[at] = terms[at - 1]
                at -= 1
            terms[at], size = term, size + 1
    return size


@light_kernel
def _fill_impacts(idf: float, length_factor: Array, impacts: Array) -> None:
    """Lucene's BM25 for a term that a description holds once, by its length, in Lucene's single precision."""
    for at in range(len(length_factor)):
        impacts[at + 1] = idf - idf / (np.float32(1) + length_factor[at])


@light_kernel
def _score_of_enough(terms: Array, impacts: Array, lists: Lists, limit: int) -> float:
    """A score that `limit` descriptions reach by one term alone, or 0."""
    least = 0.0
    for at in range(len(terms)):
        last = lists.starts[terms[at]] + limit - 1
        if last < lists.starts[terms[at] + 1]:
            least = max(least, impacts[at, lists.lengths[last]])
    return least


@light_kernel
def _held(place: int, terms: Array, lists: Lists) -> int:
    """Which of the query's terms a posting's description holds, as a set of their positions."""
    # Unsigned positions spare numba its check for negative ones. With fewer terms than three, some of these coincide.
    start, held = lists.word_starts[np.uint32(lists.descriptions[place])], 0
    middle, last = len(terms) // 2, len(terms) - 1
    for word in range(np.uint64(start), np.uint64(start + lists.lengths[place])):
        term = lists.terms[word]
        held |= (term == terms[0]) | (term == terms[middle]) << middle | (term == terms[last]) << last
    return held


@light_kernel
def _bm25(held: int, impacts: Array, length: int) -> np.float32:
    """Of a description of this length that holds a set of the query's terms."""
    total = 0.0
    for at in range(_TERMS):
        total += impacts[at, length] * (held >> at & 1)
    return np.float32(total)


@light_kernel
def _add_with_several(terms: Array, at: int, impacts: Array, lists: Lists, least: float, best: Hits, count: int) -> int:
    """Add the descriptions that hold term `at`, a later one and no earlier one. Return the new number of hits.

    The list is left where even all the later terms could not lift a description to `least` or among the hits.
    """
    limit, end = len(best.score), lists.starts[terms[at] + 1]
    one, other = signature(terms[at + 1]), signature(terms[-1])
    this_and_later = (1 << len(terms)) - (1 << at)
    for block in range(lists.starts[terms[at]], end, _BLOCK):
        highest = _bm25(this_and_later, impacts, lists.lengths[block])
        if highest < least or not beats(highest, lists.descriptions[block], best, limit - 1):
            break
        suspects = suspects_among(lists.signatures[block : min(block + _BLOCK, end)], one, other)
        while suspects:
            place = block + first_bit(suspects)
            suspects &= suspects - 1
            length, description = lists.lengths[place], lists.descriptions[place]
            has_next, has_last = lists.signatures[place] & one == one, lists.signatures[place] & other == other
            hoped = _bm25(1 << at | has_next << (at + 1) | has_last << (len(terms) - 1), impacts, length)
            if hoped < least or not beats(hoped, description, best, limit - 1):
                continue
            held = _held(place, terms, lists)
            has_later, has_earlier = held >> (at + 1) != 0, held & ~this_and_later != 0
            if has_later and not has_earlier:
                count = insert(_bm25(held, impacts, length), description, best, count)
    return count


@light_kernel
def _merge(terms: Array, lists: Lists, space: _Space, count: int, best: Hits) -> None:
    """Fill `best` from the `count` hits with several terms, and from the lists.

    A description with several terms that is not among those scores less by one of them, and so is never reached.
    """
    heads, several, limit = space.heads, space.several, len(best.score)
    for at in range(len(terms)):
        heads[at] = lists.starts[terms[at]]
    rank = used = 0
    while rank < limit:
        leader, score, is_tied = _best_head(terms, lists, space)
        description = lists.descriptions[heads[leader]] if leader >= 0 else -1
        while rank < limit and used < count and not beats(score, description, several, used):
            copy_hit(several, used, best, rank)
            rank, used = rank + 1, used + 1
        if leader < 0:
            break
        # The postings of one length score alike, and so follow each other unless another list ties with them.
        place, length = heads[leader], lists.lengths[heads[leader]]
        is_tied |= used < count and several.score[used] == score
        end = place + 1 if is_tied else lists.starts[terms[leader] + 1]
        while rank < limit and place < end and lists.lengths[np.uint64(place)] == length:
            description = lists.descriptions[np.uint64(place)]
            if not space.is_taken[np.uint32(description)]:
                best.description[np.uint64(rank)], best.score[np.uint64(rank)] = description, score
                rank += 1
            place += 1
        heads[leader] = place


@light_kernel
def _best_head(terms: Array, lists: Lists, space: _Space) -> tuple[int, np.float32, bool]:
    """The term whose next posting comes first or else -1, that one's score, and whether another's is the same."""
    heads, leader, best, is_tied = space.heads, -1, np.float32(0), False
    for at in range(len(terms)):
        if heads[at] < lists.starts[terms[at] + 1]:
            score = np.float32(space.impacts[at, lists.lengths[heads[at]]])
            if leader < 0 or score > best:
                leader, best, is_tied = at, score, False
            elif score == best:
                is_tied = True
                leader = at if lists.descriptions[heads[at]] < lists.descriptions[heads[leader]] else leader
    return leader, best, is_tied
