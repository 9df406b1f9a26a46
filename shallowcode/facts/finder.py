"""Section 3 of the paper from end to end: documents in, facts out."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from shallowcode.facts.mentions import facts_of
from shallowcode.facts.retrieval.batch import Encoder, Piece
from shallowcode.facts.retrieval.index import Index
from shallowcode.facts.retrieval.windows import ArrayRetriever, Retriever
from shallowcode.facts.stages import Classifiers, find_candidates
from shallowcode.learn.arrays import offsets
from shallowcode.records import Fact
from shallowcode.text.conventions import USUAL, Conventions
from shallowcode.text.document import Document
from shallowcode.text.tagging import Tagger

# A longer note is searched in pieces of about this many tokens, so that memory does not grow with it.
_PIECE_TOKENS = 8_000
# Whole notes are searched together up to this many.
_BATCH_TOKENS = 25_000


class FactFinder:
    """Its `encoder` reads a text into the document that it takes."""

    def __init__(
        self,
        index: Index,
        classifiers: Classifiers,
        retriever: Retriever | None = None,
        conventions: Conventions = USUAL,
    ) -> None:
        self._index, self._classifiers, self._retriever = index, classifiers, retriever or ArrayRetriever(index)
        pipeline = classifiers.settings.spacy
        self.encoder = Encoder(index, Tagger(pipeline) if pipeline else None, conventions)

    def find(self, documents: Sequence[Document], *, explain: bool = False) -> list[list[Fact]]:
        found: list[list[Fact]] = [[] for _ in documents]
        for notes, pieces in _batches(documents):
            candidates = find_candidates(self.encoder.encode_pieces(pieces), self._index, self._retriever)
            candidates = self._classifiers.screened(candidates)
            judgement = self._classifiers.judge(candidates)
            by_piece = facts_of(candidates, self._classifiers, judgement.scores, judgement if explain else None)
            for at, facts in zip(notes, by_piece, strict=True):
                found[at] += facts
        return found


def _batches(documents: Sequence[Document]) -> Iterator[tuple[list[int], list[Piece]]]:
    """Pieces to search together, with the position of each one's note. Where a note is cut depends on it alone."""
    notes, pieces, size = [], [], 0
    for at, document in enumerate(documents):
        passages = document.passages
        tokens = offsets(passages.end - passages.first + passages.label_end - passages.label_first)
        cuts = tokens.searchsorted(range(0, tokens[-1], _PIECE_TOKENS)).tolist()
        for first, end in pairwise(dict.fromkeys([*cuts, len(passages.first)])):
            notes.append(at)
            pieces.append(Piece(document, passages if len(cuts) == 1 else passages.take(slice(first, end))))
            size += tokens[end] - tokens[first]
            if size >= _BATCH_TOKENS or len(cuts) > 1:
                yield notes, pieces
                notes, pieces, size = [], [], 0
    if pieces:
        yield notes, pieces
