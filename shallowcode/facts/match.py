"""The match classifier's features (section 3.3), but for those of similarity.

The paper conjoins sparse features with the code. Here each also stands alone or with the matched words,
since most codes of a large terminology have no training example.
"""

from collections.abc import Collection

import numpy as np

from shallowcode.facts.candidates import Candidates, value_at
from shallowcode.facts.families import only
from shallowcode.facts.lists import gap_features, item_features
from shallowcode.facts.similarity import similarity_features
from shallowcode.learn.arrays import Array, highest, mix, ranges, sums
from shallowcode.learn.table import Keys, Table
from shallowcode.text.words import BREAK, CONTENT, STOP

WORDS_AND_MISSING = "lexical.words_missing"

_TOKENS_BEFORE, _TOKENS_AFTER = 6, 4


def match_features(candidates: Candidates, families: Collection[str]) -> Table:
    row, token = _gap(candidates)
    lists, skipped = gap_features(candidates, row, token)
    gap = row[~skipped], token[~skipped]
    table = (
        similarity_features(candidates, families)
        | _alignment(candidates, *gap)
        | lists
        | item_features(candidates)
        | _lexical(candidates, *gap)
        | _context(candidates)
        | _wider_context(candidates)
        | _priors(candidates)
        | _note(candidates)
    )
    if "pos" in families:
        table |= _parts_of_speech(candidates, *gap)
    return only(table, families)


def _gap(candidates: Candidates) -> tuple[Array, Array]:
    """The unmatched tokens within each cluster's span: the cluster, and the token."""
    row, token = ranges(candidates.clusters.first, candidates.clusters.last)
    free = ~candidates.is_matched(row, token)
    return row[free], token[free]


def _alignment(candidates: Candidates, gap_row: Array, gap_token: Array) -> Table:
    clusters, tokens, size = candidates.clusters, candidates.batch.tokens, len(candidates)
    matched, missing, descriptions = candidates.matched, candidates.missing, candidates.index.descriptions
    count = np.bitwise_count(clusters.mask)

    def share(values: Array) -> Array:
        return np.bincount(matched.owner, values, size) / count

    unmatched = np.bincount(gap_row, tokens.kind[gap_token] == CONTENT, size)
    capitals, expected = tokens.capitals[matched.token] == 1, descriptions.capitals[matched.word]
    cut_short = sum(
        value_at(tokens.start, candidates.batch.neighbours(end, step), -1) == tokens.start[end]
        for end, step in ((clusters.first, -1), (clusters.last, 1))
    )
    columns = {
        "alignment.score": clusters.score,
        "alignment.inclusion": clusters.inclusion,
        "alignment.tightness": count / (count + unmatched),
        "alignment.mean_distance": (count + unmatched - 1) / (count - 1).clip(min=1),
        "alignment.unmatched_words": unmatched,
        "alignment.unmatched_idf": highest(gap_row, candidates.token_idf[gap_token], size),
        "alignment.stop_words": np.bincount(gap_row, tokens.kind[gap_token] == STOP, size),
        "alignment.breaks": np.bincount(gap_row, tokens.kind[gap_token] == BREAK, size),
        "alignment.stand_ins": count - np.bincount(matched.owner, minlength=size),
        "alignment.missing_words": candidates.missing_words,
        "alignment.missing_idf": highest(missing.owner, candidates.index.statistics.idf[missing.term], size),
        "alignment.rarest_word": highest(matched.owner, candidates.token_idf[matched.token], size),
        "alignment.letters": np.bincount(matched.owner, (tokens.end - tokens.start)[matched.token], size),
        "alignment.capitals": share(capitals),
        "alignment.capitals_missing": share(expected & ~capitals),
        "alignment.capitals_added": share(capitals & ~expected),
        "alignment.expanded": share(tokens.expanded[matched.token]),
        "alignment.expansion_cut_short": np.asarray(cut_short),
        "alignment.misspelt": share(tokens.misspelt[matched.token]),
        "alignment.search_score": clusters.search_score,
        "alignment.rank": clusters.rank,
        "alignment.cluster_size": clusters.size,
    }
    return Table(size, columns)


def _lexical(candidates: Candidates, gap_row: Array, gap_token: Array) -> Table:
    tokens, size, code = candidates.batch.tokens, len(candidates), candidates.code
    matched, missing = candidates.aligned, candidates.missing
    stem, gap_stem = tokens.stem[matched.token], tokens.stem[gap_token]
    written = mix(tokens.form, tokens.capitals, tokens.expanded)[matched.token]
    pair = np.flatnonzero(matched.owner[1:] == matched.owner[:-1])
    keys = {
        "lexical.words": Keys(candidates.words),
        "lexical.words_code": Keys(mix(candidates.words, code)),
        "lexical.as_written": Keys(sums(matched.owner, written, size)),
        "lexical.word": Keys(stem, matched.owner),
        "lexical.word_code": Keys(mix(stem, code[matched.owner]), matched.owner),
        "lexical.bigram_code": Keys(mix(stem[pair], stem[pair + 1], code[matched.owner[pair]]), matched.owner[pair]),
        "lexical.missing": Keys(candidates.index.stem_hashes[missing.term], missing.owner),
        WORDS_AND_MISSING: Keys(words_and_missing(candidates)),
        "lexical.gap": Keys(gap_stem, gap_row),
        "lexical.gap_code": Keys(mix(gap_stem, code[gap_row]), gap_row),
    }
    return Table(size, keys=keys)


def words_and_missing(candidates: Candidates) -> Array:
    """A hash of each cluster's matched stems, and of those that its description has beyond them."""
    missing = candidates.missing
    return mix(candidates.words, sums(missing.owner, candidates.index.stem_hashes[missing.term], len(candidates)))


