"""Section headings that stand on a line of their own."""

from shallowcode.resources import kb_words

_HEADINGS = kb_words("headings.tsv")
_MAX_CHARACTERS = 60
_MAX_WORDS = 5


def heading(line: str) -> str | None:
    """The section that a line opens, in lower case: a usual heading, or a few words and a colon."""
    if len(line) > _MAX_CHARACTERS:
        return None
    words = line.strip("#*_=: \t").lower().split()
    name = " ".join(words)
    announces = line.rstrip("*_ \t").endswith(":") and 0 < len(words) <= _MAX_WORDS and name[0].isalpha()
    return name if announces or name in _HEADINGS else None
