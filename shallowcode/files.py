"""Reading users' text files, and writing so that a failure leaves nothing half done."""

import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shallowcode.errors import ShallowcodeError


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Turn a failure to open, decode or write a file into a message that names it."""
    try:
        yield
    except BrokenPipeError:
        raise
    except UnicodeDecodeError:
        raise ShallowcodeError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise ShallowcodeError(f"{path}: {error.strerror or error}") from None


def decode(data: bytes, source: Path | str) -> str:
    """The text of a file, with its line ends as they are, since offsets count them."""
    with naming(source):
        text = data.decode("utf-8-sig")
    if "\0" in text:
        raise ShallowcodeError(f"{source}: not UTF-8 text (it holds NUL bytes); save it as UTF-8")
    return text


def read_text(path: Path) -> str:
    with naming(path):
        return decode(path.read_bytes(), path)


def read_lines(path: Path) -> list[str]:
    """A file's lines. Unlike `str.splitlines`, form feeds and the like stay inside their line."""
    return read_text(path).replace("\r\n", "\n").replace("\r", "\n").split("\n")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside `path`; the file or folder written there takes its place on success."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    former = draft.with_suffix(".old")
    try:
        with naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            if path.exists() and path.is_dir() == draft.is_dir():
                shutil.copymode(path, draft)  # What was private stays so.
            if path.is_dir() and draft.is_dir():
                path.rename(former)
            draft.replace(path)
            shutil.rmtree(former, ignore_errors=True)
    finally:
        if draft.is_dir():
            shutil.rmtree(draft, ignore_errors=True)
        elif draft.exists():
            draft.unlink()
