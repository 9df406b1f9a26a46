"""What each feature family adds: the change in cross-validated F1 of facts without it, on training notes alone."""

from dataclasses import replace
from pathlib import Path

import shallowcode
from benchmarks.data import parser_for, percent, print_header, print_row, scratch
from scripts.written_notes import written_notes
from shallowcode.facts.families import FAMILIES
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.facts.settings import Settings
from shallowcode.learn.threshold import choose_threshold
from shallowcode.terminology.sources import read_sources
from shallowcode.training.fitting import fit_classifiers
from shallowcode.training.folds import Prepared, Trainer, quality
from shallowcode.training.labels import labels_of


def measure(notes: list[shallowcode.Note], kb: Path | str, pipeline: str) -> dict[str, str]:
    recipe, settings = recipe_for([kb]), Settings(spacy=pipeline)
    terminology = read_sources(recipe.sources, lexicon=recipe.lexicon)
    variants = {"Another seed": replace(settings, seed=1)}
    for family in FAMILIES:
        name = f"{'Without' if family in settings.families else 'With'} `{family}`"
        variants[name] = replace(settings, families=tuple({*settings.families} ^ {family}))
    with scratch() as folder:
        trainer = Trainer(terminology, recipe, settings, folder)
        prepared = trainer.prepare(trainer.in_folds(labels_of(notes, terminology)), [])
        base = _f1(prepared, settings)
        changes = {name: f"{100 * (_f1(prepared, variant) - base):+.1f}" for name, variant in variants.items()}
    return {"Defaults": percent(base)} | changes


def _f1(prepared: Prepared, settings: Settings) -> float:
    parts = list(zip(prepared.folds, fit_classifiers(prepared.folds, settings)[1], strict=True))
    return quality(parts, choose_threshold(lambda least: quality(parts, least)))


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--spacy", default="en_core_web_sm", help="the pipeline for parts of speech")
    options = parser.parse_args()
    sentences = [note for note in written_notes("sentences") if not note.meta["procedures"]]
    columns = {
        "NCBI": measure(shallowcode.read_corpus(options.data.ncbi_train), options.data.medic, options.spacy),
        "BioCreative VIII": measure(shallowcode.read_corpus(options.data.biocreative_train), "hpo", options.spacy),
        "`kb/sentences`": measure(sentences, "icd10cm", options.spacy),
    }
    print_header("Features", *columns)
    for row in columns["NCBI"]:
        print_row(row, *(column[row] for column in columns.values()))
