"""Pooling the windows' hits by code, and reranking the codes by inclusion score (equations 1 and 2)."""

from typing import NamedTuple

import numpy as np

from shallowcode.facts.retrieval.batch import Content
from shallowcode.facts.retrieval.catalogue import Descriptions
from shallowcode.facts.retrieval.hits import Hits
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.windows import Retriever, list_queries, window_queries, word_queries
from shallowcode.learn.arrays import Array
from shallowcode.learn.kernels import kernel, light_kernel

# Inclusion scores are rounded, so that the order of adding decides no tie.
_PRECISION = 1e5
_MOST_CODES = 50
_PART_ROWS = 30_000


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
    """One passage's hits. `code` numbers their codes in the order of the search, and is -1 for a hit too many."""

    description: Array
    score: Array
    inclusion: Array
    code: Array


class _Codes(NamedTuple):
    """One passage's codes: how many descriptions each keeps, the best of them, its score, and its next output row."""

    size: Array
    leader: Array
    score: Array
    row: Array


class _Marks(NamedTuple):
    """Working space, which is all zeros between passages. The last place by term is for the unknown one, -1.

    `place` is by description and `number` by concept, and both count from 1. `worth` and `uses` are by term.
    """

    place: Array
    number: Array
    worth: Array
    uses: Array


def retrieve(content: Content, index: Index, retriever: Retriever, ranking: Ranking | None = None) -> Retrieved:
    recipe = index.recipe
    ranking = ranking or Ranking(True, recipe.redundancy_penalty, recipe.least_inclusion, recipe.descriptions_per_code)
    kinds = (window_queries, word_queries, list_queries)
    limits = (recipe.hits_per_window, recipe.hits_per_word, recipe.hits_per_list)
    found = tuple(
        _Found(asked.starts, asked.query, retriever.search(asked.terms, limit))
        for asked, limit in zip((kind(content) for kind in kinds), limits, strict=True)
    )
    most = 1 + (np.array(limits) @ np.diff([kind.starts for kind in found])).max(initial=0)
    pool = _Pool(np.zeros(most, np.int64), np.zeros(most), np.zeros(most), np.zeros(most, np.int64))
    codes = _Codes(np.zeros(most, np.int64), np.zeros(most, np.int64), np.zeros(most), np.zeros(most, np.int64))
    terms = len(index.stems) + 1
    marks = _Marks(
        place=np.zeros(len(index.descriptions.concept), np.int32),
        number=np.zeros(len(index.is_procedure), np.int32),
        worth=np.zeros(terms),
        uses=np.zeros(terms, np.int32),
    )
    # Each passage needs room for its most rows, though few come near that. So the rows are made in parts.
    room = max(_PART_ROWS, _MOST_CODES * ranking.descriptions_per_code)
    parts: list[list[Array]] = []
    passage = 0
    while not parts or passage < len(content.starts) - 1:
        part = Retrieved._make(np.empty(room, kind) for kind in (np.int64, np.int64, np.int64, float, float))
        words = index.descriptions, index.statistics.weight
        passage, rows = _rerank(content, passage, found, *words, ranking, pool, codes, marks, part)
        parts.append([column[:rows] for column in part])
    return Retrieved._make(map(np.concatenate, zip(*parts, strict=True)))


@light_kernel
def cut(length: int) -> int:
    """Equation 2: how many codes a sentence of this many words keeps."""
    return max(25, min(3 * length, _MOST_CODES))


@kernel
def _rerank(
    content: Content,
    passage: int,
    found: tuple[_Found, ...],
    descriptions: Descriptions,
    weight: Array,
    ranking: Ranking,
    pool: _Pool,
    codes: _Codes,
    marks: _Marks,
    out: Retrieved,
) -> tuple[int, int]:
    """Fill `out` from this passage on. Return the first passage that is left, and the number of rows."""
    rows = 0
    while passage < len(content.starts) - 1 and rows + _MOST_CODES * ranking.descriptions_per_code <= len(out.rank):
        first, end = content.starts[passage], content.starts[passage + 1]
        _set_worth(content, first, end, marks.worth)
        size = 0
        for kind in found:
            size = _pool_hits(kind, passage, marks.place, pool, size)
        size = _keep_included(descriptions, weight, ranking.least_inclusion, marks, pool, size)
        order = _best_first(pool.score[:size])
        count = _number_codes(order, descriptions.concept, ranking.descriptions_per_code, marks.number, pool, codes)
        if not ranking.by_inclusion:
            codes.score[:count] = 0
        elif ranking.redundancy_penalty:
            _penalise(descriptions, weight, marks, codes, count)
        ranked = _best_first(codes.score[:count])[: cut(end - first)]
        rows = _write_rows(passage, order, ranked, pool, codes, out, rows)
        _clear_worth(content, first, end, marks.worth)
        passage += 1
    return passage, rows


