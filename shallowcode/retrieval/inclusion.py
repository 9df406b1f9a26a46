"""Pooling the windows' hits by code, and reranking the codes by inclusion score (equations 1 and 2)."""

from typing import NamedTuple

import numpy as np

from shallowcode.arrays import Array, kernel
from shallowcode.retrieval.batch import Content
from shallowcode.retrieval.catalogue import Descriptions
from shallowcode.retrieval.index import Index
from shallowcode.retrieval.windows import Hits, Retriever, list_queries, window_queries, word_queries


class Ranking(NamedTuple):
    """How codes are ranked. Without `by_inclusion` they keep the order of the search."""

    by_inclusion: bool
    redundancy_penalty: bool
    least_inclusion: float
    descriptions_per_code: int


class Retrieved(NamedTuple):
    """One row a description, by passage and then by its code's `rank` there."""

    passage: Array
    rank: Array
    description: Array
    inclusion: Array
    score: Array


class _Found(NamedTuple):
    """The hits of one kind of query. Passage `p` asked the rows `query[starts[p]:starts[p + 1]]`."""

    starts: Array
    query: Array
    hits: Hits


def retrieve(content: Content, index: Index, retriever: Retriever, ranking: Ranking | None = None) -> Retrieved:
    recipe = index.recipe
    ranking = ranking or Ranking(True, recipe.redundancy_penalty, recipe.least_inclusion, recipe.descriptions_per_code)
    kinds = (window_queries, word_queries, list_queries)
    limits = (recipe.hits_per_window, recipe.hits_per_word, recipe.hits_per_list)
    found = tuple(
        _Found(asked.starts, asked.query, retriever.search(asked.terms, limit))
        for asked, limit in zip((kind(content) for kind in kinds), limits, strict=True)
    )
    sizes = (len(index.stems), len(index.terminology.concepts))
    rows = _rerank(content, found, index.descriptions, index.statistics.weight, ranking, sizes)
    passage, rank, description = rows[:, :3].T.astype(np.int64, order="C")
    return Retrieved(passage, rank, description, rows[:, 3].copy(), rows[:, 4].copy())


@kernel
def cut(length: int) -> int:
    """Equation 2: how many codes a sentence of this many words keeps."""
    return max(25, min(3 * length, 50))


@kernel
def _inclusion(descriptions: Descriptions, weight: Array, description: int, worth: Array) -> float:
    """Equation 1. By term, `worth` is 1 if the sentence has it, less if it has a stand-in, and else 0."""
    total = 0.0
    for word in range(descriptions.starts[description], descriptions.starts[description + 1]):
        total += weight[word] * worth[descriptions.term[word]]
    return round(total * 1e5) / 1e5


@kernel
def _set_worth(content: Content, first: int, end: int, worth: Array) -> None:
    for word in range(first, end):
        worth[content.term[word]] = 1
        for at, term in enumerate(content.stand_in[word]):
            worth[term] = max(worth[term], content.worth[word, at])


@kernel
def _pool(found: tuple[_Found, ...], passage: int, best: Array) -> Array:
    """The descriptions that a passage's queries found; `best` takes each one's highest score."""
    room = 0
    for starts, _, hits in found:
        room += (starts[passage + 1] - starts[passage]) * hits.score.shape[1]
    pooled, size = np.empty(room, np.int64), 0
    for starts, query, hits in found:
        for row in query[starts[passage] : starts[passage + 1]]:
            for rank in range(hits.description.shape[1]):
                description = hits.description[row, rank]
                if description < 0:
                    break
                if best[description] == 0:
                    pooled[size] = description
                    size += 1
                best[description] = max(best[description], hits.score[row, rank])
    return pooled[:size]


@kernel
def _rank_codes(
    pooled: Array, inclusion: Array, code: Array, descriptions: Descriptions, weight: Array, worth: Array, penalty: bool
) -> Array:
    """Each code's rank. `pooled` is in search order, and `code` numbers the codes by their first hit.

    The penalty divides a word by `1 + log(1 + c)`, where the paper's `log(1 + c)` would divide by zero.
    `c` counts the earlier codes whose best description holds the word.
    """
    codes = code.max() + 1
    scores, leader = np.zeros(codes), np.zeros(codes, np.int64)
    for at in range(len(pooled)):
        if inclusion[at] > scores[code[at]]:
            scores[code[at]], leader[code[at]] = inclusion[at], pooled[at]
    if penalty:
        seen = np.zeros(len(worth), np.int16)
        for at, description in enumerate(leader):
            scores[at] = 0
            for word in range(descriptions.starts[description], descriptions.starts[description + 1]):
                term = descriptions.term[word]
                scores[at] += weight[word] * worth[term] / (1 + np.log1p(np.float64(seen[term])))
                seen[term] += 1
    return np.argsort(np.argsort(-scores, kind="mergesort"))


@kernel
def _rerank(
    content: Content,
    found: tuple[_Found, ...],
    descriptions: Descriptions,
    weight: Array,
    ranking: Ranking,
    sizes: tuple[int, int],
) -> Array:
    """The rows of `Retrieved`."""
    best = np.zeros(len(descriptions.concept), np.float32)
    worth = np.zeros(sizes[0] + 1)  # The last place takes the unknown term, -1.
    taken, number = np.zeros(sizes[1], np.int64), np.zeros(sizes[1], np.int64)
    rows = [0.0] * 0  # numba needs the type.
    for passage in range(len(content.starts) - 1):
        first, end = content.starts[passage], content.starts[passage + 1]
        _set_worth(content, first, end, worth)
        pooled = _pool(found, passage, best)
        inclusion = np.array([_inclusion(descriptions, weight, description, worth) for description in pooled])
        order = np.flatnonzero(inclusion >= ranking.least_inclusion)
        order = order[np.argsort(-best[pooled[order]], kind="mergesort")]

        code, codes = np.full(len(order), -1), 0
        for at, concept in enumerate(descriptions.concept[pooled[order]]):
            if taken[concept] == 0:
                number[concept] = codes
                codes += 1
            taken[concept] += 1
            if taken[concept] <= ranking.descriptions_per_code:
                code[at] = number[concept]
        order, code = order[code >= 0], code[code >= 0]

        if codes:
            rank = code
            if ranking.by_inclusion:
                kept, penalty = pooled[order], ranking.redundancy_penalty
                rank = _rank_codes(kept, inclusion[order], code, descriptions, weight, worth, penalty)[code]
            for at in np.argsort(rank, kind="mergesort"):
                if rank[at] < cut(end - first):
                    hit = pooled[order[at]]
                    rows.extend(
                        (float(passage), float(rank[at]), float(hit), inclusion[order[at]], np.float64(best[hit]))
                    )
        taken[descriptions.concept[pooled]] = 0
        best[pooled] = 0
        worth[content.term[first:end]] = 0
        worth[content.stand_in[first:end].ravel()] = 0
    return np.array(rows).reshape(-1, 5)
