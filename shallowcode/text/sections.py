"""A note's sentences with their sections and labels.

A heading opens a section ("ASSESSMENT:"). A label only leads its own line ("Left knee:"), or the list below it.
"""

from typing import NamedTuple

import numpy as np

from shallowcode.learn.arrays import Array
from shallowcode.text.headings import PARTS, UNKNOWN, Headings, heading_name, is_about_the_note
from shallowcode.text.leads import leads_of
from shallowcode.text.openings import (
    ALONE,
    ANSWERED,
    APART,
    COLON,
    IN_CAPITALS,
    MARKED,
    MEASURED,
    NARRATIVE,
    NEW_LINE,
    headings_within,
    openings_of,
)
from shallowcode.text.sentences import sentence_starts
from shallowcode.text.tokens import Tokens

_UNKNOWN_HEADING_WORDS = 6
_LIST_LINE_TOKENS = 4
# What stands in these sections is not of the patient today. They end early, as taking too much for them loses codes.
SET_APART = ("family", "history", "surgeries", "allergies", "immunizations", "differential")
# These hold names, not a story, so a line of narrative ends them.
_LISTS = ("diagnoses", "initial", "operation", "allergies", "immunizations", "differential")
# An unknown heading ends these. In the others it may be a problem or a part of the body.
_PLAIN = (None, UNKNOWN, *SET_APART, *_LISTS, "complaint", "indication", "medicines", "social", "instructions")
_OWN_MATTERS = ("concerns", "concern", "issues", "issue", "today")
_DECISIONS = ("assessment", "plan", "course")
_PROBLEM_LISTS = (*_DECISIONS, "diagnoses", "problems")
# The sections that go on after a section that is set apart.
_RESUMED = (*_DECISIONS, "story", "review", "exam", "social", UNKNOWN)
# By a section's kind, the kinds of heading that are mere labels within it, as "Labs:" is in a plan.
_ASIDES = ("medicines", "results", "instructions", "operation", "procedure", "social", "indication", UNKNOWN)
_MINOR: dict[str | None, tuple[str, ...]] = dict.fromkeys(_DECISIONS, _ASIDES)
_MINOR |= {"course": (*_ASIDES, "plan"), "exam": (UNKNOWN,), "procedure": (UNKNOWN,), "findings": (UNKNOWN,)}
# In an assessment these are a pulmonary embolism, or the parts of one problem's write-up.
_AMBIGUOUS: dict[str | None, tuple[str, ...]] = dict.fromkeys(_DECISIONS, ("pe", "s", "o", "history", "hx", "vs"))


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


class _Sentence(NamedTuple):
    """`name` is its opening words, if it has any. `tokens` counts those that follow them, or else all."""

    name: str
    style: int
    item: int
    tokens: int


def sentences_of(text: str, tokens: Tokens, headings: Headings) -> tuple[Sentences, list[Section]]:
    first, body, item = sentence_starts(tokens)
    if cuts := headings_within(text, tokens, body, headings):
        places = np.searchsorted(first, cuts)
        first, body, item = np.insert(first, places, cuts), np.insert(body, places, cuts), np.insert(item, places, 0)
    end = np.concatenate((first, [len(tokens.gap)]))[1:]
    openings = openings_of(tokens, first, body, end)
    # Only these can open or end a section.
    opened = openings.end > body
    telling = opened | (openings.style & NEW_LINE | item != 0)
    telling[1:] |= opened[:-1]
    rows = telling.nonzero()[0]
    named = opened[rows]
    spans = zip(tokens.start[body[rows]].tolist(), (tokens.end[openings.end[rows] - 1] * named).tolist(), strict=True)
    names = [heading_name(text[start:stop]) if stop else "" for start, stop in spans]
    columns = (column[rows].tolist() for column in (openings.style, item, end - openings.after))
    reader = _Reader(list(map(_Sentence, names, *columns)), headings)
    section = np.array(reader.section_of, np.int64)[telling.cumsum() - 1]
    headed = np.zeros(len(first), np.bool_)
    headed[rows] = reader.headed
    body = np.where(headed, openings.after, body)
    leads = leads_of(tokens, body, end, item, section, openings)
    return Sentences(first, body, end, item, section, *leads), _without_quoted_reports(reader.sections)


