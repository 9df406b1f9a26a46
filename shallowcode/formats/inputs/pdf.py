"""The text of a PDF file."""

import logging
from typing import IO

import pypdf

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.records import MAX_CHARACTERS

log = logging.getLogger(__name__)

# A scanned page may carry a fax line or a page number as text.
_LEAST_PAGE_CHARACTERS = 100


def pdf_text(file: IO[bytes], source: str) -> str:
    """The text layer, page after page."""
    logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # Its warnings can quote the file.
    pages: list[str] = []
    scanned, size = [], 0
    with parsing(source, "a PDF"):
        try:
            for number, page in enumerate(pypdf.PdfReader(file).pages, 1):
                pages.append(page.extract_text().rstrip("\n"))
                if len(pages[-1].strip()) < _LEAST_PAGE_CHARACTERS and len(page.images):
                    scanned.append(number)
                if (size := size + len(pages[-1])) > MAX_CHARACTERS:
                    raise ShallowcodeError(f"{source}: above the limit of {MAX_CHARACTERS:,} characters")
        except pypdf.errors.LimitReachedError:
            raise ShallowcodeError(f"{source}: a part of it expands past the PDF reader's limit") from None
    if not any(page.strip() for page in pages):
        raise ShallowcodeError(f"{source}: has no text layer, as with a scan; run OCR on it first")
    if scanned:
        listed = ", ".join(map(str, scanned[:10]))
        log.warning("%s: pictures with little or no text on page %s; if that is a scan, run OCR first", source, listed)
    return "\n".join(pages)
