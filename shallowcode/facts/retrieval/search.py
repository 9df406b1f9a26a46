"""The best descriptions by BM25 for up to three terms, exactly as Lucene ranks them, from its postings as arrays.

Descriptions are numbered shortest first and hold no term twice, so a term's postings are in order of score. The hits
that hold one term alone are therefore the heads of the lists. Only the few that hold several need a search.
"""

from typing import NamedTuple

import numpy as np

from shallowcode.facts.retrieval.catalogue import MAX_WORDS
from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array, first_bit, light_kernel

_TERMS = 3
# A list is scanned in blocks of this many postings, and may be left after any of them.
_BLOCK = 64


class Hits(NamedTuple):
    """Best first and padded with description -1: one query's, or a row for each of many."""

    description: Array
    score: Array


class Lists(NamedTuple):
    """The postings of term `t` are `starts[t]:starts[t + 1]`, and the terms of a description lie at `word_starts`.

    Beside each posting stand its description's length and signature, which tells most terms that it lacks.
    """

    starts: Array
    descriptions: Array
    signatures: Array
    lengths: Array
    word_starts: Array
    terms: Array
    idf: Array
    length_factor: Array


def lists_of(index: Index) -> Lists:
    (starts, postings), words, numbers = index.postings, index.descriptions, index.statistics
    signatures, lengths = np.zeros(len(words.concept), np.int64), np.diff(words.starts).astype(np.uint8)
    _sign(words.starts, words.term, signatures)
    beside = signatures[postings], lengths[postings]
    return Lists(starts, postings, *beside, words.starts, words.term, numbers.idf, numbers.length_factor)


def no_hits(*shape: int) -> Hits:
    return Hits(np.full(shape, -1, np.int32), np.zeros(shape, np.float32))


def search(queries: Array, lists: Lists, limit: int) -> Hits:
    """The hits of each row of distinct terms, which -1 pads."""
    hits, impacts = no_hits(len(queries), limit), np.zeros((_TERMS, MAX_WORDS + 1))
    _search(queries, lists, hits, no_hits(limit), np.empty(_TERMS, np.int64), impacts)
    return hits


@light_kernel
def _search(queries: Array, lists: Lists, hits: Hits, spare: Hits, room: Array, impacts: Array) -> None:
    """The last three are working space. `impacts[t, n]` is what the query's term `t` adds to a description of `n`."""
    for row in range(len(queries)):
        terms = room[: _rarest_first(queries[row], lists.idf, room)]
        for at in range(len(terms)):
            _fill_impacts(lists.idf[terms[at]], lists.length_factor, impacts[at])
        best, count = Hits(hits.description[row], hits.score[row]), 0
        least = _score_of_enough(terms, impacts, lists, len(best.score))
        for at in range(len(terms) - 1):
            count = _add_with_several(terms, at, impacts, lists, least, best, count)
        for at in range(len(terms)):
            count = _add_with_one(terms, at, impacts, lists, best, count, spare)


@light_kernel
def _signature(term: int) -> int:
    """Two of 64 bits, chosen by a hash. A description's signature has those of all its terms: a Bloom filter."""
    mixed = (term + 1) * 0x2545F4914F6CDD1D
    return (1 << (mixed >> 58 & 63)) | (1 << (mixed >> 52 & 63))


@light_kernel
def _sign(starts: Array, terms: Array, signatures: Array) -> None:
    for description in range(len(signatures)):
        for word in range(starts[description], starts[description + 1]):
            signatures[description] |= _signature(terms[word])


