"""The coder: notes in, coded notes out."""

import datetime
import gc
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

from shallowcode.coder.encounters.offsets import by_note
from shallowcode.coder.local.rules import Rules
from shallowcode.errors import ShallowcodeError
from shallowcode.notes.markup.plain import plain_note
from shallowcode.notes.objects import Given, as_notes
from shallowcode.notes.setting import setting_of
from shallowcode.records import MAX_CHARACTERS, Code, CodedNote, Fact, ModelInfo, Note, NoteInfo

RETRIEVERS = ("arrays", "lucene")

_BATCH_CHARACTERS = 120_000
_BATCH_NOTES = 500
# For all coders, since they share memos and the switch of the garbage collector. Their kernels hold the GIL anyway.
_ONE_AT_A_TIME = threading.RLock()


@dataclass(frozen=True, kw_only=True)
class Options:
    """From the score `offered`, facts and codes below their thresholds are given too. Such codes have no `sequence`."""

    setting: str | None = None
    kind: str | None = None
    explain: bool = False
    retriever: str = "arrays"
    threshold: float | None = None
    top: int | None = None
    offered: float | None = None
    rules: Rules | None = None
    date: datetime.date | None = None


class Found(NamedTuple):
    """A model that does not tell kinds of note apart gives neither `kind` nor `setting`.

    `with_reasons` gives the facts with their `not_coded`, which takes time.
    Offsets count an encounter's whole text, and `kinds` are those of its notes.
    `releases` names those that the note's date chose.
    """

    facts: tuple[Fact, ...]
    codes: tuple[Code, ...]
    kind: str | None = None
    setting: str | None = None
    with_reasons: Callable[[], tuple[Fact, ...]] | None = None
    kinds: Sequence[str] = ()
    releases: Mapping[str, str] | None = None


# What every kind of model provides: the facts and codes of each note in a batch.
Engine = Callable[[Sequence[Note]], Iterator[Found]]


class Coder:
    """Codes notes with one model. `shallowcode.load` makes one. Threads may share it, and take turns by the batch."""

    def __init__(self, engine: Engine, info: ModelInfo, options: Options, *, reasons: bool = False) -> None:
        self.info = info
        self._engine, self._options, self._reasons = engine, options, reasons or options.explain

    def with_reasons(self) -> "Coder":
        """The same coder, which also says why a fact was not coded."""
        return Coder(self._engine, self.info, self._options, reasons=True)

    def code(self, text: Given) -> CodedNote:
        """Code one note."""
        return next(self.pipe([text]))

    def pipe(self, notes: Iterable[Given]) -> Iterator[CodedNote]:
        """Code notes lazily and in order: texts, `Note`s, `(id, text)` pairs, dicts, a DataFrame or a Series."""
        if isinstance(notes, str):
            raise TypeError("pipe takes several notes; give one text to code()")
        return self.pipe_verbatim(map(plain_note, as_notes(notes)))

    def pipe_verbatim(self, notes: Iterable[Note]) -> Iterator[CodedNote]:
        """For callers whose offsets must count the text as it is, even if it holds markup."""
        for batch in batches(notes):
            with _ONE_AT_A_TIME, without_collection():
                results = list(self._code_batch(batch))
            yield from map(CodedNote.with_source, results, batch)

    def _info_for(self, found: Found) -> ModelInfo:
        if not found.releases or found.releases.items() <= self.info.terminologies.items():
            return self.info
        return replace(self.info, terminologies={**self.info.terminologies, **found.releases})

    def _code_batch(self, notes: Sequence[Note]) -> Iterator[CodedNote]:
        errors = [refusal(note, self._options.setting) for note in notes]
        results = self._engine([note for note, error in zip(notes, errors, strict=True) if error is None])
        for note, error in zip(notes, errors, strict=True):
            if error is not None:
                yield CodedNote(id=note.id, meta=note.meta, model=self.info, error=error)
                continue
            found = next(results)
            facts = found.with_reasons() if self._reasons and found.with_reasons else found.facts
            facts, codes = by_note(facts, found.codes, note.parts) if note.parts else (facts, found.codes)
            yield CodedNote(
                id=note.id,
                meta=note.meta,
                model=self._info_for(found),
                facts=facts,
                codes=codes,
                text=note.text if note.assembled else None,
                kind=found.kind,
                setting=found.setting,
                notes=tuple(
                    NoteInfo(id=part.id, kind=kind, text=part.text if part.assembled else None)
                    for part, kind in zip_longest(note.parts, found.kinds)
                ),
            )


@contextmanager
def without_collection() -> Iterator[None]:
    """The many objects of a batch or an index form no cycles, yet would set off collections."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def batches(notes: Iterable[Note | None]) -> Iterator[list[Note]]:
    """Group notes into batches. A None among them ends the current batch, even an empty one."""
    batch: list[Note] = []
    size = 0
    for note in notes:
        if note is not None:
            batch.append(note)
            size += len(note.text)
        if note is None or size >= _BATCH_CHARACTERS or len(batch) >= _BATCH_NOTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def refusal(note: Note, setting: str | None = None) -> str | None:
    """Why a note cannot be coded. Its own setting matters only if none is given."""
    if note.error is None and len(note.text) > MAX_CHARACTERS:
        return f"note {note.id} has {len(note.text):,} characters, above the limit of {MAX_CHARACTERS:,}"
    try:
        if setting is None:
            for part in note.parts or [note]:
                setting_of(part)
    except ShallowcodeError as error:
        return str(error)
    return note.error
