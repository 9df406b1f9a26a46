"""Whether real reports get the same codes in the forms in which record systems export them."""

import csv
import html
import json
import re
import textwrap
from collections.abc import Callable, Mapping
from pathlib import Path

import shallowcode
from benchmarks.data import parser_for, percent, print_header, print_row, scratch

Notes = Mapping[str, str]


def _table(path: Path, header: list[str], rows: list[tuple[object, ...]]) -> Path:
    with (path := path.with_suffix(".csv")).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return path


def in_cells(change: Callable[[str], str]) -> Callable[[Notes, Path], Path]:
    return lambda notes, path: _table(path, ["id", "text"], [(name, change(text)) for name, text in notes.items()])


def in_rows(cut: Callable[[str], list[str]]) -> Callable[[Notes, Path], Path]:
    def write(notes: Notes, path: Path) -> Path:
        rows = [(name, line, piece) for name, text in notes.items() for line, piece in enumerate(cut(text), 1)]
        return _table(path, ["NOTE_ID", "LINE", "NOTE_TEXT"], rows)

    return write


def in_hl7(notes: Notes, path: Path) -> Path:
    escapes = str.maketrans({"\\": "\\E\\", "|": "\\F\\", "^": "\\S\\", "&": "\\T\\", "~": "\\R\\"})
    segments = []
    for name, text in notes.items():
        segments += [f"MSH|^~\\&|||||||MDM^T02|{name}|P|2.5", f"PID|1||{name}"]
        segments += [f"OBX|{at}|TX|||{line.translate(escapes)}" for at, line in enumerate(text.split("\n"), 1)]
    (path := path.with_suffix(".hl7")).write_text("\r".join(segments), encoding="utf-8", newline="")
    return path


def _html(text: str) -> str:
    lines = (
        re.sub(r"^[A-Z ]+:", r"<b>\g<0></b>", html.escape(line)).replace("  ", "&nbsp; ") for line in text.split("\n")
    )
    return "<html><body>" + "".join(f"<p>{line}</p>" for line in lines) + "</body></html>"


def _rtf(text: str) -> str:
    escaped = "".join(f"\\{c}" if c in "\\{}" else c if c.isascii() else f"\\u{ord(c)}?" for c in text)
    return "{\\rtf1\\ansi{\\fonttbl{\\f0 Arial;}}\\f0 " + escaped.replace("\n", "\\par\n") + "}"


def _wrapped(text: str) -> str:
    return "\n".join(textwrap.fill(line, 72) for line in text.upper().split("\n"))


FORMS = {
    "HTML": in_cells(_html),
    "RTF": in_cells(_rtf),
    "Line breaks as `\\n`": in_cells(lambda text: json.dumps(text)[1:-1]),
    "A row for each line": in_rows(lambda text: text.split("\n")),
    "Rows of 500 characters": in_rows(lambda text: [text[at : at + 500] for at in range(0, len(text), 500)]),
    "HL7 v2": in_hl7,
    "Capitals, wrapped at 72": in_cells(_wrapped),
    "Line breaks as two spaces": in_cells(lambda text: text.replace("\n", "  ")),
    "Line breaks as commas": in_cells(lambda text: text.replace("\n", ",")),
    "Non-breaking spaces": in_cells(lambda text: text.replace(" ", "\xa0")),
}


def codes_of(coder: shallowcode.Coder, notes: object) -> set[tuple[str, str]]:
    return {(coded.id, code.code) for coded in coder.pipe(notes) for code in coded.codes}


if __name__ == "__main__":
    reports, coder = parser_for(__doc__).parse_args().data.dev_reports(), shallowcode.load()
    plain = codes_of(coder, reports)
    print_header("Form", "Agreement with the plain notes' codes, F1")
    for form, write in FORMS.items():
        with scratch() as folder:
            found = codes_of(coder, shallowcode.read_notes(write(reports, folder / "notes")))
        print_row(form, percent(2 * len(plain & found) / (len(plain) + len(found))))
