"""Which tokens in and around an alignment make up a fact's spans; not in the paper.

Corpora differ in whether a span holds the words between the matched ones, or a modifier beside them,
so a third classifier learns it token by token.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from shallowcode.facts.candidates import Candidates, value_at
from shallowcode.facts.families import only
from shallowcode.facts.similarity import likeness_of, synonym_support
from shallowcode.learn.arrays import Array, highest, mix, offsets, ranges
from shallowcode.learn.classifier import Classifier
from shallowcode.learn.table import Keys, Table
from shallowcode.records import Span
from shallowcode.text.words import BREAK, CONTENT

_REACH = 5
# The support given to a repeated word, which is more than any synonym has.
_REPEATED = 1000
LEAD_IN, BEFORE, MATCHED, BETWEEN, AFTER = range(5)
# By place, the score at which a token is held. The alignment stands unless the classifier is fairly sure.
_LEAST = np.array([0.15, 0.5, 0.15, 0.6, 0.5])


class Surroundings(NamedTuple):
    """One row for each token within reach of a cluster, by cluster and in text order."""

    cluster: Array
    token: Array
    place: Array


def surroundings(candidates: Candidates, rows: Array) -> Surroundings:
    clusters, starts = candidates.clusters.take(rows), candidates.batch.token_starts
    start = starts[clusters.passage]
    at, token = ranges(start, np.minimum(clusters.last + _REACH + 1, starts[clusters.passage + 1]))
    lead_in = candidates.batch.passages.label_tokens[clusters.passage]
    leading = token < np.minimum(start + lead_in, clusters.first)[at]
    near = leading | (token >= clusters.first[at] - _REACH)
    at, token, leading = at[near], token[near], leading[near]
    conditions = [
        leading,
        token < clusters.first[at],
        token > clusters.last[at],
        candidates.is_matched(rows[at], token),
    ]
    return Surroundings(rows[at], token, np.select(conditions, [LEAD_IN, BEFORE, AFTER, MATCHED], BETWEEN))


def boundary_features(candidates: Candidates, around: Surroundings, sure: Array, families: Collection[str]) -> Table:
    """`around` covers all the clusters that the mask `sure` picks, since one fact's token is seldom another's."""
    row, token, place = around
    tokens, size = candidates.batch.tokens, len(token)
    matched, at = place == MATCHED, np.arange(size)

    # The stretch of tokens that would join the fact with this one: the path to it, or the whole gap.
    previous = np.maximum.accumulate(np.where(matched, at, 0))
    following = np.minimum.accumulate(np.where(matched, at, size)[::-1])[::-1]
    start = np.where(place <= MATCHED, at, previous + 1)
    end = np.where(np.isin(place, (LEAD_IN, MATCHED, AFTER)), at + 1, following)

    def along(values: Array) -> Array:
        running = np.concatenate([np.zeros(1, values.dtype), np.cumsum(values)])
        return running[end] - running[start]

    claims = matched & sure[row]
    others = np.bincount(token[claims], minlength=len(tokens.kind))[token] - claims
    stem, kind = tokens.stem[token], tokens.kind[token]
    before, after = (candidates.batch.neighbours(token, step) for step in (-1, 1))
    left, right = value_at(tokens.stem, before), value_at(tokens.stem, after)
    inward, outward = np.where(place == BEFORE, right, left), np.where(place == BEFORE, left, right)
    likeness = _likeness(candidates, row, token) * ~matched * (kind == CONTENT)
    usage = candidates.usage(row, tokens.term[token])
    breaks = tokens.breaks_before[candidates.clusters.last] - tokens.breaks_before[candidates.clusters.first]
    path = mix(place, along(stem))
    columns = {
        "place": place,
        "kind": kind,
        "left_kind": value_at(tokens.kind, before, -1),
        "right_kind": value_at(tokens.kind, after, -1),
        "touches_left": value_at(tokens.end, before, -1) >= tokens.start[token],
        "touches_right": value_at(tokens.start, after, np.inf) <= tokens.end[token],
        "to_previous": np.where(place <= BEFORE, -1, at - previous),
        "to_following": np.where(place == AFTER, -1, following - at),
        "from_first": token - candidates.clusters.first[row],
        "from_last": token - candidates.clusters.last[row],
        "from_start": token - candidates.batch.token_starts[candidates.clusters.passage[row]],
        "path_words": along((kind == CONTENT).astype(np.int64)),
        "path_breaks": along((kind == BREAK).astype(np.int64)),
        "path_claimed": along(others),
        "path_likeness": along(likeness),
        "claimed": others,
        "path_links": along((tokens.link[token] > 0).astype(np.int64)),
        "agreement": _agreement(candidates, row, token),
        "near_in_code": _near_in_code(candidates, around, usage),
        "echoed": _echoed(candidates, row, token),
        "shared_words": np.bincount(row, others * matched, len(candidates))[row],
        "in_label": candidates.batch.in_label[token],
        "likeness": likeness,
        "best_likeness": highest(row, likeness, len(candidates))[row],
        "idf": candidates.token_idf[token],
        "in_code": usage,
        "capitals": tokens.capitals[token],
        "expanded": tokens.expanded[token],
        "inclusion": candidates.clusters.inclusion[row],
        "matched_words": np.bitwise_count(candidates.clusters.mask[row]),
        "missing_words": candidates.missing_words[row],
        "source": candidates.index.descriptions.source[candidates.clusters.description[row]],
        "mentions": candidates.index.statistics.mentions[candidates.clusters.description[row]],
        "breaks": breaks[row],
    }
    keys = {
        "word": Keys(mix(place, stem)),
        "word_anywhere": Keys(mix(matched, stem)),
        "word_code": Keys(mix(matched, stem, candidates.code[row])),
        "word_inward": Keys(mix(place, stem, inward)),
        "word_outward": Keys(mix(place, stem, outward)),
        "word_words": Keys(mix(place, stem, candidates.words[row])),
        "inward": Keys(mix(place, inward)),
        "outward": Keys(mix(place, outward)),
        "path": Keys(path),
        "path_words_matched": Keys(mix(path, candidates.words[row])),
        "pos.tag": Keys(mix(place, tokens.tag[token])),
        "pos.path": Keys(mix(place, along(tokens.tag[token]))),
    }
    return only(Table(size, columns, keys), families)


def _agreement(candidates: Candidates, row: Array, token: Array) -> Array:
    """The share of a cluster's best alignments that hold each token."""
    members = candidates.members
    at, member = ranges(members.starts[row], members.starts[row + 1])
    position = candidates.batch.position[token].clip(min=0)
    held = np.bincount(at, members.mask[member] >> position[at] & 1, len(row)) / np.diff(members.starts)[row]
    return np.where(candidates.batch.tokens.kind[token] == CONTENT, held, np.nan)