def _without_quoted_reports(sections: list[Section]) -> list[Section]:
    """The impression of a study that a note quotes among its results is not the note's own."""
    last = max((at for at, section in enumerate(sections) if section.kind in ("course", "assessment")), default=0)
    for at in range(2, last):
        quoted = sections[at].name == "impression" and sections[at - 1].kind in ("results", "findings", "indication")
        if quoted and sections[last].name not in ("impression", "summary", "discussion", "conclusion", "conclusions"):
            sections[at] = Section("impression", "results")
    return sections


class _Reader:
    """Gives each sentence its section, and says whether its opening words are a heading and no part of its body."""

    def __init__(self, sentences: list[_Sentence], known: Headings) -> None:
        self._known = known
        self.sections = [Section(None, None)]
        self.section_of: list[int] = []
        self.headed: list[bool] = []
        # By section, the sentence of its heading and the number of its last list item.
        self._headings, self._numbers = [_Sentence("", 0, 0, 0)], [0]
        self._section, self._filled = 0, False
        # The sections to go back to: after "FH: diabetes", and at the next number of a list of problems.
        self._outer = self._numbered = 0
        self._names = {sentence.name for sentence in sentences}
        for at, sentence in enumerate(sentences):
            self.headed.append(self._read(sentence, sentences[min(at + 1, len(sentences) - 1)]))
            self.section_of.append(self._section)

    @property
    def _kind(self) -> str | None:
        return self.sections[self._section].kind

    def _read(self, sentence: _Sentence, following: _Sentence) -> bool:
        kind = self._named_kind(sentence) if sentence.name else None
        if kind and kind not in PARTS and not self._is_minor(sentence, kind):
            told = (sentence if sentence.tokens else following).style & NARRATIVE
            narrated = kind == "operation" and told and "performed" not in sentence.name
            self._open(sentence, "procedure" if narrated else kind)
            # "Allergies: penicillin" names its fact only together with its heading, and so may unusual words.
            return kind not in ("allergies", UNKNOWN) and self._known.kind(sentence.name) is not None
        if sentence.name and self._is_unknown_heading(sentence, kind):
            self._open(sentence, UNKNOWN)
            return False
        if self._ends_before(sentence, kind):
            self._section = self._outer if self._kind in SET_APART else 0
        if sentence.item > 0:
            self._count(sentence.item)
        self._filled = kind != "rank" or sentence.tokens > 0
        return False

    def _named_kind(self, sentence: _Sentence) -> str | None:
        name, style, item, _ = sentence
        if item:  # Numbered headings, or those of a note that is one list.
            listed = style & COLON and (self._section == 0 or self._headings[self._section].item)
            in_problems = self._kind in _PROBLEM_LISTS and not style & IN_CAPITALS
            return self._known.listed_kind(name) if listed and not in_problems else None
        if len(name) == 1 and ((style & MEASURED and name != "s") or (name == "a" and "b" in self._names)):
            return None  # A pulse, or the airway of a primary survey.
        if name in _AMBIGUOUS.get(self._kind, ()) and not (style & COLON and style & ALONE):
            return None
        if name == "discharge summary" and style & ALONE and self._section == 0:
            return UNKNOWN  # The note's title.
        if not style & (COLON | MARKED | APART) and style & ALONE and len(name) <= 2 and name != "cc":
            return None  # Alone on a line, a short name such as "PE" is more often an item of a list.
        set_off = style & ALONE and style & APART and not style & NARRATIVE and self._kind not in _PROBLEM_LISTS
        prominent = set_off or style & MARKED or (style & COLON and style & (ALONE | IN_CAPITALS))
        kind = self._known.kind(name, prominent=bool(prominent))
        # "ACTIVE ISSUES" is no rank among relatives.
        return None if kind == "rank" and self._kind == "family" and name.split()[-1] in _OWN_MATTERS else kind

    def _is_minor(self, sentence: _Sentence, kind: str) -> bool:
        """Whether a known heading is a label, or an item of a list, within the section that it stands in."""
        heading, current = self._headings[self._section], self._kind
        if current == "diagnoses" and sentence.name in ("resolved problems", "active problems"):
            return True
        if sentence.style & (IN_CAPITALS | MARKED) and len(sentence.name) > 3:
            return False
        if sentence.name in ("allergies", "allergy") and current in (*_PROBLEM_LISTS, "history"):
            return not sentence.style & (COLON | APART) and bool(heading.style & COLON)
        lesser = heading.style & IN_CAPITALS or (heading.style & ALONE and not sentence.style & (ALONE | APART))
        if kind == "plan" and current == "assessment":
            return "plan" in heading.name or heading.name in ("a/p", "a&p", "ap")
        return kind in _MINOR.get(current, ()) and bool(lesser or current == "plan")

    def _is_unknown_heading(self, sentence: _Sentence, part: str | None) -> bool:
        """Its words stay in the sentence, so that "ASTHMA: stable" is still a mention."""
        name, style, item, _ = sentence
        current = self._kind
        if item or current not in _PLAIN or not name[0].isalpha() or name.count(" ") >= _UNKNOWN_HEADING_WORDS:
            return False
        if part in ("relative", "rank") or (part == "organ" and current in SET_APART):
            return False
        if style & (NARRATIVE if style & ALONE else ANSWERED) or (current and not self._filled):
            return False
        if style & MARKED or (style & ALONE and style & APART and (style & COLON or self._section > 0)):
            return True
        if current in SET_APART and style & NEW_LINE and style & (COLON | ALONE) and is_about_the_note(name):
            return True
        if current in (None, UNKNOWN):
            return bool(style & COLON and style & ALONE)
        return bool(style & COLON and (style & (IN_CAPITALS | APART) or (style & ALONE and current in SET_APART)))

    def _ends_before(self, sentence: _Sentence, part: str | None) -> bool:
        """Whether a section ends without a new heading."""
        current, heading, style = self._kind, self._headings[self._section], sentence.style
        if not self._filled or sentence.item or part in ("relative", "rank"):
            return False
        if current == "differential" and heading.tokens:
            return True
        if not style & NEW_LINE and not (part == "organ" and style & IN_CAPITALS):
            return False
        if current in _LISTS and style & NARRATIVE:
            return True
        if current not in SET_APART:
            return False
        if style & APART or (part == "organ" and current not in ("history", "family")):
            return True
        # A list may start on its heading's line.
        short = heading.tokens <= _LIST_LINE_TOKENS and sentence.name.count(" ") < _LIST_LINE_TOKENS
        bare = style & (ALONE | COLON) == ALONE and not (style | heading.style) & (NARRATIVE | ANSWERED)
        return heading.tokens > 0 and not (short and bare and " " in heading.name)

    def _count(self, number: int) -> None:
        """A list of problems goes on after the "Plan:" of one of them."""
        if number != self._numbers[self._section] + 1 and number == self._numbers[self._numbered] + 1 > 1:
            self._section = self._numbered
        self._numbers[self._section] = number
        if self._kind in ("assessment", "course", "problems"):
            self._numbered = self._section

    def _open(self, heading: _Sentence, kind: str) -> None:
        if self._kind not in SET_APART:
            self._outer = self._section if self._kind in _RESUMED else 0
        self.sections.append(Section(heading.name, kind))
        self._headings.append(heading)
        self._numbers.append(0)
        self._section, self._filled = len(self.sections) - 1, heading.tokens > 0
