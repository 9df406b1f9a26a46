"""All the measures of one model on one corpus."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

from shallowcode.evaluation.items import Pair, Spelling
from shallowcode.evaluation.measures import measures
from shallowcode.evaluation.note_level import note_level, rankings_of
from shallowcode.records import Label

log = logging.getLogger(__name__)


def summary(pairs: Sequence[Pair], spelling: Spelling, seen: Iterable[Label], *, facts: bool) -> dict[str, Any]:
    """`seen` are the codes that training had labels for, and `facts` says whether the model gives any."""
    errors = [pair.result.error for pair in pairs if pair.result.error]
    for error in errors:
        log.warning("%s; its labels count as missed", error)
    scores = {"notes": len(pairs), "notes_missing": len(errors), **measures(pairs, spelling, with_facts=facts)}
    rankings = rankings_of(pairs, spelling)
    if any(ranking.wanted for ranking in rankings):
        scores["note_level"] = note_level(rankings, spelling.codes(seen))
    return scores
