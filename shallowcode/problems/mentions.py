"""A note's facts as columns, with where each stands in the document."""

from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array, offsets, ranges
from shallowcode.problems.proposals import Case


class Mentions(NamedTuple):
    """By fact: its score, its first and last token, its sentence, and its tokens `tokens[starts[f]:starts[f + 1]]`."""

    score: Array
    first: Array
    last: Array
    sentence: Array
    starts: Array
    tokens: Array


def mentions_of(case: Case) -> Mentions:
    tokens, facts = case.document.tokens, case.facts
    spans = np.array([span for fact in facts for span in fact.spans], np.int64).reshape(-1, 2)
    firsts, ends = tokens.end.searchsorted(spans[:, 0], "right"), tokens.start.searchsorted(spans[:, 1])
    by_fact = offsets([len(fact.spans) for fact in facts])
    first, last = firsts[by_fact[:-1]], ends[by_fact[1:] - 1] - 1
    score = np.array([fact.score for fact in facts], np.float64)
    starts = offsets(ends - firsts)[by_fact]
    return Mentions(score, first, last, case.document.sentence_of[last], starts, ranges(firsts, ends)[1])
