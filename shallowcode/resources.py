"""The data that ships with the product: `kb/`, `index/` and `models/`."""

from pathlib import Path

PACKAGE = Path(__file__).parent

# A wheel holds the three folders inside the package; a checkout holds them beside it.
DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent


def kb_rows(name: str) -> list[list[str]]:
    """The tab-separated rows of a table in `kb/`, without its comments."""
    lines = (DATA / "kb" / name).read_text(encoding="utf-8").splitlines()
    return [line.split("\t") for line in lines if line and not line.startswith("#")]


def kb_words(name: str) -> frozenset[str]:
    """Every cell of a table in `kb/`."""
    return frozenset(cell for row in kb_rows(name) for cell in row)
