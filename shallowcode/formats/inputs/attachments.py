"""Documents inside a message or a resource: their bytes, and their text whatever their kind."""

import base64
import binascii
import io
import re
import zlib

from shallowcode.errors import ShallowcodeError
from shallowcode.files.text import MOST_RECORD_CHARACTERS, decode
from shallowcode.notes.markup.plain import plain_text

_MEDIA = ("image", "audio", "video")


def from_base64(data: str, source: str) -> bytes:
    check_attachment_size(len(data), source)
    packed = "".join(data.split())
    try:
        return base64.b64decode(packed + "=" * (-len(packed) % 4), altchars=b"-_", validate=True)
    except (binascii.Error, ValueError):
        raise ShallowcodeError(f"{source}: its attachment is not base64") from None


def check_attachment_size(size: int, source: str) -> None:
    if size > MOST_RECORD_CHARACTERS:
        raise ShallowcodeError(f"{source}: its attachment is above the limit of {MOST_RECORD_CHARACTERS:,} characters")


def inflated(data: bytes, source: str) -> bytes:
    """CDA allows gzip, zlib and bare deflate."""
    for bits in (zlib.MAX_WBITS | 32, -zlib.MAX_WBITS):
        try:
            whole = (stream := zlib.decompressobj(bits)).decompress(data, MOST_RECORD_CHARACTERS + 1)
        except zlib.error:
            continue
        check_attachment_size(len(whole), source)
        if stream.eof:
            return whole
    raise ShallowcodeError(f"{source}: its compressed attachment is damaged")


def is_picture(media_type: str) -> bool:
    return media_type.lower().startswith(_MEDIA)


def attachment_text(data: bytes, media_type: str, source: str) -> str:
    """By what the bytes are, since senders often name the wrong type."""
    if data.lstrip()[:5] == b"%PDF-":
        from shallowcode.formats.inputs.pdf import pdf_text

        return pdf_text(io.BytesIO(data), source)
    if data[:2] == b"PK":
        from shallowcode.formats.inputs.word import word_text

        return word_text(io.BytesIO(data), source)
    if is_picture(media_type):
        raise ShallowcodeError(f"{source}: its attachment is a picture or a recording; run OCR on a scan first")
    if re.search(rb"<(\w{1,20}:)?ClinicalDocument", data):
        from shallowcode.formats.inputs.cda import cda_text
        from shallowcode.formats.inputs.xml import parse_xml

        return cda_text(parse_xml(io.BytesIO(data), source), source)
    charset = media_type.lower().partition("charset=")[2].strip('" ')
    return plain_text(decode(data.rstrip(b"\0") if data[:1] == b"{" else data, source, _known(charset)), source)


def _known(charset: str) -> str | None:
    """The charset to decode with, or None to detect it. Senders often mislabel UTF-8, UTF-16 and Western text."""
    try:
        "".encode(charset)
    except (LookupError, ValueError):
        return None
    return None if charset.startswith(("utf", "us-", "ascii")) or charset in ("iso-8859-1", "windows-1252") else charset
