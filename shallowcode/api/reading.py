"""Reading notes and corpora."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypedDict, Unpack, cast

from shallowcode.errors import ShallowcodeError
from shallowcode.files.streams import suffix_of
from shallowcode.formats.inputs.paths import File, files_of, is_document, read_file, read_standard_input
from shallowcode.formats.inputs.text import unwrapped
from shallowcode.formats.names import JSON_LINES
from shallowcode.notes.columns import KEEP_ALL, with_kept_columns
from shallowcode.notes.encounters import encounters
from shallowcode.notes.markup.plain import plain_note
from shallowcode.notes.objects import FRAME, is_pandas, pandas_notes
from shallowcode.notes.oddities import with_warnings
from shallowcode.notes.options import Reading
from shallowcode.records import Note

# A path, or paths and labelled notes in any mix.
Corpus = str | Path | Iterable[str | Path | Note]


class NoteOptions(TypedDict, total=False):
    encoding: str | None
    id_column: str | None
    text_column: str | None
    sheet: str | None
    keep: Collection[str] | None
    by: str | None


class CorpusOptions(NoteOptions, total=False):
    codes_column: str | None
    notes: str | Path | Sequence[str | Path] | None


class NoteStream(Iterator[Note]):
    """Notes that remember where they come from, so that no output is written over that.

    `files` are the files among and below the `inputs`.
    """

    def __init__(self, inputs: Sequence[Any], reading: Reading) -> None:
        self.inputs: list[str | Path] = [fspath(given) for given in inputs if isinstance(given, str | PathLike)]
        parts = [part for given in inputs for part in (files_of(given) if _is_path(given) else [given])]
        self.files = [part.path for part in parts if isinstance(part, File)]
        self._parts, self._reading = parts, reading
        self._uses = Counter(name for name, _ in {part[:2] for part in parts if isinstance(part, File)})
        self._notes = with_warnings(chain.from_iterable(map(self._read, parts)))
        if reading.by:
            self._notes = encounters(self._notes, reading.by, reading.keep)

    def __next__(self) -> Note:
        return next(self._notes)

    @property
    def is_piped(self) -> bool:
        """Whether some of the notes can be read only once, and may be slow to come."""
        return "-" in self.inputs or not all(Path(path).is_file() or Path(path).is_dir() for path in self.inputs)

    def tally(self) -> Iterator[object]:
        """An item for each note, from the first again. Word and PDF files, which are slow to read, stay closed."""
        for part in () if self._reading.by else self._parts:  # Encounters are not known until all is read.
            yield from [part] if isinstance(part, File) and is_document(part.path) else self._read(part)

    def _read(self, part: object) -> Iterable[Note]:
        if isinstance(part, Note):
            return [part]
        if isinstance(part, File):
            is_alone = self._uses[part.name] == 1
            notes = read_file(part if is_alone else part._replace(name=part.path.as_posix()), self._reading)
        elif is_pandas(part):
            notes = (
                plain for note in pandas_notes(part, self._reading) for plain in unwrapped(note, FRAME, self._reading)
            )
        elif part == "-":
            notes = read_standard_input(self._reading)
        else:
            raise TypeError(f"read_notes takes paths and pandas DataFrames, not a {type(part).__name__}")
        return notes if self._reading.by else (with_kept_columns(note, self._reading.keep) for note in notes)


def _is_path(given: object) -> bool:
    return isinstance(given, str | PathLike) and given != "-"


def read_notes(*inputs: Any, **options: Unpack[NoteOptions]) -> Iterator[Note]:
    """The notes in files, folders and pandas DataFrames, lazily. `-` is standard input.

    The options are those of `shallowcode code`.
    With `by`, each is an encounter: the notes that share that column's value.
    A missing input raises at once. A note that cannot be read comes with an `error`.
    A text file's id is its name without the extension or, where files share that, its path.
    """
    return NoteStream(inputs, reading_with(options))


def reading_with(options: NoteOptions) -> Reading:
    reading = Reading(**options)
    return replace(reading, keep=[reading.keep]) if isinstance(reading.keep, str) else reading


def note_options(options: CorpusOptions) -> NoteOptions:
    """For the notes of a corpus, which keeps every column unless told otherwise."""
    given = {name: value for name, value in options.items() if name not in ("codes_column", "notes")}
    return cast(NoteOptions, given | {"keep": [KEEP_ALL] if given.get("keep") is None else given["keep"]})


def texts_named(options: CorpusOptions) -> list[str | Path]:
    notes = options.get("notes") or []
    return [notes] if isinstance(notes, str | Path) else list(notes)


def read_corpus(
    path: str | Path, *, types: Collection[str] | None = None, **options: Unpack[CorpusOptions]
) -> list[Note]:
    """The notes of a corpus in any format, with their labels. The options are those of `shallowcode convert`.

    `types` names the entity types to keep, or "all"; by default, all but chemicals.
    """
    return _grouped(_labelled(path, types, options), options)


def _labelled(path: str | Path, types: Collection[str] | None, options: CorpusOptions) -> list[Note]:
    # `code` imports this module, and should not wait for these.
    from shallowcode.formats.corpora.reading import read_labelled
    from shallowcode.review.corpus import labelled_notes
    from shallowcode.review.project import Project, is_database

    if is_database(Path(path)):
        return list(labelled_notes(Project.open(Path(path))).values())
    reading = corpus_reading(types, options)
    if reading.by and reading.notes:  # The labels are then the encounters' own.
        reading = replace(reading, id_column=None if suffix_of(Path(path)) in JSON_LINES else reading.by, by=None)
    return read_labelled(Path(path), replace(reading, keep=None) if reading.by else reading)


def _grouped(notes: list[Note], options: CorpusOptions) -> list[Note]:
    """Group the notes into encounters, if `by` asks for that and they are not grouped yet."""
    reading = corpus_reading(None, options)
    if not reading.by or any(note.parts for note in notes):
        return notes
    return list(map(checked_plain, encounters(notes, reading.by, reading.keep)))


def corpus_reading(types: Collection[str] | None, options: CorpusOptions) -> Reading:
    kinds = [types] if isinstance(types, str) else types or ()
    texts, shared = texts_named(options), note_options(options)
    return replace(
        reading_with(shared),
        codes_column=options.get("codes_column"),
        types={kind.strip().lower() for kind in kinds},
        notes=(lambda: read_notes(*texts, **shared)) if texts else None,
    )


def parts_of(corpus: Corpus) -> list[str | Path | Note]:
    return [corpus] if isinstance(corpus, str | Path) else list(corpus)


def gather(corpus: Corpus, types: Collection[str] | None, options: CorpusOptions) -> tuple[list[Note], list[str]]:
    """A corpus's notes, some of which must be labelled, and the names of its files."""
    from shallowcode.formats.corpora.checks import check

    notes: list[Note] = []
    paths: list[str] = []
    for part in parts_of(corpus):
        if isinstance(part, Note):
            check(part, "the corpus")
            notes.append(part)
        else:
            notes += _labelled(part, types, options)
            paths.append(str(part))
    if not any(note.facts or note.codes for note in notes):
        hint = f" of the types {', '.join(types)}" if types else ""
        raise ShallowcodeError(f"{', '.join(paths) or 'the corpus'}: holds no labels{hint}")
    return [checked_plain(note) for note in _grouped(notes, options)], paths


def checked_plain(note: Note) -> Note:
    """A corpus's note as it will be coded. One that cannot be stops the command."""
    if (note := plain_note(note)).error:
        raise ShallowcodeError(note.error)
    return note
