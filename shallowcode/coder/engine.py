"""A shallow model at work: from a batch of notes to their facts and codes."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from shallowcode.coder.coder import Found, Options
from shallowcode.coder.model import Model
from shallowcode.codesets.choice import selection_for
from shallowcode.facts.mentions import facts_of
from shallowcode.facts.retrieval.batch import Encoder, Piece
from shallowcode.facts.retrieval.windows import ArrayRetriever, LuceneRetriever, Retriever
from shallowcode.facts.stages import find_candidates
from shallowcode.problems.proposals import Case, Proposal, case_of
from shallowcode.records import Code, Evidence, Fact, Note
from shallowcode.text.document import Document
from shallowcode.text.tagging import Tagger

# A longer note is searched in pieces, so that memory does not grow with it.
_PIECE_PASSAGES = 1000


class SecondScorer(Protocol):
    """Rescores each note's proposals, may add to them, and puts the best first."""

    threshold: float

    def __call__(
        self, notes: Sequence[Note], cases: Sequence[Case], proposals: Sequence[Sequence[Proposal]]
    ) -> list[list[Proposal]]: ...


class ShallowEngine:
    def __init__(self, model: Model, options: Options, second: SecondScorer | None = None) -> None:
        self._model, self._options, self._second = model, options, second
        index, pipeline = model.index, model.classifiers.settings.spacy
        self._encoder = Encoder(index, Tagger(pipeline) if pipeline else None)
        self._retriever: Retriever = LuceneRetriever(index) if options.retriever == "lucene" else ArrayRetriever(index)
        self._selection = selection_for(model.selector, index)

    def __call__(self, notes: Sequence[Note]) -> Iterator[Found]:
        with _without_collection():
            return iter(self._found(notes))

    def _found(self, notes: Sequence[Note]) -> list[Found]:
        documents = [self._encoder.read(note.text) for note in notes]
        cases = [
            self._selection.code_set.completed(case_of(note, document, facts, self._options.setting))
            for note, document, facts in zip(notes, documents, self._facts(documents), strict=True)
        ]
        proposals = self._selection.select(cases)
        if self._second:
            proposals = self._second(notes, cases, proposals)
        return list(map(self._shown, (case.facts for case in cases), proposals))

    def _facts(self, documents: Sequence[Document]) -> list[list[Fact]]:
        found: list[list[Fact]] = [[] for _ in documents]
        for notes, pieces in _batches(documents):
            candidates = find_candidates(self._encoder.encode_pieces(pieces), self._model.index, self._retriever)
            judgement = self._model.classifiers.judge(candidates)
            reasons = judgement if self._options.explain else None
            by_piece = facts_of(candidates, self._model.classifiers, judgement.scores, reasons)
            for at, facts in zip(notes, by_piece, strict=True):
                found[at] += facts
        return found

    def _shown(self, facts: Sequence[Fact], proposals: Sequence[Proposal]) -> Found:
        """The facts and codes that reach their thresholds. A code brings its best fact along, however weak."""
        threshold, model = self._options.threshold, self._model
        least_fact = model.classifiers.threshold if threshold is None else threshold
        least_code = (self._second or model.selector).threshold if threshold is None else threshold
        chosen = [proposal for proposal in proposals if proposal.score >= least_code][: self._options.top]
        shown = {at for at, fact in enumerate(facts) if fact.score >= least_fact}
        shown.update(max(proposal.facts, key=lambda at: facts[at].score) for proposal in chosen if proposal.facts)
        place = {at: number for number, at in enumerate(sorted(shown))}
        codes = (
            Code(
                code=proposal.code,
                system=proposal.system,
                name=proposal.name,
                score=proposal.score,
                evidence=tuple(
                    Evidence(fact=place[at], spans=facts[at].spans, text=facts[at].text)
                    for at in proposal.facts
                    if at in place
                )
                + proposal.words,
                flags=tuple(proposal.flags),
            )
            for proposal in chosen
        )
        return tuple(facts[at] for at in place), tuple(codes)


@contextmanager
def _without_collection() -> Iterator[None]:
    """A batch's tokens form no cycles, yet would set off full collections that take a tenth of the time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _batches(documents: Sequence[Document]) -> Iterator[tuple[list[int], list[Piece]]]:
    """Pieces to search together, with the position of each one's note. Where a note is cut depends on it alone."""
    notes, pieces, size = [], [], 0
    for at, document in enumerate(documents):
        for first in range(0, len(document.passages.first), _PIECE_PASSAGES):
            notes.append(at)
            pieces.append(Piece(document, document.passages.take(slice(first, first + _PIECE_PASSAGES))))
            size += len(pieces[-1].passages.first)
            if size >= _PIECE_PASSAGES:
                yield notes, pieces
                notes, pieces, size = [], [], 0
    if pieces:
        yield notes, pieces
