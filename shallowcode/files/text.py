"""Bytes as text."""

import codecs
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import NOT_TEXT, naming
from shallowcode.records import MAX_CHARACTERS

# Of a line, a table's row, or a note with its markup: room for a note at its limit with every character escaped.
MOST_RECORD_CHARACTERS = 16 * MAX_CHARACTERS


def _as_windows_1252(error: Any) -> tuple[str, int]:
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("windows-1252", _as_windows_1252)


def _as_text(file: io.BufferedReader, encoding: str | None) -> io.TextIOWrapper:
    """UTF-16 or UTF-8, in which any other byte is Windows-1252. Line ends stay, since offsets count them."""
    return io.TextIOWrapper(file, encoding or json.detect_encoding(file.peek(4)[:4]), "windows-1252", newline="")


def text_lines(file: io.BufferedReader, source: Path | str, encoding: str | None = None) -> Iterator[str]:
    """Lines with their ends."""
    text = _as_text(file, encoding)
    try:
        for number, line in enumerate(iter(lambda: text.readline(MOST_RECORD_CHARACTERS), ""), 1):
            if len(line) == MOST_RECORD_CHARACTERS:
                raise ShallowcodeError(
                    f"{source}, line {number}: longer than the limit of {MOST_RECORD_CHARACTERS:,} characters; "
                    "the rest of the file is not read"
                )
            yield line.removeprefix("\ufeff") if number == 1 else line
    finally:
        if not file.closed:
            text.detach()


def lenient_text(data: bytes, encoding: str | None = None) -> str:
    """Without any check, for a cell of a binary column."""
    return _as_text(io.BufferedReader(io.BytesIO(data)), encoding).read().removeprefix("\ufeff")


def decode(data: bytes, source: Path | str, encoding: str | None = None) -> str:
    """A whole file or attachment."""
    with naming(source):
        return without_binary(lenient_text(data, encoding), source)


def without_binary(text: str, source: Path | str) -> str:
    """Refuse data that is no text, which a zero byte gives away."""
    if "\0" in text:
        raise ShallowcodeError(f"{source}: {NOT_TEXT}")
    return text


def read_text(path: Path, encoding: str | None = None) -> str:
    with naming(path):
        return decode(path.read_bytes(), path, encoding)


def lines_in(text: str) -> list[str]:
    """Unlike with `str.splitlines`, form feeds and the like stay inside their line."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def read_lines(path: Path, encoding: str | None = None) -> list[str]:
    return lines_in(read_text(path, encoding))
