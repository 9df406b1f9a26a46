"""A model's manifest, `manifest.json`. `docs/models.md` describes the format."""

import hashlib
import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from shallowcode.errors import ShallowcodeError
from shallowcode.facts.retrieval.recipe import Recipe
from shallowcode.facts.settings import Settings
from shallowcode.files.faults import naming
from shallowcode.records import ModelInfo
from shallowcode.store.notes_used import NOTES_USED, NotesUsed

# What shallow and layered models are written in, and the newest that this release reads.
FORMAT = 3
MANIFEST = "manifest.json"
SHALLOW = "shallow"
# The file that makes a shallow model a fused one.
FUSION = "fusion.json"


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Card(_Part):
    """What a model was made from. `scores` are F1 on the development notes, or else cross-validated.

    Of an adapted model, `before` has the base's, `kept` says what changed, and `limits` what its labels were silent on.
    """

    name: str
    trained_on: tuple[str, ...]
    notes: int
    adapted_from: str | None = None
    scores: dict[str, float] = {}
    before: dict[str, float] = {}
    kept: tuple[str, ...] = ()
    limits: tuple[str, ...] = ()
    notice: str = "This model holds phrases from its training notes. Protect it as you do them."


class Step(_Part):
    """A refinement. `trees` names its classifier's files."""

    trees: str | None
    slope: float
    intercept: float


class Scoring(_Part):
    threshold: float
    steps: tuple[Step, ...]


class Stored(_Part):
    """What the manifest of every kind of model holds. `files` are the digests of its other files."""

    format: int = 1
    card: Card
    terminologies: dict[str, str]
    files: dict[str, str] = {}

    @property
    def version(self) -> str:
        """Changes with anything that could change a result."""
        essence = (
            self.model_dump(exclude={"card", "files"}),
            {n: d for n, d in self.files.items() if "lucene/" not in n and not n.endswith(NOTES_USED)},
        )
        return hashlib.sha256(json.dumps(essence, sort_keys=True).encode()).hexdigest()[:12]


class Manifest(Stored):
    """A shallow model's manifest. Those of other models name their `kind`, and this one is known by naming none."""

    recipe: Recipe
    settings: Settings
    facts: Scoring
    codes: Scoring
    guidelines: bool
    procedures: bool = False
    ranker: bool = False
    first: Step | None = None
    least_alone: float = 1.0
    files: dict[str, str]


_Kind = TypeVar("_Kind", bound=Stored)


def info_of(manifest: Stored) -> ModelInfo:
    return ModelInfo(name=manifest.card.name, version=manifest.version, terminologies=manifest.terminologies)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def digests(folder: Path) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): digest(path) for path in sorted(folder.rglob("*")) if path.is_file()}


def damage(folder: Path, files: dict[str, str]) -> str | None:
    """What is wrong with the first file that is not as it was written."""
    for name, expected in files.items():
        if not (folder / name).is_file():
            return f"{folder / name} is missing"
        with naming(folder / name):
            if digest(folder / name) != expected:
                return f"{folder / name} is not as it was written"
    return None


def write_stored(manifest: _Kind, folder: Path) -> _Kind:
    """With the digests of the folder's files as they are now."""
    manifest = manifest.model_copy(update={"files": digests(folder)})
    (folder / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")
    return manifest


def record_notes(folder: Path, used: NotesUsed) -> None:
    """Replace the record of a model that is not yet in use. Its version stays."""
    content = json.loads((folder / MANIFEST).read_bytes())
    used.save(folder)
    content["files"][NOTES_USED] = digest(folder / NOTES_USED)
    (folder / MANIFEST).write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")


def _content(folder: Path) -> dict[str, Any]:
    path = folder / MANIFEST
    if not path.is_file():
        raise ShallowcodeError(f"{folder}: not a model, since it has no {MANIFEST}")
    try:
        with naming(path):
            content = json.loads(path.read_bytes())
    except ValueError:
        raise ShallowcodeError(f"{path}: the model is damaged: not valid JSON") from None
    if not isinstance(content, dict):
        raise ShallowcodeError(f"{path}: the model is damaged: not a JSON object")
    if isinstance(stored := content.get("format"), int) and stored > FORMAT:
        raise ShallowcodeError(f"{path}: format {stored} is newer than this release reads; upgrade shallowcode")
    return _upgraded(content)


def _upgraded(content: dict[str, Any]) -> dict[str, Any]:
    """Before format 3, a recipe's `lexicon` also switched on what now has settings of its own."""
    recipe = content.get("recipe") if content.get("kind") != "deep" else None  # A deep model's is of its training.
    if content.get("format", 1) in (1, 2) and isinstance(recipe, dict):
        implied = dict.fromkeys(("equivalents", "masks", "whole_procedures"), recipe.get("lexicon", False))
        return content | {"recipe": implied | recipe}
    return content


def kind_of(folder: Path) -> str:
    return str(_content(folder).get("kind", SHALLOW))


def corpora_of(folder: Path) -> tuple[str, ...]:
    """The names of what a model of any kind was trained on."""
    return Card.model_validate(_content(folder)["card"]).trained_on


def read_stored(kind: type[_Kind], folder: Path) -> _Kind:
    """The manifest of a model of this kind whose files are all whole."""
    wanted = kind.model_fields["kind"].default if "kind" in kind.model_fields else SHALLOW
    if (found := kind_of(folder)) != wanted:
        raise ShallowcodeError(f"{folder}: is a {found} model, and this needs a {wanted} one")
    try:
        manifest = kind.model_validate(_content(folder))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        raise ShallowcodeError(f"{folder / MANIFEST}: the model is damaged: {where}: {first['msg']}") from None
    if fault := damage(folder, manifest.files):
        raise ShallowcodeError(f"the model is damaged: {fault}; copy or train it again")
    return manifest


def read_manifest(folder: Path) -> Manifest:
    return read_stored(Manifest, folder)
