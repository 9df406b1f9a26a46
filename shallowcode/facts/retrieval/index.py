"""The index as coding uses it, and its folder on disk."""

import json
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from shallowcode.facts.retrieval import statistics
from shallowcode.facts.retrieval.catalogue import LEXICON, LOCAL, SYNONYM, TITLE, Catalogue, Descriptions
from shallowcode.facts.retrieval.lucene import Postings
from shallowcode.facts.retrieval.recipe import Recipe
from shallowcode.facts.retrieval.statistics import Statistics
from shallowcode.learn.arrays import Array, offsets, stable_hash
from shallowcode.learn.kept import kept
from shallowcode.learn.packed import Packed, pack
from shallowcode.terminology.concepts import PROCEDURE, Concept, Terminology
from shallowcode.terminology.hierarchy import Hierarchy, hierarchy_of
from shallowcode.terminology.stored import StoredTerminology, save_terminology

LUCENE_FOLDER = "lucene"

Arrays = TypeVar("Arrays", bound=NamedTuple)


@dataclass(frozen=True)
class Index:
    terminology: Terminology
    recipe: Recipe
    lucene_folder: Path
    texts: Sequence[str]
    stems: list[str]
    forms: dict[str, int]
    descriptions: Descriptions
    postings: Postings
    statistics: Statistics
    hierarchy: Hierarchy
    is_procedure: Array
    # Only an index in the cache has one.
    name: str | None = None

    @classmethod
    def of(cls, catalogue: Catalogue, hierarchy: Hierarchy | None = None, *, keep: Array | None = None) -> Self:
        """The index with all of the catalogue's mentions, or with those that the mask `keep` picks."""
        postings, numbers = statistics.compute(catalogue, catalogue.mentioned[slice(None) if keep is None else keep])
        return cls(
            catalogue.terminology,
            catalogue.recipe,
            catalogue.lucene_folder,
            catalogue.texts,
            catalogue.stems,
            catalogue.forms,
            catalogue.descriptions,
            postings,
            numbers,
            hierarchy or hierarchy_of(catalogue.terminology),
            _is_procedure(catalogue.terminology),
        )

    def kept(self, name: str, make: Callable[[], Sequence[Array]]) -> Sequence[Array]:
        """Arrays that follow from the index. They are worked out once if it has a name, and else at each start."""
        return kept(self.name and f"{self.name}-{name}", make)

    @cached_property
    def stem_array(self) -> Array:
        return np.array(self.stems, object)

    @cached_property
    def stem_hashes(self) -> Array:
        return self.kept("stem-hashes", lambda: [np.array(list(map(stable_hash, self.stems)), np.int64)])[0]

    @cached_property
    def synonym_starts(self) -> Array:
        """Where each term's `synonym_keys` start."""
        return np.searchsorted(self.statistics.synonym_keys, np.arange(len(self.stems) + 1) * len(self.stems))

    @cached_property
    def usage_starts(self) -> Array:
        """Where each concept's `usage_keys` start."""
        return offsets(np.bincount(self.statistics.usage_keys // len(self.stems), minlength=len(self.is_procedure)))

    def described(self) -> Terminology:
        """The terminology with the descriptions that it was indexed by, to build another index from."""
        names: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
        for key, text in zip(zip(*(c.tolist() for c in self.descriptions[:2]), strict=True), self.texts, strict=True):
            names[key].append(text)
        concepts = (
            replace(
                concept,
                descriptions=(*(names.get((at, TITLE)) or [""]), *names.get((at, SYNONYM), ())),
                lexicon=tuple(names.get((at, LEXICON), ())),
                local_names=tuple(names.get((at, LOCAL), ())),
            )
            for at, concept in enumerate(self.terminology.concepts)
        )
        return self.terminology.with_concepts(concepts)

    def save(self, folder: Path) -> None:
        """Write all but the Lucene index, which is built in its place."""
        save_terminology(self.terminology, folder)
        pack(self.texts, folder, "texts")
        np.save(folder / "is_procedure.npy", self.is_procedure)
        words = {"releases": self.terminology.releases, "stems": self.stems, "forms": self.forms}
        (folder / "words.json").write_text(json.dumps(words, separators=(",", ":")), encoding="utf-8")
        for arrays in (self.descriptions, self.postings, self.statistics, self.hierarchy):
            for name, array in arrays._asdict().items():
                np.save(folder / f"{type(arrays).__name__.lower()}.{name}.npy", array)

    @classmethod
    def load(cls, folder: Path, recipe: Recipe) -> Self:
        words = json.loads((folder / "words.json").read_text(encoding="utf-8"))
        if "concepts" in words:
            terminology, texts = _terminology_of_format_1(words), words["texts"]
            is_procedure = _is_procedure(terminology)
        else:
            terminology, texts = StoredTerminology(folder, words["releases"]), Packed(folder, "texts")
            is_procedure = np.load(folder / "is_procedure.npy")
        return cls(
            terminology,
            recipe,
            folder / LUCENE_FOLDER,
            texts,
            words["stems"],
            words["forms"],
            _mapped(Descriptions, folder),
            _mapped(Postings, folder),
            _mapped(Statistics, folder),
            _mapped(Hierarchy, folder),
            is_procedure,
        )


def _is_procedure(terminology: Terminology) -> Array:
    return np.array([concept.type == PROCEDURE for concept in terminology.concepts], bool)


def _terminology_of_format_1(words: dict[str, Any]) -> Terminology:
    """It has a column for each field."""
    columns = ([tuple(cell) if type(cell) is list else cell for cell in cells] for cells in words["concepts"].values())
    rows = (dict(zip(words["concepts"], row, strict=True)) for row in zip(*columns, strict=True))
    return Terminology((Concept(**row) for row in rows), words["releases"])


def _mapped(kind: type[Arrays], folder: Path) -> Arrays:
    """Copy-on-write maps look writable to numba, so one compiled kernel serves built and loaded indexes."""
    paths = (folder / f"{kind.__name__.lower()}.{name}.npy" for name in kind._fields)
    return kind._make(np.asarray(np.load(path, mmap_mode="c")) for path in paths)
