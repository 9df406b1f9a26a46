"""The labelled sentences in `kb/sentences/`, whose format `kb/README.md` describes."""

import re
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files import read_lines
from shallowcode.records import Label, Note, Span

_LABEL = re.compile(r"= (\S+) (.+?)(?: \{([a-z ]+)\})?")
_STATUSES = ("absent", "possible", "hypothetical")


def read_sentences(path: Path) -> list[Note]:
    lines = [line for line in read_lines(path) if not line.startswith("// ")]
    notes = []
    for number, block in enumerate(re.split(r"\n\s*\n", "\n".join(lines).strip()), 1):
        text = "\n".join(line for line in block.split("\n") if not line.startswith("= "))
        facts = []
        for code, words, flags in (match.groups("") for match in map(_LABEL.fullmatch, block.split("\n")) if match):
            if (spans := _locate(words, text)) is None:
                raise ShallowcodeError(f"{path}, item {number}: the words for {code} are not in the text")
            status = next((flag for flag in flags.split() if flag in _STATUSES), "present")
            facts.append(Label(code=code, spans=spans, status=status))
        notes.append(Note(f"{path.stem}-{number}", text, facts=tuple(facts)))
    return notes


def _locate(words: str, text: str) -> tuple[Span, ...] | None:
    spans: list[Span] = []
    for fragment in words.split(" ... "):
        phrase, _, occurrence = fragment.partition("@")
        found = [match.span() for match in re.finditer(rf"(?<!\w){re.escape(phrase)}(?!\w)", text)]
        found = [span for span in found[int(occurrence or 1) - 1 :] if not spans or span[0] >= spans[-1][1]]
        if not found:
            return None
        spans.append(found[0])
    return tuple(spans)
