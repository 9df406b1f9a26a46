"""Notes to code: text files, folders of them, JSON Lines and standard input."""

import logging
import re
import sys
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO

from shallowcode.errors import ShallowcodeError
from shallowcode.files import decode, naming
from shallowcode.formats.jsonl import read_jsonl
from shallowcode.records import MAX_CHARACTERS, Note

log = logging.getLogger(__name__)

JSON_LINES = (".jsonl", ".ndjson", ".json")

_TEXT = (".txt", ".text", ".md", "")
_OTHER_FORMATS = (".csv", ".tsv", ".xls", ".xlsx", ".parquet", ".doc", ".docx", ".pdf", ".rtf", ".gz", ".zip")
_MOST_BYTES = 4 * MAX_CHARACTERS  # UTF-8 takes at most four bytes a character.
_JSON_START = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')


def files_of(source: str | Path) -> list[tuple[str, Path]]:
    """Each file that a path stands for, with its note's id: its name below the path, less the extension."""
    path = Path(source)
    with naming(path):
        path.stat()
    if not path.is_dir():
        if path.suffix.lower() in _OTHER_FORMATS:
            raise ShallowcodeError(f"{path}: {path.suffix} files are not read; save the notes as text or JSON Lines")
        return [(path.stem, path)]
    below = (file.relative_to(path) for file in sorted(path.rglob("*")) if file.is_file())
    visible = [file for file in below if not any(part.startswith(".") for part in file.parts)]
    wanted = [file for file in visible if file.suffix.lower() in (*_TEXT, *JSON_LINES[:2])]
    if not wanted:
        raise ShallowcodeError(f"{path}: holds no .txt or .jsonl files")
    if len(wanted) < len(visible):
        log.warning("%s: skipping %d files that are neither text nor JSON Lines", path, len(visible) - len(wanted))
    return [(file.with_suffix("").as_posix(), path / file) for file in wanted]


def read_file(note_id: str, path: Path) -> Iterator[Note]:
    """A file that cannot be read gives a note with an `error`."""
    try:
        with naming(path), path.open("rb") as file:
            yield from _read(file, note_id, path)
    except ShallowcodeError as error:
        yield Note(note_id, "", error=str(error))


def read_standard_input() -> Iterator[Note]:
    """Like a file, except that empty input, as a failed command leaves, is no note."""
    try:
        notes = _read(sys.stdin.buffer, "stdin", Path("stdin"))
        yield from (note for note in notes if note.text or note.error or note.id != "stdin")
    except ShallowcodeError as error:
        yield Note("stdin", "", error=str(error))


def _read(file: IO[bytes], note_id: str, path: Path) -> Iterator[Note]:
    """JSON Lines, by its name or by its beginning, or else one note."""
    head = bytearray()
    for line in file:
        head += line
        if line.strip():
            break
    if path.suffix.lower() in JSON_LINES or _JSON_START.match(head):
        lines = chain.from_iterable(map(bytes.splitlines, chain([bytes(head)], file)))
        yield from read_jsonl(lines, path, labels=False)
    elif len(data := bytes(head) + file.read(_MOST_BYTES + 1)) > _MOST_BYTES:
        raise ShallowcodeError(f"{path}: note {note_id} is above the limit of {MAX_CHARACTERS:,} characters")
    else:
        yield Note(note_id, decode(data, path))