def _near_in_code(candidates: Candidates, around: Surroundings, usage: Array) -> Array:
    """How usual for its code the other unmatched words near each cluster are."""
    usage = usage * ((around.place != LEAD_IN) & (around.place != MATCHED))
    return np.bincount(around.cluster, usage, len(candidates))[around.cluster] - usage


def _echoed(candidates: Candidates, row: Array, token: Array) -> Array:
    """Whether another matched word says the same as each token, as "nasal" does of "NOSE:"."""
    aligned, term = candidates.aligned, candidates.batch.tokens.term
    starts = offsets(np.bitwise_count(candidates.clusters.mask))
    at, word = ranges(starts[row], np.where(term[token] >= 0, starts[row + 1], 0))
    one, other = token[at], aligned.token[word]
    support = np.where(term[one] == term[other], _REPEATED, synonym_support(candidates.index, term[one], term[other]))
    return highest(at, support * (one != other), len(row))


def _likeness(candidates: Candidates, row: Array, token: Array) -> Array:
    """How like each token is to any word that its cluster's description lacks."""
    starts = offsets(candidates.missing_words)
    at, slot = ranges(starts[row], starts[row + 1])
    likeness = likeness_of(candidates, candidates.missing.term[slot], token[at])
    return highest(at, np.maximum(likeness["trigram"], likeness["synonym"]), len(row))


def scores_of(around: Surroundings, table: Table, classifier: Classifier) -> Array:
    """Each token's score. Spans grow token by token, so those further out are scored only if the first is held."""
    scores, place = np.zeros(table.size), around.place
    steps = np.where(place == BEFORE, -table.columns["from_first"], table.columns["from_last"] * (place == AFTER))
    near = np.flatnonzero(steps <= 1)
    scores[near] = classifier.predict(classifier.counted(table.take(near)))
    side = 2 * around.cluster + (place == AFTER)
    further = np.flatnonzero((steps > 1) & np.isin(side, side[(steps == 1) & (scores >= _LEAST[place])]))
    scores[further] = classifier.predict(classifier.counted(table.take(further)))
    return scores


def spans(candidates: Candidates, around: Surroundings, scores: Array) -> dict[int, tuple[Span, ...]]:
    """Each cluster's spans. They grow outwards only token by token, and keep at least one matched word."""
    row, token, place = around
    held, matched = scores >= _LEAST[place], place == MATCHED
    held |= matched & (np.bincount(row, held & matched, len(candidates)) == 0)[row]
    at, dropped = np.arange(len(row)), ~held & np.isin(place, (BEFORE, AFTER))
    last_before = highest(row[dropped], np.where(place == BEFORE, at, -1)[dropped], len(candidates), -1)
    first_after = -highest(row[dropped], np.where(place == AFTER, -at, -len(at))[dropped], len(candidates), -len(at))
    held &= ~((place == BEFORE) & (at < last_before[row])) & (at < first_after[row])

    return _fragments(candidates, row[held], token[held])


def _fragments(candidates: Candidates, row: Array, token: Array) -> dict[int, tuple[Span, ...]]:
    """Join a cluster's tokens that only white space parts, and drop the fragments without a content word."""
    tokens, documents = candidates.batch.tokens, candidates.batch.documents
    start, end, same = tokens.start[token], tokens.end[token], row[1:] == row[:-1]
    joined = same & ((np.diff(tokens.source[token]) == 1) | (start[1:] <= end[:-1]))
    # The words of a long form share their offsets, so one of them may be left out and still part nothing.
    expanded = tokens.expanded[token] > 0
    for at in np.flatnonzero(same & ~joined & (expanded[1:] | expanded[:-1])).tolist():
        joined[at] = documents[candidates.note[row[at]]].text[end[at] : start[at + 1]].isspace()
    bounds = np.flatnonzero(np.concatenate([[True], ~joined, [True]])[: len(row) + 1])
    has_content = np.diff(offsets(tokens.kind[token] == CONTENT)[bounds]) > 0
    first, last = bounds[:-1][has_content], bounds[1:][has_content] - 1
    found: dict[int, tuple[Span, ...]] = {}
    for cluster, opens, closes in zip(row[first].tolist(), start[first].tolist(), end[last].tolist(), strict=True):
        found[cluster] = (*found.get(cluster, ()), (opens, closes))
    return found
