"""Corpora from a user's copy of MIMIC."""

from collections.abc import Sequence
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.formats.destination import check_out
from shallowcode.formats.mimic.corpora import write_corpora
from shallowcode.formats.names import MIMIC_CODES


def prepare_mimic(
    folders: str | Path | Sequence[str | Path],
    *,
    codes: str,
    out: str | Path,
    least_uses: int = 10,
    splits: str | Path | Sequence[str | Path] = (),
    seed: int = 0,
) -> dict[str, int]:
    """Write train.jsonl, dev.jsonl and test.jsonl into `out`. Return the notes of each, and the number of codes."""
    sources, files = (
        [Path(given)] if isinstance(given, str | Path) else list(map(Path, given)) for given in (folders, splits)
    )
    if codes not in MIMIC_CODES:
        raise ShallowcodeError(f"the codes are one of {', '.join(MIMIC_CODES)}, not {codes}")
    if missing := next((path for path in sources if not path.is_dir()), None):
        raise ShallowcodeError(f"{missing}: no such folder")
    if missing := next((path for path in files if not path.is_file()), None):
        raise ShallowcodeError(f"{missing}: no such file")
    check_out(Path(out), files, folder=True)
    return write_corpora(sources, Path(out), codes, least_uses, files, seed)
