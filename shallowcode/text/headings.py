"""What kind of section a heading opens, by `kb/headings.tsv` and `kb/heading_words.tsv`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from shallowcode.resources import kb_rows

# The kind of a section whose heading nothing here knows.
UNKNOWN = "unknown"
# These open no section: an organ system, a relative, and a rank within a list ("Secondary").
PARTS = ("organ", "relative", "rank")

_KINDS = {name: kind for kind, *names in kb_rows("headings.tsv") for name in names}
SECTION_KINDS = tuple(dict.fromkeys(_KINDS.values()))
_ROWS = [(kind, [frozenset(cell.split()) for cell in cells]) for kind, *cells in kb_rows("heading_words.tsv")]
_RULES = [(kind, needs) for kind, needs in _ROWS if kind not in ("-", "talk")]
_TALK = frozenset(word for kind, cells in _ROWS if kind == "talk" for word in cells[0])
_VOCABULARY = frozenset(word for kind, cells in _ROWS if kind != "talk" for cell in cells for word in cell)
_MOST_WORDS = 8
# With a word that headings are not made of, this names a problem: "Family history of gout".
_PROBLEM = re.compile(r"\b(?:history|hx|diagnosis) of\b")


def heading_name(written: str) -> str:
    """In lower case, without the marks round it."""
    return " ".join(written.lower().split()).strip("#*_=:[]-| ")


@lru_cache(maxsize=5000)
def _words(name: str) -> tuple[str, ...]:
    return tuple(re.sub(r"\(e?s\)|\([^()]*\d[^()]*\)|#\s?\d+|[().,]", " ", re.sub(r"[&/+]", " and ", name)).split())


def is_about_the_note(name: str) -> bool:
    """Whether a label ends in a word such as "thoughts" or "picture", as no name of a disease does."""
    return not _TALK.isdisjoint(_words(name)[-1:])


class Headings:
    """The built-in headings, and `local` pairs of a kind and a heading, which overrule them."""

    def __init__(self, local: Iterable[tuple[str, str]] = ()) -> None:
        self._kinds = _KINDS | {" ".join(_words(heading_name(written))): kind for kind, written in local}
        self.kind = lru_cache(maxsize=5000)(self._kind)

    def listed_kind(self, name: str) -> str | None:
        """The kind of a heading that a table lists, such as `assessment` for "a/p"."""
        return self._kinds.get(" ".join(_words(name)))

    def _kind(self, name: str, *, prominent: bool = False) -> str | None:
        """Also of a heading that is made of the usual words. One that is `prominent` may hold other words too."""
        if kind := self.listed_kind(name):
            return kind
        words = frozenset(_words(name))
        if len(words) > _MOST_WORDS or not (prominent or words <= _VOCABULARY):
            return None
        if _PROBLEM.search(name) and not words <= _VOCABULARY:
            return None
        return next((kind for kind, needs in _RULES if not any(map(words.isdisjoint, needs))), None)
