"""The best descriptions by BM25 for up to three terms, exactly as Lucene ranks them, from its postings as arrays.

Most hits hold one of the terms alone, and those come from each list in order of score. So only the few that hold
several are searched for, by a signature of its terms that stands beside each posting.
"""

from typing import NamedTuple

import numpy as np

from shallowcode.facts.retrieval.catalogue import MAX_WORDS
from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array, kernel

_TERMS = 3


class Hits(NamedTuple):
    """(queries, limit) arrays, best first and padded with description -1."""

    description: Array
    score: Array


class Lists(NamedTuple):
    """The postings with their `signatures`. Descriptions from `longer[n]` on have more than `n` words."""

    starts: Array
    descriptions: Array
    signatures: Array
    word_starts: Array
    terms: Array
    longer: Array
    idf: Array
    length_factor: Array


def lists_of(index: Index) -> Lists:
    (starts, postings), words, numbers = index.postings, index.descriptions, index.statistics
    signatures = _signatures(words.starts, words.term)[postings]
    longer = np.searchsorted(np.diff(words.starts), np.arange(MAX_WORDS + 1), side="right")
    return Lists(starts, postings, signatures, words.starts, words.term, longer, numbers.idf, numbers.length_factor)


@kernel
def _signature(term: int) -> int:
    """Two of 64 bits."""
    mixed = (term + 1) * 0x2545F4914F6CDD1D
    return (1 << (mixed >> 58 & 63)) | (1 << (mixed >> 52 & 63))


@kernel
def _signatures(starts: Array, terms: Array) -> Array:
    found = np.zeros(len(starts) - 1, np.int64)
    for description in range(len(found)):
        for word in range(starts[description], starts[description + 1]):
            found[description] |= _signature(terms[word])
    return found


@kernel
def _impact(idf: float, length_factor: float) -> float:
    """Lucene's BM25 for a term that a description holds once."""
    return np.float64(idf - idf / (np.float32(1) + length_factor))


@kernel
def search(queries: Array, lists: Lists, hits: Hits) -> None:
    limit = hits.score.shape[1]
    several = Hits(np.empty((1, limit), np.int32), np.empty((1, limit), np.float32))
    terms, scratch = np.empty(_TERMS, np.int64), np.empty((_TERMS, 3), np.int64)
    impacts, met = np.zeros(_TERMS), np.full(len(lists.word_starts), -1, np.int32)
    for row in range(len(queries)):
        size = 0
        for column in range(queries.shape[1]):  # The rarest first.
            term = queries[row, column]
            if term >= 0:
                at = size
                while at and lists.idf[terms[at - 1]] < lists.idf[term]:
                    terms[at] = terms[at - 1]
                    at -= 1
                terms[at], size = term, size + 1
        found = _with_several(terms, size, lists, several, impacts)
        for at in range(found):
            met[several.description[0, at]] = row
        _merge(terms, size, lists, several, found, met, hits, row, scratch, impacts)


@kernel
def _with_several(terms: Array, size: int, lists: Lists, best: Hits, impacts: Array) -> int:
    """Put in `best` those that hold two terms or more and may be hits; return how many.

    A list is left once even all later terms could not lift a description to `least`, which enough others reach.
    """
    starts, postings, signatures, word_starts, words, longer, idf, factor = lists
    found, scores = best
    limit, count, least = scores.shape[1], 0, np.float32(0)
    for at in range(size if size > 1 else 0):
        last = starts[terms[at]] + limit - 1
        if last < starts[terms[at] + 1]:
            length = word_starts[postings[last] + 1] - word_starts[postings[last]]
            least = max(least, np.float32(_impact(idf[terms[at]], factor[length - 1])))
    for at in range(size - 1):
        one, other = _signature(terms[at + 1]), _signature(terms[size - 1])
        length, bound = 0, 0.0
        for place in range(np.uint64(starts[terms[at]]), np.uint64(starts[terms[at] + 1])):
            if (signatures[place] & one != one) & (signatures[place] & other != other) & (place & 127 != 0):
                continue  # Now and then one passes, to test the bound.
            description = postings[place]
            if description >= longer[length]:
                length, bound = word_starts[description + 1] - word_starts[description], 0.0
                for later in range(at, size):
                    impacts[later] = _impact(idf[terms[later]], factor[length - 1])
                    bound += impacts[later]
            if np.float32(bound) < least:
                break
            total, held = 0.0, 0
            for word in range(word_starts[description], word_starts[description + 1]):
                for term in range(size):
                    if words[word] == terms[term]:
                        total += impacts[term] if term >= at else -np.inf  # An earlier list gave it.
                        held += 1
            score = np.float32(total)
            if held < 2 or score < least:
                continue
            rank = count
            while rank and _is_better(score, description, scores[0, rank - 1], found[0, rank - 1]):
                if rank < limit:
                    found[0, rank], scores[0, rank] = found[0, rank - 1], scores[0, rank - 1]
                rank -= 1
            if rank < limit:
                found[0, rank], scores[0, rank], count = description, score, min(limit, count + 1)
            if count == limit:
                least = max(least, scores[0, limit - 1])
    return count


@kernel
def _is_better(score: float | np.float32, description: int, other_score: float | np.float32, other: int) -> bool:
    """As in Lucene, the lower number wins a tie."""
    return bool(score > other_score or (score == other_score and description < other))


@kernel
def _merge(
    terms: Array,
    size: int,
    lists: Lists,
    several: Hits,
    found: int,
    met: Array,
    hits: Hits,
    row: int,
    heads: Array,
    impacts: Array,
) -> None:
    """Fill a row of `hits` from `several` and from the heads of the lists. `heads` is scratch: place, end, length."""
    starts, postings, _, word_starts, _, longer, idf, factor = lists
    for at in range(size):
        heads[at, 0], heads[at, 1], heads[at, 2] = starts[terms[at]], starts[terms[at] + 1], 0
    rank = taken = 0
    while rank < hits.score.shape[1]:
        source, description, score = -1, -1, np.float32(0)
        if taken < found:
            description, score = several.description[0, taken], several.score[0, taken]
        for at in range(size):
            if heads[at, 0] < heads[at, 1]:
                own = postings[heads[at, 0]]
                if own >= longer[heads[at, 2]]:
                    heads[at, 2] = word_starts[own + 1] - word_starts[own]
                    impacts[at] = _impact(idf[terms[at]], factor[heads[at, 2] - 1])
                if description < 0 or _is_better(np.float32(impacts[at]), own, score, description):
                    source, description, score = at, own, np.float32(impacts[at])
        if description < 0:
            return
        if source < 0:
            taken += 1
        else:
            heads[source, 0] += 1
        if source < 0 or met[description] != row:
            hits.description[row, rank], hits.score[row, rank] = description, score
            rank += 1