@kernel
def _best_first(scores: Array) -> Array:
    """The positions in falling order of score, and in rising order where scores tie.

    Each is placed by counting those before it. That takes no branch, so for a passage's few hits it beats a sort.
    """
    order = np.empty(len(scores), np.int64)
    for at in range(len(scores)):
        score, before = scores[at], 0
        for other in range(len(scores)):
            before += (scores[other] > score) | ((scores[other] == score) & (other < at))
        order[before] = at
    return order


@light_kernel
def _set_worth(content: Content, first: int, end: int, worth: Array) -> None:
    """By term, `worth` is 1 if the sentence has it, less if it has a stand-in, and else 0."""
    terms, stand_ins, shares = content.term, content.stand_in, content.worth
    for word in range(first, end):
        worth[terms[word]] = 1
        for at in range(stand_ins.shape[1]):
            worth[stand_ins[word, at]] = max(worth[stand_ins[word, at]], shares[word, at])


@light_kernel
def _clear_worth(content: Content, first: int, end: int, worth: Array) -> None:
    for word in range(first, end):
        worth[content.term[word]] = 0
        for term in content.stand_in[word]:
            worth[term] = 0


@light_kernel
def _pool_hits(found: _Found, passage: int, places: Array, pool: _Pool, size: int) -> int:
    """Add a passage's hits to the `size` in the pool, each once and with its best score. Return the new size."""
    for asked in range(found.starts[passage], found.starts[passage + 1]):
        hits, scores = found.hits.description[found.query[asked]], found.hits.score[found.query[asked]]
        for rank in range(len(hits)):
            if hits[rank] < 0:
                break
            description = np.uint32(hits[rank])
            is_new = places[description] == 0
            size += is_new
            places[description] += size * is_new
            place = np.uint32(places[description] - 1)
            pool.description[place], pool.score[place] = description, max(pool.score[place] * ~is_new, scores[rank])
    return size


@light_kernel
def _keep_included(
    descriptions: Descriptions, weight: Array, least: float, marks: _Marks, pool: _Pool, size: int
) -> int:
    """Keep the hits whose inclusion score (equation 1) is at least `least`, and return how many they are."""
    kept = 0
    for at in range(size):
        description, total = np.uint32(pool.description[at]), 0.0
        marks.place[description] = 0
        for word in range(np.uint64(descriptions.starts[description]), np.uint64(descriptions.starts[description + 1])):
            total += weight[word] * marks.worth[np.uint32(descriptions.term[word])]
        inclusion = np.rint(total * _PRECISION) / _PRECISION
        pool.description[kept], pool.score[kept], pool.inclusion[kept] = description, pool.score[at], inclusion
        kept += inclusion >= least
    return kept


@light_kernel
def _number_codes(order: Array, concepts: Array, most: int, numbers: Array, pool: _Pool, codes: _Codes) -> int:
    """Give each code its first `most` hits in this order, and the inclusion of the best. Return how many codes."""
    count = 0
    for hit in order:
        concept = concepts[pool.description[hit]]
        if not numbers[concept]:
            codes.size[count], codes.score[count], codes.leader[count], codes.row[count] = 0, 0, 0, -1
            count += 1
            numbers[concept] = count
        code = numbers[concept] - 1
        pool.code[hit] = code if codes.size[code] < most else -1
        if codes.size[code] < most:
            codes.size[code] += 1
            if pool.inclusion[hit] > codes.score[code]:
                codes.score[code], codes.leader[code] = pool.inclusion[hit], pool.description[hit]
    for hit in order:
        numbers[concepts[pool.description[hit]]] = 0
    return count


@light_kernel
def _penalise(descriptions: Descriptions, weight: Array, marks: _Marks, codes: _Codes, count: int) -> None:
    """The redundancy penalty divides a word by `1 + log(1 + c)`, where the paper's `log(1 + c)` would divide by zero.

    `c` counts the earlier codes whose best description holds the word.
    """
    starts, terms = descriptions.starts, descriptions.term
    for code in range(count):
        codes.score[code] = 0
        for word in range(starts[codes.leader[code]], starts[codes.leader[code] + 1]):
            term = terms[word]
            codes.score[code] += weight[word] * marks.worth[term] / (1 + np.log1p(np.float64(marks.uses[term])))
            marks.uses[term] += 1
    for code in range(count):
        for word in range(starts[codes.leader[code]], starts[codes.leader[code] + 1]):
            marks.uses[terms[word]] = 0


@light_kernel
def _write_rows(
    passage: int, order: Array, ranked: Array, pool: _Pool, codes: _Codes, out: Retrieved, rows: int
) -> int:
    """Write the hits of the `ranked` codes after the first `rows`, and return the new number of rows."""
    for rank in range(len(ranked)):
        codes.row[ranked[rank]] = rows
        for _ in range(codes.size[ranked[rank]]):
            out.passage[rows], out.rank[rows] = passage, rank
            rows += 1
    for hit in order:
        code = pool.code[hit]
        if code >= 0 and codes.row[code] >= 0:
            row = codes.row[code]
            out.description[row], out.inclusion[row] = pool.description[hit], pool.inclusion[hit]
            out.score[row] = pool.score[hit]
            codes.row[code] += 1
    return rows
