"""Scoring alignments (equations 3 and 4), and clustering each code's into its occurrences (equation 5)."""

from typing import NamedTuple

import numpy as np

from shallowcode.alignment.align import align
from shallowcode.arrays import Array, count_bits, first_bit, kernel, last_bit
from shallowcode.retrieval.batch import Batch, Content, Tokens
from shallowcode.retrieval.catalogue import Descriptions
from shallowcode.retrieval.inclusion import Retrieved
from shallowcode.retrieval.index import Index

_MEMBERS = 3
_BREAK_PENALTY = 0.7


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
    table, scores = _align_all(retrieved, batch.content, batch.tokens, index.descriptions, index.statistics.idf)
    number, row, mask = table.T
    order = np.argsort(number, kind="stable")
    number, row, mask, scores = number[order], row[order], mask[order], scores[order]
    size = np.bincount(number)
    best = np.cumsum(size) - size
    member = np.arange(len(number)) - best[number] < _MEMBERS

    passage, description = retrieved.passage[row], retrieved.description[row]
    first, last = _ends(batch.content, passage[best], mask[best])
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


@kernel
def _ends(content: Content, passages: Array, masks: Array) -> tuple[Array, Array]:
    first, last = np.empty_like(masks), np.empty_like(masks)
    for at in range(len(masks)):
        base = content.starts[passages[at]]
        first[at], last[at] = content.token[base + first_bit(masks[at])], content.token[base + last_bit(masks[at])]
    return first, last


@kernel
def _score(mask: int, base: int, content: Content, tokens: Tokens, idf: Array) -> float:
    """Equation 3 less its inclusion score, with tightness as matched words over the words spanned.

    Each punctuation mark crossed costs a share, which keeps "long form (ABBREVIATION)" two occurrences.
    """
    left, right = first_bit(mask), last_bit(mask)
    importance = 0.0
    for position in range(left, right + 1):
        if mask >> position & 1:
            importance += np.log1p(idf[content.term[base + position]])
    crossed = tokens.breaks_before[content.token[base + right]] - tokens.breaks_before[content.token[base + left]]
    return count_bits(mask) / (right - left + 1) * importance * _BREAK_PENALTY**crossed  # type: ignore[no-any-return]


@kernel
def _occurrences(terms: Array, positions: Array, out: Array) -> int:
    """Align again on the words left over, for as long as they give as full a match.

    The paper keeps the tightest alignments only, and so loses a looser second mention in a sentence.
    """
    occurrences = positions[terms]
    words = np.count_nonzero(occurrences)
    found = 0
    while words and np.count_nonzero(occurrences) == words:
        more = align(occurrences, out[found:])
        for mask in out[found : found + more]:
            occurrences &= ~mask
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
    positions = np.zeros(len(idf) + 1, np.int64)  # The last place takes the unknown term, -1.
    out = np.zeros(64, np.int64)
    table, scores = [], []
    row, clusters = 0, 0
    while row < len(retrieved.passage):
        passage = retrieved.passage[row]
        base, end = content.starts[passage], content.starts[passage + 1]
        for position in range(end - base):
            positions[content.term[base + position]] |= 1 << position
        while row < len(retrieved.passage) and retrieved.passage[row] == passage:
            rank = retrieved.rank[row]
            aligned = []
            while row < len(retrieved.passage) and retrieved.passage[row] == passage and retrieved.rank[row] == rank:
                description = retrieved.description[row]
                terms = descriptions.term[descriptions.starts[description] : descriptions.starts[description + 1]]
                for mask in out[: _occurrences(terms, positions, out)]:
                    aligned.append((-retrieved.inclusion[row] * _score(mask, base, content, tokens, idf), row, mask))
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
                table.append((clusters + seed, source, mask))
                scores.append(-negated)
            clusters += seeds
        positions[content.term[base:end]] = 0
    return np.array(table).reshape(-1, 3), np.array(scores)
