"""Scoring alignments (equations 3 and 4), and clustering each code's into its occurrences (equation 5)."""

from typing import NamedTuple

import numpy as np

from shallowcode.facts.alignment.align import align
from shallowcode.facts.alignment.denials import contradicted
from shallowcode.facts.retrieval.batch import Batch, Content, Tokens
from shallowcode.facts.retrieval.catalogue import Descriptions
from shallowcode.facts.retrieval.inclusion import Retrieved
from shallowcode.facts.retrieval.index import Index
from shallowcode.learn.arrays import Array, bit_ends, count_bits, first_bit, kernel, last_bit

_MEMBERS = 3
_MOST_BETTER = 3
_LEAST_SHARE = 0.33
_LEAST_PROCEDURE_INCLUSION = 0.95
_STAND_IN_REACH = 2
_EXACT, _STAND_IN = range(2)
_BREAK_PENALTY = 0.4
_LIST_DISCOUNT = 0.8


class Members(NamedTuple):
    """The best few alignments of each cluster, best first. `starts` is by cluster."""

    starts: Array
    passage: Array
    description: Array
    mask: Array


class Clusters(NamedTuple):
    """One row a candidate fact, by passage. `mask` is its best alignment, from token `first` to token `last`."""

    passage: Array
    concept: Array
    description: Array
    mask: Array
    first: Array
    last: Array
    score: Array
    inclusion: Array
    search_score: Array
    rank: Array
    size: Array

    def take(self, rows: Array) -> "Clusters":
        return Clusters._make(column[rows] for column in self)


def cluster(batch: Batch, retrieved: Retrieved, index: Index) -> tuple[Clusters, Members]:
    if index.recipe.whole_procedures:
        procedure = index.is_procedure[index.descriptions.concept[retrieved.description]]
        wanted = ~procedure | (retrieved.inclusion >= _LEAST_PROCEDURE_INCLUSION)
        retrieved = Retrieved._make(column[wanted] for column in retrieved)
    table, scores = _align_all(retrieved, batch.content, batch.tokens, index.descriptions, index.statistics.idf)
    table, scores = _promising(table, scores, retrieved, batch, index)
    number, row, mask = table.T
    size = np.bincount(number)
    best = np.cumsum(size) - size
    member = np.arange(len(number)) - best[number] < _MEMBERS

    passage, description = retrieved.passage[row], retrieved.description[row]
    first, last = (batch.content.token[batch.content.starts[passage[best]] + end] for end in bit_ends(mask[best]))
    clusters = Clusters(
        passage=passage[best],
        concept=index.descriptions.concept[description[best]].astype(np.int64),
        description=description[best],
        mask=mask[best],
        first=first,
        last=last,
        score=scores[best],
        inclusion=retrieved.inclusion[row[best]],
        search_score=retrieved.score[row[best]],
        rank=retrieved.rank[row[best]],
        size=size,
    )
    starts = np.searchsorted(number[member], np.arange(len(size) + 1))
    return clusters, Members(starts, passage[member], description[member], mask[member])


def _promising(table: Array, scores: Array, retrieved: Retrieved, batch: Batch, index: Index) -> tuple[Array, Array]:
    """The alignments by cluster, less the clusters that match little, that others outdo, or that are contradicted.

    Not in the paper. The first two spare the classifiers two thirds of the clusters, and cost 2 facts in 1,000.
    """
    order = np.argsort(table[:, 0], kind="stable")
    table, scores = table[order], scores[order]
    best = np.flatnonzero(np.diff(table[:, 0], prepend=-1))
    _, row, mask = table[best].T
    description, starts = retrieved.description[row], index.descriptions.starts
    share = np.bitwise_count(mask) / (starts[description + 1] - starts[description])
    hopeful = _outdone(retrieved.passage[row], mask.copy(), scores[best]) < _MOST_BETTER
    kept = (share == 1) | (hopeful & (share * retrieved.inclusion[row] > _LEAST_SHARE))
    if index.recipe.whole_procedures:
        kept &= (share == 1) | ~index.is_procedure[index.descriptions.concept[description]]
    kept[kept] = ~contradicted(batch, index, retrieved.passage[row[kept]], description[kept], mask[kept])
    rows = kept[table[:, 0]]
    table[:, 0] = (np.cumsum(kept) - 1)[table[:, 0]]
    return table[rows], scores[rows]


@kernel
def _outdone(passage: Array, mask: Array, score: Array) -> Array:
    """For each cluster, how many of its passage hold all its words and score higher."""
    better = np.zeros(len(mask), np.int64)
    start = 0
    for one in range(len(mask)):
        if passage[one] != passage[start]:
            start = one
        for other in range(start, one):
            shared = mask[one] & mask[other]
            better[one] += shared == mask[one] and score[other] > score[one]
            better[other] += shared == mask[other] and score[one] > score[other]
    return better


