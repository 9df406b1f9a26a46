"""Turning a failure to read or write a file into a message that names the file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shallowcode.errors import ShallowcodeError

NOT_TEXT = "not text in the expected encoding; save it as UTF-8, or name the encoding with --encoding"


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except UnicodeError:
        raise ShallowcodeError(f"{path}: {NOT_TEXT}") from None
    except OSError as error:
        raise ShallowcodeError(f"{path}: {error.strerror or error}") from None


@contextmanager
def parsing(path: Path | str, what: str) -> Iterator[None]:
    """Like `naming`, for a library that may raise anything at a damaged file. Its message could quote a note."""
    try:
        yield
    except (ShallowcodeError, MemoryError):
        raise
    except Exception:
        raise ShallowcodeError(f"{path}: not {what}, or damaged, or locked with a password") from None
