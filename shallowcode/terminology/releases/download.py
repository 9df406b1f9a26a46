"""A zip, a folder or one file as a set of files that are read as streams."""

import io
import logging
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import compress
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element

from defusedxml import ElementTree

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import naming, parsing
from shallowcode.files.streams import buffered, check_expansion, check_xml, unpacker
from shallowcode.files.text import text_lines
from shallowcode.terminology.options import parted

log = logging.getLogger(__name__)

_NUMBERED = (
    r"(concept|source|destination|type|acceptability|refset|\w+Component)Id|effectiveTime|active|concept_id(_\d)?"
)


class Member(NamedTuple):
    """`name` has no folder and no `.gz`. `label` names it in messages."""

    name: str
    label: Path
    opener: Callable[[], IO[bytes]]

    @contextmanager
    def opened(self) -> Iterator[io.BufferedReader]:
        try:
            with naming(self.label), self.opener() as file:
                yield buffered(unpacker(file, self.label) if self.label.suffix.lower() == ".gz" else file.read)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
            raise ShallowcodeError(f"{self.label}: cannot be unpacked; it is cut short, damaged or locked") from None

    def head(self) -> str:
        with self.opened() as file:
            return file.read(4000).decode(errors="replace").replace("\0", "")

    def lines(self) -> Iterator[tuple[int, str]]:
        """Those that are not empty, numbered and without their ends."""
        number, line = 0, "\n"
        with self.opened() as file:
            for number, line in enumerate(text_lines(file, self.label), 1):
                if not line.isspace():
                    yield number, line.replace("\xa0", " ").rstrip("\r\n")
        if not line.endswith(("\n", "\r", "\x1a")):  # The only sign of a cut within a row's last cell.
            log.warning("%s", self.fault(number, "a line end"))

    def fault(self, number: int, expected: str) -> ShallowcodeError:
        return ShallowcodeError(f"{self.label}, line {number}: expected {expected}; is the file cut short or altered?")

    def rows(self, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
        """Two or more columns of a table with a header, tabs and no quoting. A quote inside a term is a character."""
        lines = self.lines()
        number, first = next(lines, (1, ""))
        header = [name.strip().lower() for name in first.split("\t")]
        if not {name.lower() for name in columns} <= set(header):
            raise self.fault(number, f"a header with tabs between {', '.join(columns)}")
        picked = itemgetter(*(header.index(name.lower()) for name in columns))
        numbered = [bool(re.fullmatch(_NUMBERED, name)) for name in columns]
        for number, line in lines:
            if len(cells := line.split("\t")) != len(header):
                raise self.fault(number, f"{len(header)} cells with tabs between them, and found {len(cells)}")
            row = picked(cells)
            if not all(map(str.isdecimal, compress(row, numbered))):
                raise self.fault(number, f"digits alone under {', '.join(compress(columns, numbered))}")
            yield row

    def xml(self) -> Element:
        with self.opened() as file:
            data = io.BytesIO(file.read())
        try:
            check_xml(data, self.label)
            return ElementTree.fromstring(data.getvalue())
        except ElementTree.ParseError as error:
            raise self.fault(error.position[0], "well-formed XML") from None


class Download(NamedTuple):
    path: Path
    members: Sequence[Member]
    options: Mapping[str, Sequence[str]]

    def named(self, pattern: str) -> list[Member]:
        return [member for member in self.members if re.fullmatch(pattern, member.name, re.IGNORECASE)]

    def one(self, pattern: str) -> Member | None:
        if len(found := self.named(pattern)) > 1:
            raise ShallowcodeError(f"both {found[0].label} and {found[1].label} could be meant; name one release")
        return found[0] if found else None

    def takes(self, what: str, names: Collection[str]) -> None:
        if other := next((name for name in self.options if name not in names), None):
            known = ", ".join(f"#{name}=" for name in names) or "none"
            raise ShallowcodeError(f"{self.path}: #{other}= is no option for {what}, which takes {known}")

    def option(self, name: str, default: str) -> str:
        return next(iter(self.options.get(name, ())), default)


@contextmanager
def download_at(source: str) -> Iterator[Download]:
    path, options = parted(source)
    if path.suffix.lower() != ".zip" or path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
        yield Download(path, _visible([(file, partial(io.FileIO, file)) for file in files], path), options)
        return
    with parsing(path, "a zip file"):
        archive = zipfile.ZipFile(path)
    with archive:
        check_expansion(sum(entry.file_size for entry in archive.infolist()), path.stat().st_size, path)
        names = sorted(entry.filename for entry in archive.infolist() if not entry.is_dir())
        yield Download(
            path,
            _visible([(path / PurePosixPath(n.lstrip("/")), partial(archive.open, n)) for n in names], path),
            options,
        )


def _visible(files: Sequence[tuple[Path, Callable[[], IO[bytes]]]], top: Path) -> list[Member]:
    """Without what macOS and editors leave behind."""
    return [
        Member(re.sub(r"(?i)\.gz$", "", label.name), label, opener)
        for label, opener in files
        if not any(part.startswith((".", "__MACOSX", "~$")) for part in label.relative_to(top).parts)
    ]