@kernel
def _listed(mask: int, base: int, content: Content) -> int:
    """How many words in an alignment's gaps are other items of a list."""
    listed = gap = links = 0
    for position in range(first_bit(mask) + 1, last_bit(mask) + 1):
        links += content.linked[base + position]
        if not mask >> position & 1:
            gap += 1
            continue
        if (content.linked[base + position] or content.linked[base + position - gap]) and gap <= 2 * links:
            listed += gap
        gap = links = 0
    return listed


@kernel
def _score(mask: int, base: int, content: Content, tokens: Tokens, idf: Array) -> float:
    """Equation 3 less its inclusion score, with tightness as matched words over the words spanned.

    Each punctuation mark crossed costs a share, which keeps "long form (ABBREVIATION)" two occurrences,
    and the items of a list apart.
    """
    left, right = first_bit(mask), last_bit(mask)
    importance = 0.0
    for position in range(left, right + 1):
        if mask >> position & 1:
            term = content.term[base + position]
            importance += np.log1p(idf[term if term >= 0 else content.stand_in[base + position, 0]])
    crossed = tokens.breaks_before[content.token[base + right]] - tokens.breaks_before[content.token[base + left]]
    return (
        count_bits(mask)
        / (right - left + 1 - _LIST_DISCOUNT * _listed(mask, base, content))
        * importance
        * _BREAK_PENALTY**crossed
    )


@kernel
def _nearest(choices: int, mask: int) -> int:
    """The first of the positions that lie nearest to an alignment and within reach of it, as a set."""
    left, right = first_bit(mask), last_bit(mask)
    for reach in range(_STAND_IN_REACH + 1):
        near = choices & ((2 << min(61, right + reach)) - (1 << max(0, left - reach)))
        if near:
            return near & -near
    return 0


@kernel
def _complete(mask: int, terms: Array, positions: Array) -> int:
    """Add a stand-in for each word that the passage lacks."""
    completed = mask
    for term in terms:
        if not positions[_EXACT, term]:
            completed |= _nearest(positions[_STAND_IN, term] & ~completed, completed)
    return completed


@kernel
def _occurrences(terms: Array, positions: Array, out: Array) -> int:
    """Align again on the words left over, for as long as they give as full a match.

    The paper keeps the tightest alignments only, and so loses a looser second mention in a sentence.
    """
    occurrences = positions[_EXACT][terms]
    exact = occurrences.any()
    if not exact:
        occurrences = positions[_STAND_IN][terms]
    words = np.count_nonzero(occurrences)
    found = 0
    while words and np.count_nonzero(occurrences) == words:
        more = align(occurrences, out[found:])
        for at in range(found, found + more):
            occurrences &= ~out[at]
            if exact:
                out[at] = _complete(out[at], terms, positions)
        found += more
    return found


@kernel
def _align_all(
    retrieved: Retrieved, content: Content, tokens: Tokens, descriptions: Descriptions, idf: Array
) -> tuple[Array, Array]:
    """Rows of (cluster, row of `retrieved`, alignment), and their scores.

    A code's alignments join clusters best first, each that of the first seed it overlaps. Joining by
    any shared word, as the paper does, would chain neighbouring mentions into one.
    """
    positions = np.zeros((2, len(idf) + 1), np.int64)  # The last place takes the unknown term, -1.
    out = np.zeros(64, np.int64)
    table, scores = [0] * 0, [0.0] * 0  # numba needs the types.
    row, clusters = 0, 0
    while row < len(retrieved.passage):
        passage = retrieved.passage[row]
        base, end = content.starts[passage], content.starts[passage + 1]
        for position in range(end - base):
            positions[_EXACT, content.term[base + position]] |= 1 << position
            for term in content.stand_in[base + position]:
                positions[_STAND_IN, term] |= 1 << position
        while row < len(retrieved.passage) and retrieved.passage[row] == passage:
            rank = retrieved.rank[row]
            aligned = []
            while row < len(retrieved.passage) and retrieved.passage[row] == passage and retrieved.rank[row] == rank:
                description = retrieved.description[row]
                terms = descriptions.term[descriptions.starts[description] : descriptions.starts[description + 1]]
                for mask in out[: _occurrences(terms, positions, out)]:
                    share = count_bits(mask) / len(terms)
                    score = retrieved.inclusion[row] * share * _score(mask, base, content, tokens, idf)
                    aligned.append((-score, row, mask))
                row += 1
            aligned.sort()
            seeds = 0
            for negated, source, mask in aligned:
                seed = 0
                while seed < seeds and not out[seed] & mask:
                    seed += 1
                if seed == seeds:
                    out[seed] = mask
                    seeds += 1
                table.extend((clusters + seed, source, mask))
                scores.append(-negated)
            clusters += seeds
        positions[_EXACT][content.term[base:end]] = 0
        positions[_STAND_IN][content.stand_in[base:end].ravel()] = 0
    return np.array(table).reshape(-1, 3), np.array(scores)
