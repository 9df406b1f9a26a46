"""The sliding windows of section 3.1, and the two retrievers that search them.

Each word is also searched alone. Otherwise long titles that share two words with a window, such as
"right" and "knee", crowd out the one-word description of its third.
"""

from typing import NamedTuple, Protocol

import numpy as np

from shallowcode.arrays import Array, kernel, owners
from shallowcode.retrieval import lucene
from shallowcode.retrieval.batch import Content
from shallowcode.retrieval.catalogue import Descriptions
from shallowcode.retrieval.index import Index
from shallowcode.retrieval.lucene import Postings
from shallowcode.retrieval.statistics import Statistics

WIDTH = 3


class Hits(NamedTuple):
    """(queries, limit) arrays, best first and padded with description -1."""

    description: Array
    score: Array


class Retriever(Protocol):
    def search(self, queries: Array, limit: int) -> Hits:
        """The best descriptions by BM25 for each row of distinct terms, which -1 pads."""
        ...


class ArrayRetriever:
    def __init__(self, index: Index) -> None:
        self._index = index

    def search(self, queries: Array, limit: int) -> Hits:
        hits = _no_hits(len(queries), limit)
        _search(queries, self._index.postings, self._index.descriptions, self._index.statistics, hits)
        return hits


class LuceneRetriever:
    def __init__(self, index: Index) -> None:
        self._stems = index.stems
        self._searcher = lucene.Searcher(index.lucene_folder, index.recipe)

    def search(self, queries: Array, limit: int) -> Hits:
        hits = _no_hits(len(queries), limit)
        for row, terms in enumerate(queries.tolist()):
            if stems := [self._stems[term] for term in terms if term >= 0]:
                for rank, hit in enumerate(self._searcher.window(stems, limit)):
                    hits.description[row, rank], hits.score[row, rank] = hit
        return hits


def _no_hits(queries: int, limit: int) -> Hits:
    return Hits(np.full((queries, limit), -1, np.int32), np.zeros((queries, limit), np.float32))


def _searched(content: Content) -> Array:
    """A word that no description holds is searched as its best stand-in."""
    return np.where(content.term >= 0, content.term, content.stand_in[:, 0])


def window_queries(content: Content) -> tuple[Array, Array]:
    """The distinct windows, and for each content word the window that starts at it.

    A passage's last two words start none, which is an empty query, unless it is shorter than a window.
    """
    at = np.arange(len(content.term))
    passage = owners(content.starts)
    first, end = content.starts[passage], content.starts[passage + 1]
    reach = at[:, None] + np.arange(WIDTH)
    inside = (reach < end[:, None]) & ((at + WIDTH <= end) | (at == first))[:, None]
    terms = np.sort(np.where(inside, _searched(content)[reach.clip(max=max(0, len(at) - 1))], -1), axis=1)
    terms[:, 1:][terms[:, 1:] == terms[:, :-1]] = -1
    return np.unique(np.sort(terms, axis=1), axis=0, return_inverse=True)


def word_queries(content: Content) -> tuple[Array, Array]:
    """The distinct words as queries, and each content word's."""
    terms, query = np.unique(_searched(content), return_inverse=True)
    return terms.reshape(-1, 1), query


@kernel
def _impact(statistics: Statistics, term: int, length: int) -> float:
    """Lucene's BM25 for a term that a description holds once."""
    idf = statistics.idf[term]
    return np.float64(idf - idf / (np.float32(1) + statistics.length_factor[length - 1]))  # type: ignore[no-any-return]


@kernel
def _search(queries: Array, postings: Postings, descriptions: Descriptions, statistics: Statistics, hits: Hits) -> None:
    """Walk the postings of the rarest term first. Leave a list once even all later terms could not lift a hit."""
    for row in range(len(queries)):
        terms = queries[row][queries[row] >= 0]
        terms = terms[np.argsort(-statistics.idf[terms])]
        found, scores = hits.description[row], hits.score[row]
        impacts = np.zeros(len(terms))
        for at in range(len(terms)):
            length, bound = 0, np.float32(0)
            for description in postings.descriptions[postings.starts[terms[at]] : postings.starts[terms[at] + 1]]:
                start, end = descriptions.starts[description], descriptions.starts[description + 1]
                if end - start != length:
                    length = end - start
                    for other in range(len(terms)):
                        impacts[other] = _impact(statistics, terms[other], length)
                    bound = np.float32(impacts[at:].sum())
                if bound < scores[-1] or (bound == scores[-1] and description > found[-1]):
                    break
                score = 0.0
                for word in range(start, end):
                    for other in range(len(terms)):
                        if descriptions.term[word] == terms[other]:
                            score += impacts[other] if other >= at else -np.inf  # An earlier list gave it.
                _insert(found, scores, description, np.float32(score))


@kernel
def _insert(found: Array, scores: Array, description: int, score: np.float32) -> None:
    """Keep the hits in order of score; as in Lucene, the lower number wins a tie."""
    at = len(found)
    while at > 0 and (score > scores[at - 1] or (score == scores[at - 1] and description < found[at - 1])):
        at -= 1
        if at + 1 < len(found):
            found[at + 1], scores[at + 1] = found[at], scores[at]
    if at < len(found):
        found[at], scores[at] = description, score
