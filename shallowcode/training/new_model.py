"""From labelled notes and a terminology to a model."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import NamedTuple

from shallowcode.coder.model import Model, Taught
from shallowcode.learn.threshold import choose_threshold, f1
from shallowcode.problems.selector import Selector
from shallowcode.terminology.concepts import ICD9, PCS, Terminology
from shallowcode.terminology.icd10cm import SYSTEM
from shallowcode.training.cases import has_codes, labelled_cases, report_cases
from shallowcode.training.folds import Trainer, quality
from shallowcode.training.labels import Labels
from shallowcode.training.rounds import best_round
from shallowcode.training.selector import Fitted, fit_selector

log = logging.getLogger(__name__)


class Trained(NamedTuple):
    """`fitted` holds the selector's proposals for the notes behind `scores`, on which a second scorer is fitted.

    An adapted model has the base's scores from `before`, and says what it `kept` and the `limits` of its labels.
    """

    model: Model
    scores: dict[str, float]
    fitted: Fitted
    before: Mapping[str, float] = MappingProxyType({})
    kept: Sequence[str] = ()
    limits: Sequence[str] = ()


def train_model(trainer: Trainer, labels: Sequence[Labels], dev: Sequence[Labels]) -> Trained:
    """The model, and its F1 on the development notes or, without any, cross-validated. Choices go by that F1."""
    prepared, classifiers, parts, dev_parts = best_round(trainer, labels, dev)
    index, judged = prepared.index, dev_parts or parts
    classifiers = replace(classifiers, threshold=choose_threshold(lambda least: quality(judged, least)))

    log.info("Training the selector")
    codes = has_codes(parts)
    examples, held_out = (
        labelled_cases(split, classifiers, index.terminology, codes=codes) for split in (parts, dev_parts)
    )
    examples += report_cases(trainer, prepared.folds, classifiers)
    choices = guideline_choices(index.terminology, trainer.settings.guidelines)
    seed, usage = trainer.settings.seed, trainer.usage
    fitted = (fit_selector(Selector(choice), index, examples, held_out, seed, usage) for choice in choices)
    best = max(fitted, key=lambda candidate: f1(candidate.tally))
    scores = {"facts_f1": quality(judged, classifiers.threshold), "codes_f1": f1(best.tally)}
    billed = {key for report in trainer.reports for label in report.labels for key in label.codes}
    position = index.terminology.position
    seen = concepts_of(labels, index.terminology).union(position[key] for key in billed if key in position)
    return Trained(Model(index, classifiers, best.selector, partial(Taught, prepared.mentions, seen)), scores, best)


def guideline_choices(terminology: Terminology, wanted: bool | None) -> list[bool]:
    """Whether to try the guidelines, no guidelines, or both. They need an ICD with its billable flags."""
    if not any(concept.billable and concept.system in (SYSTEM, ICD9, PCS) for concept in terminology.concepts):
        return [False]
    return [True, False] if wanted is None else [wanted]


def concepts_of(labels: Sequence[Labels], terminology: Terminology) -> frozenset[int]:
    billed = (terminology.find(label.code, label.system) for labelled in labels for label in labelled.note.codes or ())
    return frozenset(at for at in billed if at is not None).union(*(labelled.concepts for labelled in labels))
