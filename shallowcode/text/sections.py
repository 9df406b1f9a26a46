"""Section headings, on a line of their own or before a colon."""

import re
from functools import lru_cache

from shallowcode.resources import kb_rows

_KINDS = {name: kind for kind, *names in kb_rows("headings.tsv") for name in names}
_MAX_CHARACTERS = 60
_MAX_WORDS = 5
_INLINE = re.compile(r"[#*_\[\s]{0,6}([A-Za-z][A-Za-z &/-]{0,45}?)[*_\]\s]{0,3}(?::|\s[-–—]\s)")
# Kinds of heading that are only a label when they stand within these sections, as "Labs:" does in a plan.
_MINOR = {"assessment": ("medicines", "results", "instructions", "procedure", "social"), "review": ("allergies",)}
_MINOR["plan"] = _MINOR["course"] = _MINOR["assessment"]


@lru_cache(maxsize=1000)
def section_kind(section: str | None) -> str | None:
    """What a usual heading announces, such as `assessment` for "a/p"."""
    return _KINDS.get(" ".join(re.sub(r"[&/]", " and ", section or "").split()))


def heading(line: str) -> str | None:
    """The section that a whole line opens, in lower case: a usual heading, or a few words and a colon."""
    if len(line) > _MAX_CHARACTERS:
        return None
    words = line.strip("#*_=:[]- \t").lower().split()
    name = " ".join(words)
    announces = line.rstrip("*_ \t").endswith(":") and 0 < len(words) <= _MAX_WORDS and name[0].isalpha()
    # Alone on a line, a short name such as "PE" is more often an item of a list.
    usual = section_kind(name) and (len(name) > 2 or name == "cc")
    return name if announces or usual else None


def section_after(current: str | None, sentence: str, *, whole_line: bool) -> str | None:
    """The section that holds a sentence, given the one before it.

    An unusual heading opens a section only outside the usual ones, in which it names a problem or an organ.
    """
    kind = section_kind(current)
    if whole_line and (name := heading(sentence)):
        if section_kind(name) or not kind:
            minor = (
                section_kind(name) in _MINOR.get(kind or "", ()) and sentence.endswith(":") and not sentence.isupper()
            )
            return current if minor else name
        return name if kind == "family" and sentence.isupper() else current
    if (inline := _INLINE.match(sentence)) and (opened := section_kind(name := " ".join(inline[1].lower().split()))):
        ambiguous = name in ("pe", "s", "o", "history", "hx") and kind in ("assessment", "plan", "course")
        return current if ambiguous or opened in _MINOR.get(kind or "", ()) else name
    return current
