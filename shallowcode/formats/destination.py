"""Where output goes: never over an input, whole or not at all, and under names that no id can bend."""

import gzip
import hashlib
import io
import json
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import naming
from shallowcode.files.output import replacing

# In a folder that shallowcode wrote: each file's digest, which shows whether anyone has worked in it since.
_RECEIPT = ".shallowcode-written"
_LONGEST_NAME = 100
_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\.|$)", re.IGNORECASE)


def format_of(out: Path, endings: Mapping[str, str]) -> str | None:
    """By the longest ending that fits, with or without `.gz` after it."""
    name = out.name.lower().removesuffix(".gz")
    return next((endings[end] for end in sorted(endings, key=len, reverse=True) if name.endswith(end)), None)


def check_out(out: Path, inputs: Iterable[str | Path], *, folder: bool, flag: str = "--out") -> None:
    with naming(out):
        if not out.exists():
            return
        if out.is_dir() != folder:
            fault = "is a file; name a folder" if folder else "is a folder; name a file"
            raise ShallowcodeError(f"{out}: {fault} for {flag}")
        if any(_would_replace(out, Path("/dev/stdin" if path == "-" else path)) for path in inputs):
            kind = "folder" if folder else "file"
            raise ShallowcodeError(f"{out}: is among the inputs; name another {kind} for {flag}")
        if folder and any(out.iterdir()) and not _is_as_written(out):
            raise ShallowcodeError(f"{out}: holds files that would be lost; name a new or empty folder for {flag}")


def _would_replace(out: Path, source: Path) -> bool:
    if out.is_dir():
        out, source = out.resolve(), source.resolve()
        return source.is_relative_to(out) or (out.is_relative_to(source) and any(out.iterdir()))
    files = source.rglob("*") if source.is_dir() else [source]
    return out.is_file() and any(file.is_file() and out.samefile(file) for file in files)


def _is_as_written(folder: Path) -> bool:
    receipt = folder / _RECEIPT
    return receipt.is_file() and receipt.read_bytes() == _digests(folder)


def _digests(folder: Path) -> bytes:
    files = (path for path in sorted(folder.iterdir()) if path.name != _RECEIPT)
    return json.dumps(
        {path.name: path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() for path in files}
    ).encode()


@contextmanager
def new_folder(out: Path) -> Iterator[Path]:
    with replacing(out, folder=True) as draft:
        yield draft
        (draft / _RECEIPT).write_bytes(_digests(draft))


@contextmanager
def new_file(out: Path | None) -> Iterator[TextIO]:
    """UTF-8 with line ends as written. None is standard output."""
    if out is None:
        with naming("standard output"):
            yield sys.stdout
            sys.stdout.flush()
    elif out.exists() and not out.is_file():  # A pipe or a device cannot be replaced.
        with naming(out), _text_file(out, out) as file:
            yield file
    else:
        with replacing(out) as draft, _text_file(draft, out) as file:
            yield file


@contextmanager
def _text_file(path: Path, name: Path) -> Iterator[TextIO]:
    with path.open("wb") as raw:
        # Without the time and the draft's name, equal results give equal bytes.
        packed = gzip.GzipFile("", "wb", 6, raw, mtime=0) if name.suffix.lower() == ".gz" else None
        with io.TextIOWrapper(packed or raw, "utf-8", "replace", newline="") as file:
            yield file


class FileNames:
    """A plain name for each id, distinct also where letter case is ignored."""

    def __init__(self) -> None:
        self._uses: dict[str, int] = {}

    def __call__(self, note_id: str) -> str:
        name = re.sub(r"[^A-Za-z0-9_.()-]|^[.-]|\.$|(?<=\.)\.", "_", note_id[:_LONGEST_NAME]) or "_"
        name = f"_{name}" if _DEVICE.match(name) else name
        uses = self._uses[name.lower()] = self._uses.get(name.lower(), 0) + 1
        return name if uses == 1 else f"{name}~{uses}"
