"""Notes to code: text files, folders of them, JSON Lines and standard input."""

import json
import logging
import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files import decode, naming, read_text
from shallowcode.formats.jsonl import read_jsonl
from shallowcode.records import MAX_CHARACTERS, Note

log = logging.getLogger(__name__)

JSON_LINES = (".jsonl", ".ndjson", ".json")

_TEXT = (".txt", ".text", ".md", "")
_OTHER_FORMATS = (".csv", ".tsv", ".xls", ".xlsx", ".parquet", ".doc", ".docx", ".pdf", ".rtf", ".gz", ".zip")
_BYTES_PER_CHARACTER = 4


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
        with naming(path):
            if path.suffix.lower() in JSON_LINES:
                with path.open("rb") as lines:
                    yield from read_jsonl(lines, path, labels=False)
            elif path.stat().st_size > _BYTES_PER_CHARACTER * MAX_CHARACTERS:
                raise ShallowcodeError(f"{path}: note {note_id} is above the limit of {MAX_CHARACTERS:,} characters")
            else:
                yield Note(note_id, read_text(path))
    except ShallowcodeError as error:
        yield Note(note_id, "", error=str(error))


def read_standard_input() -> Iterator[Note]:
    """JSON Lines if its first line is a JSON object, and else one note."""
    data = sys.stdin.buffer.read()
    try:
        first = json.loads(data.lstrip().partition(b"\n")[0])
    except (ValueError, RecursionError):
        first = None
    if isinstance(first, dict):
        yield from read_jsonl(BytesIO(data), "stdin", labels=False)
    else:
        yield Note("stdin", decode(data, "standard input"))
