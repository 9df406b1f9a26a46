"""A model's folder on disk."""

import json
import shutil
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from shallowcode.coder.model import Model, Taught
from shallowcode.errors import ShallowcodeError
from shallowcode.facts.retrieval.catalogue import Mention
from shallowcode.facts.retrieval.index import LUCENE_FOLDER, Index
from shallowcode.facts.retrieval.recipe import Recipe
from shallowcode.files.output import replacing
from shallowcode.resources import DATA
from shallowcode.store.adaptation import ADAPTATION, Adaptation, read_adaptation
from shallowcode.store.cache import cached_index
from shallowcode.store.local_names import Lexicon, read_local_names, with_local_names
from shallowcode.store.manifest import FORMAT, MANIFEST, Card, Manifest, read_manifest, write_stored
from shallowcode.store.notes_used import UNRECORDED, NotesUsed
from shallowcode.store.releases import calendar_of
from shallowcode.store.scorers import load_scorers, save_scorers
from shallowcode.terminology.concepts import Key, Terminology
from shallowcode.terminology.sources import read_sources

DEFAULT_MODEL = "icd10"
INDEX_FOLDER = "index"

_LABELS = "labels.json"


def locate(name_or_folder: str | Path) -> Path:
    """A built-in model's name, or a folder. `./icd10` names a folder that is called like a built-in model."""
    built_in = {path.parent.name: path.parent for path in (DATA / "models").glob(f"*/{MANIFEST}")}
    if isinstance(name_or_folder, str) and name_or_folder.lower() in built_in:
        return built_in[name_or_folder.lower()]
    if not Path(name_or_folder).is_dir():
        raise ShallowcodeError(f"{name_or_folder}: neither a folder nor a built-in model ({', '.join(built_in)})")
    return Path(name_or_folder)


def check_destination(folder: Path) -> None:
    """A model takes the place of nothing, of an empty folder, or of a folder that holds only a model."""
    if not folder.exists():
        return
    if not folder.is_dir():
        raise ShallowcodeError(f"{folder}: is a file; name a folder for the model")
    try:
        model_files = {MANIFEST, *json.loads((folder / MANIFEST).read_bytes())["files"]}
    except (OSError, ValueError, KeyError, TypeError):
        model_files = set()
    files = (path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
    if (other := next((name for name in files if name not in model_files), None)) is not None:
        raise ShallowcodeError(f"{folder}: holds {other}, which is no part of a model; name a new or empty folder")


def save_model(
    model: Model,
    card: Card,
    folder: Path,
    *,
    used: NotesUsed = UNRECORDED,
    with_index: bool = True,
    base: Path | None = None,
    more: Callable[[Path], None] | None = None,
) -> Manifest:
    """Without its index, which only a built-in terminology allows, a model builds it on first use.

    One with the index and the mentions of the folder `base` stores an index only if that does.
    `more` writes further files into the folder.
    """
    index = model.index
    check_destination(folder)
    with replacing(folder, folder=True) as draft:
        used.save(draft)
        if base:
            _copy_wording(base, draft)
        else:
            _save_wording(model, draft, with_index=with_index)
        if model.adaptation:
            only_local = model.seen - load_labels(draft, index.terminology).seen
            Adaptation(model.adaptation, _keys(only_local, index.terminology)).save(draft)
        if more:
            more(draft)
        manifest = Manifest(
            format=FORMAT,
            card=card,
            terminologies=index.terminology.releases,
            recipe=replace(index.recipe, sources=tuple(Path(source).name for source in index.recipe.sources)),
            **save_scorers(model.classifiers, model.selector, draft),
            files={},
        )
        return write_stored(manifest, draft)


def _save_wording(model: Model, folder: Path, *, with_index: bool) -> None:
    concepts = model.index.terminology.concepts
    labels = {
        "mentions": [(concepts[at].system, concepts[at].code, text) for at, text in model.mentions],
        "seen": _keys(model.seen, model.index.terminology),
    }
    (folder / _LABELS).write_text(json.dumps(labels, separators=(",", ":")), encoding="utf-8")
    if with_index:
        shutil.copytree(model.index.lucene_folder, folder / INDEX_FOLDER / LUCENE_FOLDER)
        model.index.save(folder / INDEX_FOLDER)


def _copy_wording(base: Path, folder: Path) -> None:
    """With the base's very `labels.json`, it shares the base's index in the cache."""
    for name in read_manifest(base).files:
        if name == _LABELS or name.startswith(f"{INDEX_FOLDER}/"):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(base / name, folder / name)


def _keys(concepts: Collection[int], terminology: Terminology) -> tuple[Key, ...]:
    return tuple((terminology.concepts[at].system, terminology.concepts[at].code) for at in sorted(concepts))


def has_index(manifest: Manifest) -> bool:
    return any(name.startswith(f"{INDEX_FOLDER}/") for name in manifest.files)


def load_model(folder: Path, *, lexicon: Path | None = None) -> tuple[Model, Manifest]:
    """`lexicon` is a user's table of further names, which join the index."""
    manifest = read_manifest(folder)

    def from_sources() -> tuple[Terminology, Sequence[Mention]]:
        terminology = read_sources(manifest.recipe.sources, lexicon=manifest.recipe.lexicon)
        return terminology, load_labels(folder, terminology).mentions

    if has_index(manifest):
        index = Index.load(folder / INDEX_FOLDER, manifest.recipe)
    else:
        index = cached_index(manifest.recipe, manifest.files[_LABELS], from_sources)
        # A later release may build it from a newer terminology.
        manifest = manifest.model_copy(update={"terminologies": index.terminology.releases})
    added = read_adaptation(folder) if ADAPTATION in manifest.files else Adaptation()
    taught = cache(partial(_taught, (folder / _LABELS).read_bytes(), index.terminology, added.seen))
    calendar = calendar_of(manifest, folder, lambda _: index.terminology)
    local = read_local_names(lexicon, index.terminology, calendar) if lexicon else Lexicon({}, ())
    if local.by_concept:
        index = _with_names(index, taught, manifest.version, local.by_concept)
    classifiers, selector = load_scorers(folder, manifest)
    return Model(index, classifiers, selector, taught, added.steps, calendar, local.other_releases), manifest


def load_labels(folder: Path, terminology: Terminology) -> Taught:
    """A model's training mentions and the concepts that it had labels for, as far as the terminology has them."""
    return _taught((folder / _LABELS).read_bytes(), terminology)


def _taught(stored: bytes, terminology: Terminology, also_seen: Sequence[Key] = ()) -> Taught:
    labels, position = json.loads(stored), terminology.position
    mentions = ((position.get((system, code)), text) for system, code, text in labels["mentions"])
    seen = (position.get((system, code)) for system, code in (*labels["seen"], *also_seen))
    known = [Mention(at, text) for at, text in mentions if at is not None]
    return Taught(known, frozenset(at for at in seen if at is not None))


def _with_names(index: Index, taught: Callable[[], Taught], version: str, names: dict[int, list[str]]) -> Index:
    recipe: Recipe = replace(index.recipe, sources=())  # The model's version stands for its sources.
    return cached_index(
        recipe, [version, names], lambda: (with_local_names(index.described(), names), taught().mentions), private=True
    )
