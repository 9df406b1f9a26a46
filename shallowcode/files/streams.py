"""Opening users' files as streams, with limits on what a compressed file or XML may expand to."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import IO, Any, cast

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import ParseError, iterparse

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import naming, parsing
from shallowcode.files.text import decode

# A compressed file is refused once it passes both. Notes shrink about 5 times, and tables of copied notes 50 times.
MOST_EXPANDED_BYTES = 100_000_000
MOST_EXPANSION = 200
# XML that is held as a tree takes about 200 bytes for each tag.
MOST_XML_TAGS = 3_000_000
# How much of a file's beginning `peek` shows, which tells its kind.
HEAD_BYTES = 1_000_000


def suffix_of(path: Path) -> str:
    """The extension in lower case, less `.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def without_suffix(path: Path) -> Path:
    return (path.with_suffix("") if path.suffix.lower() == ".gz" else path).with_suffix("")


class _Raw(io.RawIOBase):
    def __init__(self, read: Callable[[int], bytes]) -> None:
        self._read = read

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def buffered(read: Callable[[int], bytes]) -> io.BufferedReader:
    """A stream in which `peek` shows `HEAD_BYTES`."""
    return io.BufferedReader(_Raw(read), HEAD_BYTES)


@contextmanager
def opened(path: Path) -> Iterator[io.BufferedReader]:
    """A file's bytes, unpacked if its name ends in `.gz`."""
    with naming(path), cast(io.BufferedReader, path.open("rb", HEAD_BYTES)) as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        trial = unpacker(file, path)  # So that the refusal comes before any work on the content.
        with suppress(_DamagedError):
            while file.tell() * MOST_EXPANSION <= MOST_EXPANDED_BYTES and trial(HEAD_BYTES):
                pass
        file.seek(0)
        yield buffered(unpacker(file, path))


class _DamagedError(ShallowcodeError):
    """What comes before the damage can still be read."""


def unpacker(file: IO[bytes], path: Path) -> Callable[[int], bytes]:
    packed = gzip.GzipFile(fileobj=file)
    damage: list[Exception] = []

    def read(size: int) -> bytes:
        data = bytearray()
        try:
            while not damage and len(data) < size and (chunk := packed.read1(size - len(data))):
                data += chunk
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            damage.append(error)
        if damage and not data:
            raise _DamagedError(f"{path}: not a gzip file, or cut short or damaged; the rest of it cannot be read")
        check_expansion(packed.tell(), file.tell(), path)
        return bytes(data)

    return read


def check_expansion(expanded: int, packed: int, source: Path | str) -> None:
    if expanded > max(MOST_EXPANDED_BYTES, MOST_EXPANSION * packed):
        raise ShallowcodeError(
            f"{source}: expands past the limit of {MOST_EXPANDED_BYTES // 10**6} MB and {MOST_EXPANSION} times its size"
        )


def seekable(file: io.BufferedReader) -> IO[bytes]:
    return file if file.seekable() else io.BytesIO(file.read())


def whole_text(path: Path, encoding: str | None = None) -> str:
    with opened(path) as file:
        return decode(file.read(), path, encoding)


def check_xml(file: IO[bytes], source: Path | str) -> None:
    """Refuse XML that declares entities, which it can only do before its first element."""
    try:
        next(iterparse(file, events=("start",)))
    except DefusedXmlException:
        raise ShallowcodeError(f"{source}: its XML declares entities, which are refused") from None


def check_xml_tags(file: IO[bytes], source: Path | str) -> None:
    """Refuse XML with too many tags, before the rest of the file is parsed into a tree."""
    if sum(chunk.count(b"<") for chunk in iter(partial(file.read, HEAD_BYTES), b"")) > MOST_XML_TAGS:
        raise ShallowcodeError(f"{source}: its XML has more tags than the limit of {MOST_XML_TAGS:,}")


def check_office_file(file: IO[bytes], source: Path | str, what: str, *, as_trees: bool = False) -> None:
    """Word and Excel files are zip archives of XML. `zipfile` reads no member past its declared size."""
    with parsing(source, what), zipfile.ZipFile(file) as archive:
        members = archive.infolist()
        check_expansion(sum(member.file_size for member in members), file.seek(0, io.SEEK_END), source)
        for member in members:
            with archive.open(member) as part, suppress(ParseError):  # Pictures are no XML.
                check_xml(part, source)
                if as_trees:
                    part.seek(0)
                    check_xml_tags(part, source)
    file.seek(0)