def _context(candidates: Candidates) -> Table:
    """The two tokens on either side of a cluster."""
    clusters, batch, size = candidates.clusters, candidates.batch, len(candidates)
    tokens, rows = batch.tokens, np.arange(size)
    table = Table(size, {"context.sentence_words": np.diff(batch.content.starts)[clusters.passage]})
    for side, edge, step in (("left", clusters.first, -1), ("right", clusters.last, 1)):
        neighbour = batch.neighbours(edge, step)
        near, far = value_at(tokens.stem, neighbour), value_at(tokens.stem, batch.neighbours(edge, 2 * step))
        table.columns[f"context.{side}_kind"] = value_at(tokens.kind, neighbour, -1)
        table.columns[f"context.{side}_idf"] = value_at(candidates.token_idf, neighbour)
        table.columns[f"context.{side}_in_code"] = candidates.usage(rows, value_at(tokens.term, neighbour, -1))
        table.keys[f"context.{side}"] = Keys(near)
        table.keys[f"context.{side}_2"] = Keys(far)
        table.keys[f"context.{side}_bigram"] = Keys(mix(near, far))
        table.keys[f"context.{side}_code"] = Keys(mix(near, candidates.code))
        table.keys[f"context.{side}_edge"] = Keys(mix(near, tokens.stem[edge]))
    return table


def _wider_context(candidates: Candidates) -> Table:
    """The tokens on either side up to a punctuation mark, and the earlier ones whatever stands between."""
    clusters, tokens, size = candidates.clusters, candidates.batch.tokens, len(candidates)
    (passage_start, passage_end), breaks = candidates.token_bounds, tokens.breaks_before
    clause_start = np.maximum(np.searchsorted(breaks, breaks)[clusters.first], passage_start)
    clause_end = np.minimum(np.searchsorted(breaks, breaks, side="right")[clusters.last], passage_end)
    table = Table(size)
    for side, start, end in (
        ("before", np.maximum(clusters.first - _TOKENS_BEFORE, clause_start), clusters.first),
        ("after", clusters.last + 1, np.minimum(clusters.last + 1 + _TOKENS_AFTER, clause_end)),
    ):
        row, token = ranges(start, end)
        table.keys[f"context.{side}"] = Keys(tokens.stem[token], row)
        idf = candidates.token_idf[token]
        in_code = candidates.usage(row, tokens.term[token]) > 0
        table.columns[f"context.{side}_words"] = np.bincount(row, tokens.kind[token] == CONTENT, size)
        table.columns[f"context.{side}_idf_in_code"] = np.bincount(row, idf * in_code, size)
        table.columns[f"context.{side}_idf_other"] = np.bincount(row, idf * ~in_code, size)
    # One place before the passage stands for all of them.
    row, token = ranges(np.maximum(clusters.first - _TOKENS_BEFORE, passage_start - 1), clusters.first)
    table.keys["context.earlier"] = Keys(tokens.stem[token] * (token >= passage_start[row]), row)
    return table


def _parts_of_speech(candidates: Candidates, gap_row: Array, gap_token: Array) -> Table:
    clusters, tag, size, code = candidates.clusters, candidates.batch.tokens.tag, len(candidates), candidates.code
    matched, neighbours = candidates.matched, candidates.batch.neighbours
    tags = sums(matched.owner, tag[matched.token], size)
    keys = {
        "pos.words": Keys(tags),
        "pos.words_code": Keys(mix(tags, code)),
        "pos.left_bigram": Keys(mix(value_at(tag, neighbours(clusters.first, -1)), tag[clusters.first])),
        "pos.right_bigram": Keys(mix(tag[clusters.last], value_at(tag, neighbours(clusters.last, 1)))),
        "pos.gap": Keys(tag[gap_token], gap_row),
        "pos.gap_code": Keys(mix(tag[gap_token], code[gap_row]), gap_row),
    }
    return Table(size, keys=keys)


def _priors(candidates: Candidates) -> Table:
    """What training and the terminology say of the description, the code and the section."""
    index, clusters, code = candidates.index, candidates.clusters, candidates.code
    statistics, hierarchy, concept = index.statistics, index.hierarchy, clusters.concept
    section = candidates.batch.section[clusters.passage]
    columns = {
        "prior.mentions": statistics.mentions[clusters.description],
        "prior.mention_share": statistics.mention_share[clusters.description],
        "prior.code_mentions": statistics.concept_mentions[concept],
        "concept.source": index.descriptions.source[clusters.description],
        "concept.ambiguity": statistics.ambiguity[clusters.description],
        "concept.descriptions": statistics.concept_descriptions[concept],
        "concept.depth": hierarchy.ancestor_starts[concept + 1] - hierarchy.ancestor_starts[concept],
        "concept.children": hierarchy.child_starts[concept + 1] - hierarchy.child_starts[concept],
    }
    keys = {
        "prior.description": Keys(candidates.description),
        "prior.code": Keys(code),
        "concept.parent": Keys(hierarchy.parent_code[concept]),
        "concept.branch": Keys(hierarchy.branch_code[concept]),
        "section.name": Keys(section),
        "section.code": Keys(mix(section, code)),
        "section.branch": Keys(mix(section, hierarchy.branch_code[concept])),
    }
    return Table(len(candidates), columns, keys)


def _note(candidates: Candidates) -> Table:
    """How well the whole note supports the code; not in the paper."""
    clusters, size = candidates.clusters, len(candidates)
    group = np.unique(mix(candidates.note, candidates.code), return_inverse=True)[1]
    whole = candidates.missing_words == 0
    best = highest(group, clusters.score * whole, size)[group]
    return Table(size, {"note.best_score": best, "note.gain": best - clusters.score})
