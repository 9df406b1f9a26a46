"""Training the layered baseline."""

import logging
from collections.abc import Collection
from pathlib import Path
from typing import Any, Unpack

from shallowcode.api.concepts import Sources
from shallowcode.api.reading import Corpus, CorpusOptions
from shallowcode.api.training import known_labels, notes_at_level
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.layered.model import train_layered_model
from shallowcode.store.manifest import Card
from shallowcode.store.models import check_destination
from shallowcode.terminology.sources import read_sources

log = logging.getLogger(__name__)


def train_layered(
    corpus: Corpus,
    *,
    kb: Sources,
    out: str | Path,
    types: Collection[str] | None = None,
    **reading: Unpack[CorpusOptions],
) -> dict[str, Any]:
    """Train the layered baseline on span labels, write it to `out`, and return its card."""
    recipe = recipe_for([kb] if isinstance(kb, str | Path) else kb)
    check_destination(folder := Path(out))
    notes, paths = notes_at_level(corpus, types, "span", reading)
    terminology = read_sources(recipe.sources, lexicon=recipe.lexicon)
    labels = known_labels(notes, terminology, paths)
    log.info("Training the tagger and the links")
    card = Card(
        name=folder.resolve().name, trained_on=tuple(Path(path).resolve().name for path in paths), notes=len(notes)
    )
    return train_layered_model(labels, terminology, card, folder).card.model_dump()
