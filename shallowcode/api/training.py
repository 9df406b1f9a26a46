"""Training and adapting a model."""

import logging
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, Unpack

from shallowcode.api.reading import Corpus, CorpusOptions, gather
from shallowcode.coder.coder import refusal
from shallowcode.coder.encounters.joining import setting_for
from shallowcode.codesets.releases.labels import in_base_release
from shallowcode.deep.fusing import check_second_scorer, fit_second_scorer
from shallowcode.deep.fusion import save_fusion
from shallowcode.errors import ShallowcodeError
from shallowcode.facts.retrieval.recipe import recipe_for
from shallowcode.facts.settings import Settings
from shallowcode.files.scratch import scratch_folder
from shallowcode.notes.kind import given_kind
from shallowcode.notes.setting import with_setting
from shallowcode.records import Note
from shallowcode.store.manifest import FUSION, Card
from shallowcode.store.models import DEFAULT_MODEL, check_destination, has_index, load_model, locate, save_model
from shallowcode.store.notes_used import NotesUsed, read_notes_used
from shallowcode.terminology.concepts import Terminology
from shallowcode.terminology.sources import read_sources
from shallowcode.text.document import Document
from shallowcode.text.tagging import Tagger
from shallowcode.training.adapting.adaptation import adapt_model
from shallowcode.training.folds import Trainer
from shallowcode.training.labels import LEVELS, Labels, at_level, labels_of, report_unknown
from shallowcode.training.new_model import train_model
from shallowcode.training.older_labels import restated

log = logging.getLogger(__name__)


def train(
    corpus: Corpus,
    *,
    out: str | Path,
    kb: str | Path | Sequence[str | Path] = (),
    dev: Corpus | None = None,
    types: Collection[str] | None = None,
    labels: str | None = None,
    from_model: str | Path | None = None,
    guidelines: bool | None = None,
    spacy: str | None = None,
    seed: int = 0,
    deep: str | Path | None = None,
    **reading: Unpack[CorpusOptions],
) -> dict[str, Any]:
    """Train a model on `kb`, or adapt `from_model`, and write it to `out`. Return its card.

    The options are those of `shallowcode train`.
    """
    sources, folder = [kb] if isinstance(kb, str | Path) else list(kb), Path(out)
    _check(sources, labels, from_model, spacy)
    check_destination(folder)
    base_folder = None if from_model is None else locate(from_model)
    notes, paths = notes_at_level(corpus, types, labels, reading)
    held_out = notes_at_level(dev, types, labels, reading)[0] if dev is not None else []
    seen = read_notes_used(base_folder).trained if base_folder and deep else frozenset()
    if deep is not None:
        check_second_scorer(locate(deep), folder, held_out or notes, seen)

    with scratch_folder() as scratch:
        if base_folder is None:
            base, origin, recipe = None, None, recipe_for(sources)
            families = (*Settings.families, "pos") if spacy else Settings.families
            settings = Settings(families=families, spacy=spacy, guidelines=guidelines, seed=seed)
            trainer = Trainer(read_sources(recipe.sources, lexicon=recipe.lexicon), recipe, settings, scratch)
        else:
            base, manifest = load_model(base_folder)
            if FUSION in manifest.files and deep is None:
                log.warning("An adapted model has no second scorer, unless --deep names one again")
            origin = f"{manifest.card.name} {manifest.version}"
            settings = replace(manifest.settings, guidelines=guidelines, seed=seed)
            trainer = Trainer(base.index.terminology, manifest.recipe, settings, scratch)
        reader = cache(lambda: load_model(locate(from_model or DEFAULT_MODEL))[0])
        notes, held_out = (restated(part, trainer.terminology, reader) for part in (notes, held_out))
        report_unknown(
            in_base_release(held_out, trainer.terminology), trainer.terminology, "are left out of the development notes"
        )
        learned, checks = known_labels(notes, trainer.terminology, paths), labels_of(held_out, trainer.terminology)
        if base:
            trained = adapt_model(base, trainer, learned, checks, own_index=has_index(manifest))
        else:
            trained = train_model(trainer, learned, checks)
        model, scores, kept, more = trained.model, trained.scores, tuple(trained.kept), None
        if deep is not None and (fused := fit_second_scorer(locate(deep), trained, seen)):
            more, scores = partial(save_fusion, fused.fusion, locate(deep)), scores | {"codes_f1": fused.f1}
            kept += ("The deep model, as second scorer",) if base else ()
        card = Card(
            name=folder.resolve().name,
            trained_on=tuple(Path(path).resolve().name for path in paths),
            notes=len(notes),
            adapted_from=origin,
            scores={name: round(score, 4) for name, score in scores.items()},
            before={name: round(score, 4) for name, score in trained.before.items()},
            kept=kept,
            limits=tuple(trained.limits),
        )
        used = (read_notes_used(base_folder) if base_folder else NotesUsed()).adding(notes, held_out)
        same_index = base_folder if base and model.index is base.index else None
        return save_model(model, card, folder, used=used, base=same_index, more=more).card.model_dump()


def _check(sources: Sequence[object], labels: str | None, from_model: object, spacy: str | None) -> None:
    if labels not in (None, *LEVELS):
        raise ShallowcodeError(f"labels are by {', '.join(LEVELS)}, not by {labels}")
    if from_model is None and not sources:
        raise ShallowcodeError("name a terminology with --kb, or a model to adapt with --from")
    if from_model is not None and spacy:
        raise ShallowcodeError("an adapted model keeps its features, so --from takes no --spacy")
    if from_model is not None and sources:
        log.warning("An adapted model keeps its own terminology, so --kb is ignored")
    if spacy:
        Tagger(spacy)


def notes_at_level(
    corpus: Corpus, types: Collection[str] | None, level: str | None, reading: CorpusOptions
) -> tuple[list[Note], list[str]]:
    notes, paths = gather(corpus, types, reading)
    for reason in filter(None, map(refusal, notes)):
        log.warning("Left out: %s", reason)
    notes = [part for note in notes for part in (_with_its_codes(note) if refusal(note) is None else [note])]
    usable = [reduced for note in notes if refusal(note) is None and (reduced := at_level(note, level))]
    if not any(note.facts or note.codes for note in usable):
        raise ShallowcodeError(f"{', '.join(paths) or 'the corpus'}: holds no {level or 'usable'} labels")
    if len(usable) < len(notes):
        log.warning(
            "Left out %d of %d notes, which lack %s labels", len(notes) - len(usable), len(notes), level or "any"
        )
    return usable, paths


def _with_its_codes(note: Note) -> list[Note]:
    """An encounter's notes are scored one by one, so each learns which of its proposals the encounter was given."""
    setting = setting_for(note.parts, [given_kind(part) or Document(part.text).kind for part in note.parts])
    parts = (replace(part, codes=note.codes) for part in note.parts)
    return [with_setting(part, setting) if setting else part for part in parts] or [note]


def known_labels(notes: Sequence[Note], terminology: Terminology, paths: Sequence[str]) -> list[Labels]:
    report_unknown(in_base_release(notes, terminology), terminology, "are left out")
    found = labels_of(notes, terminology)
    if not any(labels.concepts for labels in found):
        raise ShallowcodeError(f"{', '.join(paths) or 'the corpus'}: no label has a code of the knowledge base")
    return found
