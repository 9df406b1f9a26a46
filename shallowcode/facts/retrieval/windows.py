"""The sliding windows of section 3.1, and the two retrievers that search them.

Each word is also searched alone. Otherwise long titles that share two words with a window, such as
"right" and "knee", crowd out the one-word description of its third. And each item of a list is
searched with the words before and after the list, which no window holds together with it.
"""

from typing import NamedTuple, Protocol

import numpy as np

from shallowcode.facts.retrieval import lucene
from shallowcode.facts.retrieval.batch import Content
from shallowcode.facts.retrieval.hits import Hits, no_hits
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.search import lists_of, search
from shallowcode.learn.arrays import Array, mix, owners

WIDTH = 3
_ITEM_WORDS = 3


class Retriever(Protocol):
    def search(self, queries: Array, limit: int) -> Hits:
        """The best descriptions by BM25 for each row of distinct terms, which -1 pads."""
        ...


class ArrayRetriever:
    def __init__(self, index: Index) -> None:
        self._lists = lists_of(index)

    def search(self, queries: Array, limit: int) -> Hits:
        return search(queries, self._lists, limit)


class LuceneRetriever:
    def __init__(self, index: Index) -> None:
        self._stems = index.stems
        self._searcher = lucene.Searcher(index.lucene_folder, index.recipe)

    def search(self, queries: Array, limit: int) -> Hits:
        hits = no_hits(len(queries), limit)
        for row, terms in enumerate(queries.tolist()):
            if stems := [self._stems[term] for term in terms if term >= 0]:
                for rank, hit in enumerate(self._searcher.window(stems, limit)):
                    hits.description[row, rank], hits.score[row, rank] = hit
        return hits


def _searched(content: Content) -> Array:
    """A word that no description holds is searched as its best stand-in."""
    return np.where(content.term >= 0, content.term, content.stand_in[:, 0])


class Queries(NamedTuple):
    """Distinct rows of terms. The words of passage `p` ask those in `query[starts[p]:starts[p + 1]]`."""

    terms: Array
    starts: Array
    query: Array


def _sorted_terms(terms: Array) -> Array:
    """Each row in rising order, with -1 for a repeated term."""
    for later in range(1, terms.shape[1]):
        for earlier in range(later):
            terms[terms[:, later] == terms[:, earlier], later] = -1
    return np.sort(terms, axis=1)


def _queries(content: Content, words: Array) -> Queries:
    """`words` has a row of content words for each query, by passage. Those outside the first's passage are left out."""
    passage = owners(content.starts)[words[:, 0]]
    inside = (content.starts[passage, None] <= words) & (words < content.starts[passage + 1, None])
    terms = _sorted_terms(np.where(inside, _searched(content)[words * inside], -1))
    _, query = np.unique(mix(*terms.T), return_inverse=True)
    first = np.empty(query.max(initial=-1) + 1, np.int64)
    first[query] = np.arange(len(query))
    return Queries(terms[first], np.searchsorted(passage, np.arange(len(content.starts))), query)


def window_queries(content: Content) -> Queries:
    """A passage's last two words start no window, unless it is shorter than one."""
    at, passage = np.arange(len(content.term)), owners(content.starts)
    opens = (at + WIDTH <= content.starts[passage + 1]) | (at == content.starts[passage])
    return _queries(content, at[opens, None] + np.arange(WIDTH))


def word_queries(content: Content) -> Queries:
    return _queries(content, np.arange(len(content.term))[:, None])


def list_queries(content: Content) -> Queries:
    """Each item of a list with the words that it may share: "pain left (knee and) hip", "flat (and wide) bridge"."""
    passage = owners(content.starts)
    item = np.flatnonzero(content.linked & (np.arange(len(passage)) > content.starts[passage]))
    opens = (np.diff(item, prepend=-_ITEM_WORDS - 1) > _ITEM_WORDS) | (np.diff(passage[item], prepend=-1) > 0)
    group = np.cumsum(opens) - 1
    first, last = np.flatnonzero(opens)[group], np.flatnonzero(np.roll(opens, -1))[group]
    second = np.minimum(first + 1, np.arange(len(item)))
    rows = [np.stack([item, item[shared] - 3, item[shared] - 2], axis=1) for shared in (first, second)]
    rows.append(np.stack([item - 1, item[last] + 1, item[last] + 2], axis=1))
    words = np.concatenate([np.stack(rows, axis=1).reshape(-1, WIDTH), _with_label(content, passage)])
    return _queries(content, words[np.argsort(passage[words[:, 0]], kind="stable")])


def _with_label(content: Content, passage: Array) -> Array:
    """A label of one word heads a list of findings, so each later word is searched with it: "ears (small,) cupped"."""
    label = content.starts[passage]
    word = np.flatnonzero((content.label_words[passage] == 1) & (np.arange(len(passage)) - label >= WIDTH))
    return np.stack([word, label[word], label[word]], axis=1)
