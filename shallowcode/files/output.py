"""Writing so that a failure leaves nothing half done, and only the owner can read the result."""

import glob
import shutil
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shallowcode.files.faults import naming

_DRAFT_DIGITS = 8


@contextmanager
def replacing(path: Path, *, folder: bool = False, private: bool = True) -> Iterator[Path]:
    """Yield a new empty file or folder beside `path`, which takes its place on success.

    What is replaced keeps its mode. Anything new is for its owner alone, unless it is not `private`.
    """
    path = path.resolve()
    draft = path.with_name(f".{path.name}.{uuid.uuid4().hex[:_DRAFT_DIGITS]}.tmp")
    former = draft.with_suffix(".old")
    try:
        with naming(path):
            path.parent.mkdir(parents=True, exist_ok=True)
            if folder:
                draft.mkdir(0o700 if private else 0o777)
            else:
                draft.touch(0o600 if private else 0o666, exist_ok=False)
            model = path if path.exists() and path.is_dir() == folder else draft
            mode = stat.S_IMODE(model.stat().st_mode)
            yield draft
            for inner in draft.rglob("*") if folder else ():
                inner.chmod(mode if inner.is_dir() else mode & 0o666)
            draft.chmod(mode)
            if folder and path.is_dir():
                path.rename(former)
            draft.replace(path)
            shutil.rmtree(former, ignore_errors=True)
    finally:
        _remove(draft)


def remove_drafts(path: Path) -> None:
    """Remove what `replacing` leaves when it is killed."""
    for draft in path.parent.glob(f".{glob.escape(path.name)}.{'[0-9a-f]' * _DRAFT_DIGITS}.tmp"):
        _remove(draft)


def _remove(draft: Path) -> None:
    if draft.is_dir():
        shutil.rmtree(draft, ignore_errors=True)
    elif draft.exists():
        draft.unlink()
