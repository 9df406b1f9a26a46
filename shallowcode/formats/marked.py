"""The labelled sentences and notes in `kb/`, whose format `kb/README.md` describes."""

import re
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.text import read_lines
from shallowcode.records import Label, Note, Span

_LABEL = re.compile(r"= (\S+) (.+?)(?: \{([a-z ]+)\})?")
_STATUSES = ("absent", "possible", "hypothetical", "planned")


def read_marked(path: Path) -> list[Note]:
    """A file of notes, each under a `====` line, or else of sentences that blank lines part."""
    content = "\n".join(line for line in read_lines(path) if not line.startswith("// ")).strip()
    headed = content.startswith("====")
    notes = []
    for number, item in enumerate(re.split(r"\n(?===== )" if headed else r"\n\s*\n", content), 1):
        lines, meta, codes = item.split("\n"), {}, None
        if headed:
            meta = dict(zip(("kind", "setting"), lines.pop(0).split()[1:], strict=True))
            codes = tuple(Label(code=code) for line in lines if line.startswith("=>") for code in line.split()[1:])
        text, facts = _text_and_facts([line for line in lines if not line.startswith("=>")], f"{path}, item {number}")
        notes.append(Note(f"{path.stem}-{number}", text, meta=meta, facts=facts, codes=codes))
    return notes


def _text_and_facts(lines: list[str], where: str) -> tuple[str, tuple[Label, ...]]:
    """A label's words are sought in the text since the last blank line or run of labels."""
    text, start, facts = "", 0, []
    for previous, line in zip(["", *lines], lines, strict=False):
        if not (label := _LABEL.fullmatch(line)):
            start = len(text) if not previous.strip() or _LABEL.fullmatch(previous) else start
            text += f"{line}\n"
            continue
        code, words, flags = label[1], label[2], (label[3] or "").split()
        if (spans := _locate(words, text, start)) is None:
            raise ShallowcodeError(f"{where}: the words for {code} are not in the text")
        status = next((flag for flag in flags if flag in _STATUSES), "present")
        subject = next((subject for subject in ("family", "other") if subject in flags), "patient")
        facts.append(Label(code=code, spans=spans, status=status, subject=subject, historical="historical" in flags))
    return text.rstrip(), tuple(facts)


def _locate(words: str, text: str, start: int) -> tuple[Span, ...] | None:
    spans: list[Span] = []
    for fragment in words.split(" ... "):
        phrase, _, occurrence = fragment.partition("@")
        found = [match.span() for match in re.compile(rf"(?<!\w){re.escape(phrase)}(?!\w)").finditer(text, start)]
        found = [span for span in found[int(occurrence or 1) - 1 :] if not spans or span[0] >= spans[-1][1]]
        if not found:
            return None
        spans.append(found[0])
    return tuple(spans)
