"""A comparison as one HTML page: tables, precision-recall and calibration plots, and where the models disagree."""

from collections.abc import Iterator, Sequence
from typing import Any, TextIO

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from shallowcode.evaluation.comparison import Comparison
from shallowcode.evaluation.comparison_tables import comparison_tables
from shallowcode.evaluation.measures import prf
from shallowcode.evaluation.note_level import Ranking
from shallowcode.learn.arrays import Array

_MOST_NOTES, _MOST_QUOTES, _POINTS = 50, 3, 150
_BINS, _LEAST_IN_BIN = 10, 5

Points = list[tuple[float, float]]


def write_page(found: dict[str, Any], comparison: Comparison, file: TextIO) -> None:
    loader = PackageLoader("shallowcode.evaluation", ".")
    templates = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    rankings = list(comparison.rankings.values())
    differing = sorted(
        (of_note for of_note in zip(*rankings, strict=True) if _disputed(of_note)),
        key=lambda of_note: -len(_disputed(of_note)),
    )
    page = templates.get_template("comparison.html").generate(
        found=found,
        names=list(comparison.rankings),
        tables=comparison_tables(found),
        curves=list(map(precision_recall, rankings)),
        chosen=list(map(_at_threshold, rankings)),
        calibration=list(map(calibration, rankings)),
        differing=len(differing),
        notes=[(of_note[0].pair.note, list(_codes(of_note, comparison))) for of_note in differing[:_MOST_NOTES]],
    )
    file.writelines(page)


def _scored(rankings: Sequence[Ranking]) -> tuple[Array, Array]:
    scores = np.array([score for ranking in rankings for score in ranking.scores.values()])
    return scores, np.array([code in ranking.wanted for ranking in rankings for code in ranking.scores], bool)


def precision_recall(rankings: Sequence[Ranking]) -> Points:
    """Recall and precision at each threshold, micro-averaged, and thinned to even steps of recall."""
    scores, right = _scored(rankings)
    if not right.any():
        return []
    order = np.argsort(-scores, kind="stable")
    last = np.flatnonzero(np.diff(scores[order], append=-1))
    hits = np.cumsum(right[order])[last]
    kept = np.unique(np.searchsorted(hits, np.linspace(1, hits[-1], _POINTS)))
    wanted = sum(len(ranking.wanted) for ranking in rankings)
    return list(zip((hits / wanted)[kept].tolist(), (hits / (last + 1))[kept].tolist(), strict=True))


def _at_threshold(rankings: Sequence[Ranking]) -> tuple[float, float]:
    found = prf([(ranking.wanted, ranking.chosen) for ranking in rankings])
    return found["recall"], found["precision"]


def calibration(rankings: Sequence[Ranking]) -> Points:
    """For each tenth of the scale that holds enough codes: their mean score, and the share that are right."""
    scores, right = _scored(rankings)
    bins = np.minimum(scores * _BINS, _BINS - 1).astype(np.int64)
    filled = (bins == number for number in range(_BINS))
    return [
        (float(scores[in_bin].mean()), float(right[in_bin].mean()))
        for in_bin in filled
        if in_bin.sum() >= _LEAST_IN_BIN
    ]


def _disputed(note: Sequence[Ranking]) -> set[str]:
    return set.union(*(ranking.chosen for ranking in note)) - set.intersection(*(ranking.chosen for ranking in note))


def _codes(note: Sequence[Ranking], comparison: Comparison) -> Iterator[dict[str, Any]]:
    """Each disputed code with every model's score and evidence, also from below its threshold."""
    whole = note[0].pair.note
    texts = {None: whole.text} | {part.id: part.text for part in whole.parts}
    given = [
        {
            comparison.spelling(code.code): code
            for code in (*ranking.pair.ranked.codes, *ranking.pair.result.codes)
            if not comparison.spelling.procedure_system(code)
        }
        for ranking in note
    ]
    for key in sorted(_disputed(note), key=lambda key: (key not in note[0].wanted, key)):
        cells = []
        for model_ranking, codes in zip(note, given, strict=True):
            evidence = codes[key].evidence if key in codes else ()
            quotes = dict.fromkeys(" … ".join(texts[item.note][a:b] for a, b in item.spans) for item in evidence)
            verdict = {
                "chosen": key in model_ranking.chosen,
                "right": (key in model_ranking.chosen) == (key in model_ranking.wanted),
            }
            cells.append(verdict | {"score": model_ranking.scores.get(key), "quotes": list(quotes)[:_MOST_QUOTES]})
        first = next(codes[key] for codes in given if key in codes)
        yield {"code": first.code, "name": first.name, "cells": cells}
