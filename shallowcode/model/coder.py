"""The coder: notes in, coded notes out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from shallowcode.model.facts import facts_of
from shallowcode.model.model import Model
from shallowcode.model.stages import find_candidates
from shallowcode.records import MAX_CHARACTERS, Code, CodedNote, Evidence, Fact, ModelInfo, Note
from shallowcode.retrieval.batch import Encoder
from shallowcode.retrieval.windows import ArrayRetriever, LuceneRetriever, Retriever
from shallowcode.selection.procedures.axes import settle_axes
from shallowcode.selection.proposals import Proposal, reading_of
from shallowcode.selection.selector import Selection
from shallowcode.text.passages import Passage, passages
from shallowcode.text.tagging import Tagger

RETRIEVERS = ("arrays", "lucene")

_BATCH_CHARACTERS = 60_000
_BATCH_NOTES = 500
# A longer note is searched in pieces, so that memory does not grow with it.
_PIECE_PASSAGES = 1000


@dataclass(frozen=True, kw_only=True)
class Options:
    setting: str | None = None
    explain: bool = False
    retriever: str = "arrays"
    threshold: float | None = None
    top: int | None = None


class Coder:
    """Codes notes with one model. `shallowcode.load` makes one."""

    def __init__(self, model: Model, info: ModelInfo, options: Options) -> None:
        self.info = info
        self._model = model
        self._options = options
        index, pipeline = model.index, model.classifiers.settings.spacy
        self._encoder = Encoder(index, Tagger(pipeline) if pipeline else None)
        self._retriever: Retriever = LuceneRetriever(index) if options.retriever == "lucene" else ArrayRetriever(index)
        self._selection = Selection(model.selector, index)

    def code(self, text: str | Note) -> CodedNote:
        """Code one note."""
        return next(self.pipe([text]))

    def pipe(self, notes: Iterable[str | Note]) -> Iterator[CodedNote]:
        """Code notes lazily and in order. A bare text gets its position, from 1, as its id."""
        if isinstance(notes, str):
            raise TypeError("pipe takes several notes; give one text to code()")
        batch: list[Note] = []
        size = 0
        for number, given in enumerate(notes, 1):
            batch.append(Note(str(number), given) if isinstance(given, str) else given)
            size += len(batch[-1].text)
            if size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_NOTES:
                yield from self._code_batch(batch)
                batch, size = [], 0
        yield from self._code_batch(batch)

    def _code_batch(self, notes: Sequence[Note]) -> Iterator[CodedNote]:
        sound = [note for note in notes if refusal(note) is None]
        readings = [
            settle_axes(reading_of(note, facts, self._options.setting), self._model.index.terminology)
            for note, facts in zip(sound, self._facts(sound), strict=True)
        ]
        results = zip(readings, self._selection.select(readings), strict=True)
        for note in notes:
            if (error := refusal(note)) is not None:
                yield CodedNote(id=note.id, meta=note.meta, model=self.info, error=error)
                continue
            reading, proposals = next(results)
            facts, codes = self._shown(reading.facts, proposals)
            yield CodedNote(id=note.id, meta=note.meta, model=self.info, facts=facts, codes=codes)

    def _facts(self, notes: Sequence[Note]) -> list[list[Fact]]:
        found: list[list[Fact]] = [[] for _ in notes]
        for pieces in _pieces(notes):
            batch = self._encoder.encode_passages([notes[at].text for at, _ in pieces], [own for _, own in pieces])
            candidates = find_candidates(batch, self._model.index, self._retriever)
            judgement = self._model.classifiers.judge(candidates)
            reasons = judgement if self._options.explain else None
            by_piece = facts_of(candidates, self._model.classifiers, judgement.scores, reasons)
            for (at, _), facts in zip(pieces, by_piece, strict=True):
                found[at] += facts
        return found

    def _shown(self, facts: Sequence[Fact], proposals: Sequence[Proposal]) -> tuple[tuple[Fact, ...], tuple[Code, ...]]:
        """The facts and codes that reach their thresholds. A code brings its best fact along, however weak."""
        threshold, model = self._options.threshold, self._model
        least_fact = model.classifiers.threshold if threshold is None else threshold
        least_code = model.selector.threshold if threshold is None else threshold
        chosen = [proposal for proposal in proposals if proposal.score >= least_code][: self._options.top]
        shown = {at for at, fact in enumerate(facts) if fact.score >= least_fact}
        shown.update(max(proposal.facts, key=lambda at: facts[at].score) for proposal in chosen)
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
                ),
                flags=tuple(proposal.flags),
            )
            for proposal in chosen
        )
        return tuple(facts[at] for at in place), tuple(codes)


def refusal(note: Note) -> str | None:
    """Why a note cannot be coded."""
    if note.error is None and len(note.text) > MAX_CHARACTERS:
        return f"note {note.id} has {len(note.text):,} characters, above the limit of {MAX_CHARACTERS:,}"
    return note.error


def _pieces(notes: Sequence[Note]) -> Iterator[list[tuple[int, list[Passage]]]]:
    """Batches of a note's position and some of its passages. Where a note is cut depends on it alone."""
    batch: list[tuple[int, list[Passage]]] = []
    size = 0
    for at, note in enumerate(notes):
        remaining = passages(note.text)
        while piece := list(islice(remaining, _PIECE_PASSAGES)):
            batch.append((at, piece))
            size += len(piece)
            if size >= _PIECE_PASSAGES:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch
