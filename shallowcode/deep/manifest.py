"""What a deep model's folder says of itself. It imports no torch."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from shallowcode.deep.codes import Target
from shallowcode.deep.tokens import Cleaning
from shallowcode.store.manifest import Stored

CODES, NOTES = "codes.json", "notes.json"
NOTICE = "This model's weights may hold what its training notes said. Protect it as you do them."


class DeepManifest(Stored):
    """`recipe` records how it was trained, and changes no result."""

    kind: Literal["deep"] = "deep"
    segment: int
    max_tokens: int
    threshold: float
    cleaning: Cleaning = "none"
    masked: bool = True
    recipe: dict[str, Any] = Field(default_factory=dict)


def read_targets(folder: Path) -> list[Target]:
    return [Target._make([*row[:-1], tuple(row[-1])]) for row in json.loads((folder / CODES).read_bytes())]


def trained_notes(folder: Path) -> frozenset[str]:
    """The `text_digest` of each note that the weights learned from."""
    return frozenset(json.loads((folder / NOTES).read_bytes()))


def text_digest(text: str) -> str:
    """The same for a note with other line ends or spacing."""
    return hashlib.sha256(" ".join(text.split()).encode(errors="replace")).hexdigest()[:16]
