"""A line of the list that a reviewer sees and saves: a code, and what is said of it."""

import json
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict, FiniteFloat, TypeAdapter

from shallowcode.records import Span


class Entry(BaseModel):
    """`evidence` holds each mention's fragments. It is a label only if a reviewer `marked` it.

    An entry that is not `on` is offered, and counts only once it is switched on. For a note's code,
    `sources` are the codes of the facts behind it, one for each mention, and `sequence` is the model's.
    """

    model_config = ConfigDict(str_max_length=10_000)  # A limit also refuses lone surrogates.

    code: str
    system: str
    name: str = ""
    score: FiniteFloat | None = None
    status: Literal["present", "absent", "possible", "hypothetical", "planned"] = "present"
    subject: Literal["patient", "family", "other"] = "patient"
    historical: bool = False
    evidence: list[list[Span]] = []
    marked: bool = False
    on: bool = True
    flags: list[str] = []
    sources: list[str] = []
    sequence: int | None = None

    @property
    def claim(self) -> tuple[str, str, str, str, bool]:
        """What two reviewers must share to agree."""
        return self.system, self.code, self.status, self.subject, self.historical


_LIST = TypeAdapter(list[Entry])


def parsed(stored: str) -> list[Entry]:
    return _LIST.validate_json(stored)


def stored(entries: Iterable[Entry]) -> str:
    return json.dumps([entry.model_dump(exclude_defaults=True) for entry in entries], separators=(",", ":"))


def claims(entries: Iterable[Entry]) -> frozenset[tuple[str, str, str, str, bool]]:
    return frozenset(entry.claim for entry in entries if entry.on)
