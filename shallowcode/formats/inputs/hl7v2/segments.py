"""From the lines of a file to messages, segments and fields. python-hl7 parses each message."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import hl7

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.files.text import MOST_RECORD_CHARACTERS

_SEGMENT = re.compile(r"[A-Z][A-Z0-9]{2}")
_HEADER = re.compile(r"MSH[^\w\s]{3}")
_BEFORE_HEADER = re.compile(r"(?=MSH\|\^~\\&)")
_ENVELOPE = ("FHS", "BHS", "BTS", "FTS")
# The frame that a message has on the wire, which often stays in files.
_FRAME = "\x0b\x1c\x1a\ufeff\r\n"
# The parser makes objects of every field and component, so a message of nothing but separators would fill the memory.
_MOST_SEPARATORS = 500_000


def messages_in(lines: Iterable[str], source: str) -> Iterator[list[str]]:
    """Each message's segments. A line that is no segment is a line break that a sender left in the text above it."""
    segments: list[list[str]] = []
    size, bar = 0, "|"
    for line in (part.strip(_FRAME) for whole in lines for part in _BEFORE_HEADER.split(whole)):
        if _HEADER.match(line):
            if segments:
                yield list(map("".join, segments))
            segments, size, bar = [], 0, line[3]
        if (size := size + len(line)) > MOST_RECORD_CHARACTERS:
            raise ShallowcodeError(f"{source}: a message is above the limit of {MOST_RECORD_CHARACTERS:,} characters")
        if segments and line.startswith(f"ADD{bar}"):  # Section 2.10.2: the rest of the segment above.
            segments[-1].append(line[4:])
        elif _SEGMENT.match(line) and line[3:4] == bar:
            segments += [] if line.startswith(_ENVELOPE) else [[line]]
        elif segments and line:
            segments[-1] += ["\\.br\\", line]
    if segments:
        yield list(map("".join, segments))


def parsed(segments: Sequence[str], where: str) -> list[Any]:
    message = "\r".join(segments)
    if sum(map(message.count, set(message[3:8]) - {"\\"})) > _MOST_SEPARATORS:
        raise ShallowcodeError(f"{where}: has more fields than the limit of {_MOST_SEPARATORS:,}")
    with parsing(where, "an HL7 v2 message"):
        return list(hl7.parse(message))


def name_of(segment: Any) -> str:
    return str(segment[0])


def field(segment: Any, number: int) -> str:
    """A field's raw text. It is empty if the field is missing or holds HL7's null, which is two quotes."""
    value = str(segment[number]) if number < len(segment) else ""
    return "" if value == '""' else value


def components(segment: Any, number: int) -> list[list[str]]:
    """Of each repetition, padded so that any of the usual components can be asked for."""
    repetition, component = segment.separators[2:4]
    return [value.split(component) + [""] * 8 for value in field(segment, number).split(repetition)]
