"""A note's sentences with their sections and labels.

A heading opens a section ("ASSESSMENT:"). A label only leads its own line ("Left knee:"), or the list below it.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.text import gaps
from shallowcode.text.headings import UNKNOWN, heading_kind, heading_name, listed_kind
from shallowcode.text.sentences import sentence_starts
from shallowcode.text.tokens import CAPITALS, LINK, LOWER, REPLY, UPPER, Tokens
from shallowcode.text.words import CONTENT

_HEADING_TOKENS = 12
_LABEL_WORDS = 4
_UNKNOWN_HEADING_WORDS = 6
_COLON, _STOP = map(ord, ":.")
_DASHES = frozenset(map(ord, "-–—"))
_DECORATIONS = frozenset(map(ord, "*_#]|"))
# What stands in these sections is not of the patient today. They end early, as taking too much for them loses codes.
_SET_APART = ("family", "history", "surgeries", "allergies", "immunizations")
_DECISIONS = ("assessment", "plan", "course")
# By a section's kind, the kinds of heading that are mere labels within it, as "Labs:" is in a plan.
_MINOR: dict[str, tuple[str, ...]] = dict.fromkeys(
    _DECISIONS, ("medicines", "results", "instructions", "operation", "social", "immunizations")
)
_MINOR["review"] = ("allergies",)
# In an assessment these are a pulmonary embolism, or the parts of one problem's write-up.
_AMBIGUOUS = ("pe", "s", "o", "history", "hx")


class Section(NamedTuple):
    """`name` is its heading in lower case. Before any heading, both are None."""

    name: str | None
    kind: str | None


class Sentences(NamedTuple):
    """By sentence. Its tokens are `first:end`, and its own words start at `body`, after any heading or list number.

    `item` is as in `sentence_starts`. `section` is a position in the document's sections.
    The tokens `label_first:label_end` are its line's label, which is searched with it.
    Cues among the tokens `lead_first:lead_end` hold for it too. They are that label, or the lead line of its list.
    """

    first: Array
    body: Array
    end: Array
    item: Array
    section: Array
    lead_first: Array
    lead_end: Array
    label_first: Array
    label_end: Array


class _Opening(NamedTuple):
    """The words `:end` that a sentence opens with, as a heading or label might. What they lead starts at `after`."""

    name: str
    end: int
    after: int
    colon: bool
    alone: bool
    capitals: bool


def sentences_of(text: str, tokens: Tokens) -> tuple[Sentences, list[Section]]:
    reader = _Reader(text, tokens)
    starts = list(zip(*(column.tolist() for column in sentence_starts(tokens)), strict=True))
    ends = [first for first, _, _ in starts[1:]] + [len(tokens.gap)] * bool(starts)
    for (first, body, item), end in zip(starts, ends, strict=True):
        cuts = [first, *reader.headings_within(body, end), end]
        for start, stop in pairwise(cuts):
            reader.add(start, *((body, stop, item) if start == first else (start, stop, 0)))
    columns = np.ascontiguousarray(np.array(reader.rows, np.int64).reshape(-1, len(Sentences._fields)).T)
    return Sentences(*columns), reader.sections


class _Reader:
    """Takes the sentences in order, and remembers the section and the lead that they stand under."""

    def __init__(self, text: str, tokens: Tokens) -> None:
        self.rows: list[tuple[int, ...]] = []
        self.sections = [Section(None, None)]
        self._text, self._tokens = text, tokens
        self._mark, self._gap, self._shape = tokens.mark.tolist(), tokens.gap.tolist(), tokens.shape.tolist()
        self._section, self._heading = 0, _Opening("", 0, 0, False, False, False)
        # The section to go back to when the line ends, after "FH: diabetes".
        self._resumed: int | None = None
        self._label, self._list_lead = (0, 0), (0, 0)

    def _name(self, first: int, end: int) -> str:
        return heading_name(self._text[self._tokens.start[first] : self._tokens.end[end - 1]])

    def headings_within(self, body: int, end: int) -> list[int]:
        """Where listed headings start in the middle of a sentence, in a note that lost its line breaks."""
        if _COLON not in self._mark[body:end]:
            return []
        found, since = [], body
        for colon in (at for at in range(body + 1, end) if self._mark[at] == _COLON):
            if since > body or colon - body > _HEADING_TOKENS or not heading_kind(self._name(body, colon)):
                starts = range(max(since + 1, colon - _UNKNOWN_HEADING_WORDS), colon)
                found += [first for first in starts if self._is_heading_within(first, colon, since > body)][:1]
            since = colon
        return found

    def _is_heading_within(self, first: int, colon: int, after_label: bool) -> bool:
        shape = self._shape[first]
        if self._gap[first] == gaps.NONE or shape & LOWER or self._shape[first - 1] & LINK:
            return False
        if self._gap[first] > gaps.SPACE:
            return heading_kind(self._name(first, colon)) is not None
        stands_out = after_label or (shape & CAPITALS and not self._shape[first - 1] & CAPITALS)
        name = self._name(first, colon)
        return bool(stands_out and listed_kind(name) and (len(name) > 2 or name in ("fh", "sh", "cc")))

    def add(self, first: int, body: int, end: int, item: int) -> None:
        opening = self._opening(body, end)
        opens_line = self._gap[first] >= gaps.LINE
        if opens_line or item or (opening and opening.colon):
            self._label = (0, 0)
        if opens_line and not item:
            if self._resumed is not None and not opening:
                self._section, self._resumed = self._resumed, None
            if self._gap[first] == gaps.BLANK_LINE or (self.rows and self.rows[-1][3]) or opening:
                self._list_lead = (0, 0)
        kind = self._kind_opened(opening, item) if opening else None
        if opening and kind:
            self._open(opening, kind)
            # "Allergies: penicillin" names its fact only together with its heading.
            body = body if kind == "allergies" else opening.after
        lead = self._label if self._label[1] else self._list_lead
        if opening and opening.colon and (not kind or kind == "allergies") and self._is_label(body, opening.end):
            self._label = (body, opening.after)
        self.rows.append((first, body, end, item, self._section, *lead, *self._label))
        if self._mark[end - 1] == _COLON and body < end and not item:
            self._list_lead = (body, end)

    def _opening(self, body: int, end: int) -> _Opening | None:
        mark, gap, shape = self._mark, self._gap, self._shape
        for at in range(body + 1, min(end, body + _HEADING_TOKENS + 1)):
            colon = mark[at] == _COLON and self._tokens.number[at - 1] < 0
            dash = mark[at] in _DASHES and gap[at] > gaps.NONE and at + 1 < end and gap[at + 1] > gaps.NONE
            if colon or dash or gap[at] == gaps.CELL:
                after = at + (colon or dash)
                while after < end and mark[after] in _DECORATIONS:
                    after += 1
                alone = after == end and (end == len(gap) or gap[end] >= gaps.LINE)
                return _Opening(self._name(body, at), at, after, colon, alone, self._in_capitals(body, at))
        whole_line = gap[body] >= gaps.LINE or self._mark[body - 1] == ord("#") or shape[body] & CAPITALS
        if end - body > _HEADING_TOKENS or not whole_line or mark[end - 1] == _STOP:
            return None
        if end < len(gap) and gap[end] < gaps.LINE:
            return None
        name, capitals = self._name(body, end), self._in_capitals(body, end)
        # Alone on a line, a short name such as "PE" is more often an item of a list.
        known = heading_kind(name) and (len(name) > 2 or name == "cc")
        return _Opening(name, end, end, False, True, capitals) if known else None

    def _in_capitals(self, first: int, end: int) -> bool:
        return all(shape & CAPITALS or not shape & (LOWER | UPPER) for shape in self._shape[first:end])

    def _is_label(self, first: int, end: int) -> bool:
        words = self._tokens.kind[first:end].tolist().count(CONTENT)
        return 0 < words <= _LABEL_WORDS and not any(self._tokens.number[first:end] >= 0)

    def _kind_opened(self, opening: _Opening, item: int) -> str | None:
        """The kind of section that a sentence's first words open, if they open one."""
        current, name = self.sections[self._section].kind, opening.name
        answered = opening.after < len(self._shape) and self._shape[opening.after] & REPLY
        prominent = opening.colon and not item and (opening.alone or opening.capitals)
        kind = heading_kind(name, prominent=prominent) if not item else listed_kind(name)
        if kind is None or kind == "part":
            ends_section = current in (None, UNKNOWN) or (current in _SET_APART and kind is None)
            unknown = prominent and ends_section and name[:1].isalpha() and name.count(" ") < _UNKNOWN_HEADING_WORDS
            # Its words stay in the sentence, so that "ASTHMA: stable" is still a mention.
            if unknown and not answered and (opening.alone or current in _SET_APART):
                self._open(opening, UNKNOWN)
            return None
        if name in _AMBIGUOUS and current in _DECISIONS and not opening.alone:
            return None
        lesser = current == "plan" or self._heading.capitals or (self._heading.alone and not opening.alone)
        return None if kind in _MINOR.get(current or "", ()) and lesser and not opening.capitals else kind

    def _open(self, heading: _Opening, kind: str) -> None:
        before = self._section if self._resumed is None else self._resumed
        one_line = kind in _SET_APART and heading.after < len(self._gap) and not heading.alone
        self._resumed = (0 if self.sections[before].kind in _SET_APART else before) if one_line else None
        self.sections.append(Section(heading.name, kind))
        self._section, self._heading, self._list_lead = len(self.sections) - 1, heading, (0, 0)