@light_kernel
def _may_hold(signature: int, one: int, other: int) -> bool:
    """Whether a description may hold either of the terms with these signatures."""
    return (signature & one == one) | (signature & other == other)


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
    start, held = lists.word_starts[np.uint32(lists.descriptions[place])], 0
    first, middle, last = terms[0], terms[len(terms) // 2], terms[len(terms) - 1]
    for word in range(np.uint64(start), np.uint64(start + lists.lengths[place])):
        term = lists.terms[word]
        held |= (term == first) | (term == middle) << len(terms) // 2 | (term == last) << len(terms) - 1
    return held


@light_kernel
def _bm25(held: int, impacts: Array, length: int) -> np.float32:
    total = 0.0
    for at in range(_TERMS):
        total += impacts[at, length] * (held >> at & 1)
    return np.float32(total)


@light_kernel
def _is_better(score: np.float32, description: int, hits: Hits, rank: int) -> bool:
    """As in Lucene, the lower number wins a tie."""
    return bool(score > hits.score[rank] or (score == hits.score[rank] and description < hits.description[rank]))


@light_kernel
def _insert(score: np.float32, description: int, best: Hits, count: int) -> int:
    """Put a hit in its place among the first `count` of `best`, and return how many there are now."""
    limit, rank = len(best.score), count
    while rank and _is_better(score, description, best, rank - 1):
        if rank < limit:
            best.description[rank], best.score[rank] = best.description[rank - 1], best.score[rank - 1]
        rank -= 1
    if rank < limit:
        best.description[rank], best.score[rank] = description, score
    return min(limit, count + 1)


@light_kernel
def _suspects(signatures: Array, one: int, other: int) -> int:
    """The set of a block's postings that may hold either of two terms."""
    found = 0
    for at in range(len(signatures)):
        found |= _may_hold(signatures[at], one, other) << at
    return found


@light_kernel
def _add_with_several(terms: Array, at: int, impacts: Array, lists: Lists, least: float, best: Hits, count: int) -> int:
    """Add the descriptions that hold term `at`, a later one and no earlier one. Return the new number of hits.

    The list is left where even all the later terms could not lift a description to `least` or among the hits.
    """
    limit, end = len(best.score), lists.starts[terms[at] + 1]
    one, other = _signature(terms[at + 1]), _signature(terms[-1])
    this_and_later = (1 << len(terms)) - (1 << at)
    for block in range(lists.starts[terms[at]], end, _BLOCK):
        highest = _bm25(this_and_later, impacts, lists.lengths[block])
        if highest < least or not _is_better(highest, lists.descriptions[block], best, limit - 1):
            break
        suspects = _suspects(lists.signatures[block : min(block + _BLOCK, end)], one, other)
        while suspects:
            place = block + first_bit(suspects)
            suspects &= suspects - 1
            length, description = lists.lengths[place], lists.descriptions[place]
            hoped = _bm25(_suspected(lists.signatures[place], terms) & this_and_later, impacts, length)
            if hoped < least or not _is_better(hoped, description, best, limit - 1):
                continue
            held = _held(place, terms, lists)
            if held != 1 << at and not held & ~this_and_later:
                count = _insert(_bm25(held, impacts, length), description, best, count)
    return count


@light_kernel
def _suspected(signature: int, terms: Array) -> int:
    """Which of the query's terms a description may hold, as a set of their positions."""
    found = 0
    for at in range(len(terms)):
        wanted = _signature(terms[at])
        found |= (signature & wanted == wanted) << at
    return found


@light_kernel
def _add_with_one(terms: Array, at: int, impacts: Array, lists: Lists, best: Hits, count: int, spare: Hits) -> int:
    """Merge in the descriptions that hold term `at` and no other. Return the new number of hits."""
    limit, start, end = len(best.score), lists.starts[terms[at]], lists.starts[terms[at] + 1]
    if start == end:
        return count
    if not _is_better(np.float32(impacts[at, lists.lengths[start]]), lists.descriptions[start], best, limit - 1):
        return count
    for rank in range(count):
        spare.description[rank], spare.score[rank] = best.description[rank], best.score[rank]
    one, other = _other_signatures(terms, at)
    rank = taken = 0
    for place in range(start, end):
        description, score = lists.descriptions[place], np.float32(impacts[at, lists.lengths[place]])
        while rank < limit and taken < count and not _is_better(score, description, spare, taken):
            best.description[rank], best.score[rank] = spare.description[taken], spare.score[taken]
            rank, taken = rank + 1, taken + 1
        if rank == limit:
            break
        if not _may_hold(lists.signatures[place], one, other) or _held(place, terms, lists) == 1 << at:
            best.description[rank], best.score[rank] = description, score
            rank += 1
    while rank < limit and taken < count:
        best.description[rank], best.score[rank] = spare.description[taken], spare.score[taken]
        rank, taken = rank + 1, taken + 1
    return rank


@light_kernel
def _other_signatures(terms: Array, at: int) -> tuple[int, int]:
    """Of the query's terms other than `at`. A missing term gets all the bits, which next to no description has."""
    size = len(terms)
    one = _signature(terms[(at + 1) % size]) if size > 1 else -1
    return one, _signature(terms[(at + 2) % size]) if size > 2 else -1
