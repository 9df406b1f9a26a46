"""Pooling the windows' hits by code, and reranking the codes by inclusion score (equations 1 and 2)."""

from typing import NamedTuple

import numpy as np

from shallowcode.facts.retrieval.batch import Content
from shallowcode.facts.retrieval.catalogue import Descriptions
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.search import Hits
from shallowcode.facts.retrieval.windows import Retriever, list_queries, window_queries, word_queries
from shallowcode.learn.arrays import Array, kernel

_ROUNDING = 1e-5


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


class _Pool(NamedTuple):
    """By description, `met` holds the last passage that found it and its place in the other three, or -1."""

    met: Array
    description: Array
    inclusion: Array
    score: Array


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
def _set_worth(content: Content, first: int, end: int, worth: Array) -> None:
    """By term, `worth` is 1 if the sentence has it, less if it has a stand-in, and else 0."""
    terms, stand_ins, shares = content.term, content.stand_in, content.worth
    for word in range(first, end):
        worth[terms[word]] = 1
        for at in range(stand_ins.shape[1]):
            worth[stand_ins[word, at]] = max(worth[stand_ins[word, at]], shares[word, at])


@kernel
def _pool(
    found: tuple[_Found, ...],
    passage: int,
    descriptions: Descriptions,
    weight: Array,
    worth: Array,
    least: float,
    pool: _Pool,
) -> int:
    """Pool the hits of a passage's queries whose inclusion score (equation 1) is at least `least`; return how many."""
    met, pooled, inclusion, best = pool
    word_starts, terms = descriptions.starts, descriptions.term
    size = 0
    for starts, query, (hits, scores) in found:
        for asked in range(starts[passage], starts[passage + 1]):
            row = query[asked]
            for rank in range(hits.shape[1]):
                if hits[row, rank] < 0:
                    break
                description = np.uint32(hits[row, rank])
                if met[description, 0] != passage:
                    total = 0.0
                    for word in range(np.uint64(word_starts[description]), np.uint64(word_starts[description + 1])):
                        total += weight[word] * worth[np.uint32(terms[word])]
                    met[description, 0], met[description, 1] = passage, -1
                    if total > least - _ROUNDING and round(total * 1e5) / 1e5 >= least:
                        pooled[size], inclusion[size], best[size] = description, round(total * 1e5) / 1e5, 0
                        met[description, 1], size = size, size + 1
                place = met[description, 1]
                if place >= 0:
                    best[place] = max(best[place], scores[row, rank])
    return size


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
    size = len(descriptions.concept)
    pool = _Pool(np.full((size, 2), -1, np.int32), np.empty(size, np.int64), np.empty(size), np.empty(size, np.float32))
    _, pooled, inclusion, best = pool
    worth = np.zeros(sizes[0] + 1)  # The last place takes the unknown term, -1.
    taken, number = np.zeros(sizes[1], np.int64), np.zeros(sizes[1], np.int64)
    rows = [0.0] * 0  # numba needs the type.
    for passage in range(len(content.starts) - 1):
        first, end = content.starts[passage], content.starts[passage + 1]
        _set_worth(content, first, end, worth)
        size = _pool(found, passage, descriptions, weight, worth, ranking.least_inclusion, pool)
        order = np.argsort(-best[:size], kind="mergesort")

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
                    hit = order[at]
                    rows.extend(
                        (float(passage), float(rank[at]), float(pooled[hit]), inclusion[hit], np.float64(best[hit]))
                    )
        taken[descriptions.concept[pooled[:size]]] = 0
        worth[content.term[first:end]] = 0
        worth[content.stand_in[first:end].ravel()] = 0
    return np.array(rows).reshape(-1, 5)
