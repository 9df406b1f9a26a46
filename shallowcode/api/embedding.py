"""Embedding a terminology's hierarchy in the Poincaré ball."""

import json
import logging
from dataclasses import asdict
from pathlib import Path
from typing import Any

from shallowcode.api.concepts import Sources
from shallowcode.errors import ShallowcodeError
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.formats.destination import check_out, new_folder
from shallowcode.hyperbolic.graph import closure_of
from shallowcode.hyperbolic.metrics import measure
from shallowcode.hyperbolic.recipe import Recipe
from shallowcode.hyperbolic.training import fit
from shallowcode.hyperbolic.vectors import row_names, write_vectors
from shallowcode.terminology.options import parted
from shallowcode.terminology.sources import read_sources

log = logging.getLogger(__name__)


def embed(
    kb: Sources,
    *,
    out: str | Path,
    dim: int = Recipe.dim,
    loss: str = Recipe.loss,
    start: str = Recipe.start,
    curvature: float = Recipe.curvature,
    epochs: int = Recipe.epochs,
    burn_in: int = Recipe.burn_in,
    learning_rate: float = Recipe.learning_rate,
    negatives: int = Recipe.negatives,
    sampling: float = Recipe.sampling,
    regularisation: float = Recipe.regularisation,
    sample: int = Recipe.sample,
    seed: int = Recipe.seed,
) -> dict[str, Any]:
    """Write `vectors.tsv`, `metrics.json` and, in two dimensions, `disc.png` to `out`. Return the metrics."""
    recipe = Recipe(
        dim=dim,
        loss=loss,
        start=start,
        curvature=curvature,
        epochs=epochs,
        burn_in=burn_in,
        learning_rate=learning_rate,
        negatives=negatives,
        sampling=sampling,
        regularisation=regularisation,
        sample=sample,
        seed=seed,
    )
    sources = recipe_for([kb] if isinstance(kb, str | Path) else kb).sources
    check_out(
        folder := Path(out), [path for source in sources if (path := parted(source)[0]).is_absolute()], folder=True
    )
    terminology = read_sources(sources)
    concepts, closure = terminology.concepts, closure_of(terminology.parents)
    if not len(closure.ancestors):
        raise ShallowcodeError(f"{', '.join(sources)}: no code has a parent, so there is no hierarchy to embed")
    log.info("Embedding %d codes, with %d pairs of a code and an ancestor", len(concepts), len(closure.ancestors))
    points, epoch = fit(closure, recipe)
    metrics = measure(points, closure, recipe.radius, sample)._asdict()
    metrics |= {"codes": len(concepts), "epoch": epoch, "terminologies": terminology.releases, "recipe": asdict(recipe)}
    with new_folder(folder) as draft:
        write_vectors(draft, row_names((concept.system, concept.code) for concept in concepts), points)
        (draft / "metrics.json").write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")
        if dim == 2:
            from shallowcode.hyperbolic.picture import draw

            draw(points, closure, [concept.name for concept in concepts], draft / "disc.png")
    return metrics
