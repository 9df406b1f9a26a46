"""A model from a terminology alone."""

import logging
from dataclasses import replace
from pathlib import Path
from typing import Any

from shallowcode.api.concepts import Sources
from shallowcode.coder.model import Model
from shallowcode.facts.retrieval.catalogue import build_catalogue
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.files.scratch import scratch_folder
from shallowcode.problems.selector import Selector
from shallowcode.store.manifest import Card, read_manifest
from shallowcode.store.models import DEFAULT_MODEL, check_destination, load_labels, locate, save_model
from shallowcode.store.notes_used import read_notes_used
from shallowcode.store.scorers import load_scorers
from shallowcode.terminology.sources import read_sources
from shallowcode.training.new_model import guideline_choices

log = logging.getLogger(__name__)

# The shipped classifiers doubt a name that they never saw. This did best on NCBI dev and BioCreative VIII train.
_THRESHOLD = 0.2
_NOTICE = "This model holds the names of its terminology, whose licence applies to it, and nothing from real notes."


def build_model(kb: Sources, *, out: str | Path) -> dict[str, Any]:
    """Write a model that codes to `kb` with the default model's classifiers, and return its card.

    Codes that the default model has too keep its training mentions.
    """
    folder, recipe = Path(out), recipe_for([kb] if isinstance(kb, str | Path) else kb)
    check_destination(folder)
    shipped = read_manifest(locate(DEFAULT_MODEL))
    classifiers, selector = load_scorers(locate(DEFAULT_MODEL), shipped)
    log.info("Reading the terminology")
    terminology = read_sources(recipe.sources, lexicon=recipe.lexicon)
    if True not in guideline_choices(terminology, None):  # The shipped selector has learned what ICD codes are billed.
        classifiers = replace(classifiers, threshold=_THRESHOLD)
        selector = Selector(guidelines=False, threshold=_THRESHOLD)
    elif not recipe.lexicon:
        log.info("An ICD release has no everyday names; --kb icd10 or --kb icd9 after it adds the built-in ones")
    taught = load_labels(locate(DEFAULT_MODEL), terminology)
    with scratch_folder() as scratch:
        log.info("Indexing the names of %s concepts", f"{len(terminology.concepts):,}")
        index = Index.of(build_catalogue(terminology, taught.mentions, recipe, scratch))
        origin = f"{shipped.card.name} {shipped.version}"
        card = Card(name=folder.resolve().name, trained_on=(), notes=0, adapted_from=origin, notice=_NOTICE)
        model, used = Model(index, classifiers, selector, lambda: taught), read_notes_used(locate(DEFAULT_MODEL))
        return save_model(model, card, folder, used=used).card.model_dump()
