"""Short notes in which asterisks mark the words of a mention."""

from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path

import numpy as np

from shallowcode.text.document import Document


def mention(marked):
    """The document, and the spans between the asterisks."""
    ends = list(accumulate(map(len, marked.split("*"))))
    return Document(marked.replace("*", "")), list(zip(ends[:-1:2], ends[1::2], strict=True))


def marked_mentions() -> Iterator[tuple[str, str]]:
    """Each line of `mentions/*.txt`, with the reading in the brackets above it. Escapes are Python's."""
    for path in sorted((Path(__file__).parent / "mentions").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("[") and "*" not in line:
                wanted = line.strip("[]")
            elif "*" in line:
                yield line.encode("latin-1", "backslashreplace").decode("unicode_escape"), wanted


def reading_of(marked, wanted):
    """Whether the mention is masked, if that is what is wanted; or else its status, subject and time."""
    document, spans = mention(marked)
    if wanted.endswith("masked"):
        words = np.array(document.tokens_in(spans[0]))
        return "masked" if document.masked(np.array([0, len(words)]), words)[0] else "unmasked"
    status, subject, historical, *_ = document.assertion_of(spans)
    if status == "present" and subject == "patient":
        return "present historical" if historical else "present"
    return status if subject == "patient" else f"{status} {subject}"
