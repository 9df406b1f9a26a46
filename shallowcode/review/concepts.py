"""What the page asks of the terminology: search, a code's notes, and what to swap it for."""

import threading
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from shallowcode.coder.lookup import concept_info
from shallowcode.coder.model import Model
from shallowcode.facts.retrieval.batch import Encoder, Piece
from shallowcode.facts.retrieval.windows import ArrayRetriever
from shallowcode.facts.stages import find_candidates
from shallowcode.records import Span
from shallowcode.review.decisions import UnfitError
from shallowcode.review.entries import Entry
from shallowcode.review.search import Search
from shallowcode.review.tabular import TITLES, tabular_notes
from shallowcode.terminology import icd10cm
from shallowcode.terminology.retirement import retirement
from shallowcode.text.tagging import Tagger

_RESULTS, _NEAR_MISSES, _RELATIVES = 20, 5, 60

Choice = dict[str, Any]


class Concepts:
    def __init__(self, model: Model) -> None:
        self._model, self._index = model, model.index
        self._search = Search(model)
        pipeline = model.classifiers.settings.spacy
        self._encoder = Encoder(model.index, Tagger(pipeline) if pipeline else None)
        self._retriever = ArrayRetriever(model.index)
        self._lock = threading.Lock()
        self._tabular = (
            tabular_notes() if self._index.terminology.releases.get(icd10cm.SYSTEM) == icd10cm.RELEASE else {}
        )
        name = model.index.texts[0]
        self._near_misses(name, [(0, len(name))], False)  # Loads the kernels now, and not at the first swap.

    def named(self, entries: Iterable[Entry], known: Iterable[Entry]) -> list[Entry]:
        """With the terminology's names. A code that it lacks passes only if the item had it, from another model."""
        names = {(earlier.system, earlier.code): earlier.name for earlier in known}
        found = []
        for entry in entries:
            key = entry.system, entry.code
            name = names[key] if key in names else self._index.terminology.concepts[self._at(*key)].name
            found.append(entry.model_copy(update={"name": name}))
        return found

    def search(self, query: str) -> list[Choice]:
        return self._choices(self._search.find(query, _RESULTS), "")

    def alternatives(self, system: str, code: str, text: str, spans: Sequence[Span]) -> list[Choice]:
        """Other codes that matched these words of the note, and then the code's parents, children and siblings."""
        terminology = self._index.terminology
        if (system, code) not in terminology.position and (successors := terminology.successors(code, system)):
            known = (terminology.position.get((system, successor)) for successor in successors)
            return self._choices((at for at in known if at is not None), "successor")
        at, tree = self._at(system, code), self._index.hierarchy

        def children(of: int) -> list[int]:
            return tree.children[tree.child_starts[of] : tree.child_starts[of + 1]].tolist()

        parents = tree.parents[tree.parent_starts[at] : tree.parent_starts[at + 1]].tolist()
        kin = {
            "parent": parents,
            "child": children(at),
            "sibling": [child for parent in parents for child in children(parent)],
        }
        near = self._near_misses(text, spans, bool(self._index.is_procedure[at])) if spans else []
        near = [other for other in near if other != self._index.terminology.found_as(at)][:_NEAR_MISSES]
        found, taken = [], {at}
        for relation, concepts in ({"near miss": near} | kin).items():
            fresh = [other for other in dict.fromkeys(concepts) if other not in taken][:_RELATIVES]
            found += self._choices(fresh, relation)
            taken.update(fresh)
        return found

    def _near_misses(self, text: str, spans: Sequence[Span], is_procedure: bool) -> list[int]:
        document = self._encoder.read(text)
        at = np.flatnonzero(document.passages.owned_end >= spans[-1][1])[:1]
        if not len(at):
            return []
        with self._lock:
            batch = self._encoder.encode_pieces([Piece(document, document.passages.take(at))])
            found = find_candidates(batch, self._index, self._retriever)
            scores = self._model.classifiers.judge(found).scores.match
        words, tokens = found.aligned.token, found.batch.tokens
        inside = np.logical_or.reduce(
            [(tokens.start[words] < end) & (start < tokens.end[words]) for start, end in spans]
        )
        shared = np.bincount(found.aligned.owner, inside, len(found))
        outside = np.bincount(found.aligned.owner, minlength=len(found)) - shared
        rows = np.flatnonzero((shared > outside) & (found.procedure == is_procedure))
        # A cluster with words of its own is more likely another mention than another reading of this one.
        order = np.lexsort((-scores[rows] * shared[rows], outside[rows]))
        return list(dict.fromkeys(found.clusters.concept[rows[order]].tolist()))

    def notes(self, system: str, code: str) -> dict[str, Any]:
        """Its own notes and, since they hold for it too, its ancestors'."""
        at, terminology = self._at(system, code), self._index.terminology
        info = concept_info(self._index, at)
        tree = self._index.hierarchy
        line = [
            terminology.concepts[position]
            for position in (at, *tree.ancestors[tree.ancestor_starts[at] : tree.ancestor_starts[at + 1]])
        ]
        if system == icd10cm.SYSTEM and self._tabular:
            notes = [
                (kind, text, concept.code) for concept in line for kind, text in self._tabular.get(concept.code, ())
            ]
            notes.sort(key=lambda note: list(TITLES.values()).index(note[0]))
        else:
            kinds = {
                "Includes": info.synonyms,
                "Excludes1: not coded here": info.excludes,
                "Code first": info.code_first,
            }
            notes = [(kind, text, code) for kind, texts in kinds.items() for text in texts]
        return self._choices([at], "")[0] | {
            "path": [f"{concept.code} {concept.name}" for concept in line[:0:-1]],
            "notes": [{"kind": kind, "text": text, "of": of} for kind, text, of in notes],
        }

    def _at(self, system: str, code: str) -> int:
        if (at := self._index.terminology.position.get((system, code))) is None:
            unknown = f"{code[:40]} is not a code of the model's terminology"
            raise UnfitError(retirement(self._index.terminology, code, system) or unknown)
        return at

    def _choices(self, positions: Iterable[int], relation: str) -> list[Choice]:
        concepts = (self._index.terminology.concepts[at] for at in positions)
        return [
            {name: getattr(concept, name) for name in ("code", "system", "name", "billable")} | {"relation": relation}
            for concept in concepts
        ]
