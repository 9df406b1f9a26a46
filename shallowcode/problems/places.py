"""Where each fact stands in its sentence, its list and its note, as columns for the selector."""

from functools import lru_cache

import numpy as np

from shallowcode.learn.arrays import Array, highest, offsets, owners, stable_hash, sums
from shallowcode.problems.mentions import Mentions
from shallowcode.problems.proposals import Case
from shallowcode.terminology.concepts import PROCEDURE
from shallowcode.text import gaps
from shallowcode.text.document import Document
from shallowcode.text.tokens import LOWER, SHOUTED, UPPER
from shallowcode.text.words import BREAK, CONTENT

# The parts of a note, each with its kinds of section. Stored selectors know a part by its position here.
PARTS = {
    "assessment": ("assessment", "diagnoses"),
    "plan": ("plan", "course"),
    "complaint": ("complaint", "indication", "initial"),
    "story": ("story",),
    "history": ("history", "surgeries", "problems"),
    "findings": ("exam", "results", "findings"),
    "procedure": ("procedure", "operation"),
    "review": ("review",),
    "unmarked": (None, "unknown"),
    "other": (),
}
# The kinds of section with features of their own, the most telling first. Stored selectors know these positions too.
SECTIONS = (
    *("diagnoses", "assessment", "initial", "indication", "complaint", "problems", "course", "plan", "operation"),
    *("findings", "story", "history", "surgeries", "social"),
)
SURE = 0.5
# Words before and after a fact are counted up to this many, and this many before it are features.
_MOST_WORDS, EARLIER_WORDS = 10, 6
_MOST_SENTENCE_WORDS, _WORDING_CHARACTERS = 50, 60
_PART_OF = {kind: at for at, kinds in enumerate(PARTS.values()) for kind in kinds}

_hash = lru_cache(maxsize=50_000)(stable_hash)


def places_of(case: Case, mentions: Mentions) -> dict[str, Array]:
    """A row for each fact. `earlier` has a column for each of the words before it, padded with 0."""
    return _stated(case, mentions) | _in_sentence(case.document, mentions) | _in_note(case.document, mentions)


def _stated(case: Case, mentions: Mentions) -> dict[str, Array]:
    facts = case.facts
    return {
        "score": mentions.score,
        "present": np.array([fact.status == "present" for fact in facts], bool),
        "denied": np.array([fact.status == "absent" for fact in facts], bool),
        "family": np.array([fact.subject != "patient" for fact in facts], bool),
        "past": np.array([fact.historical for fact in facts], bool),
        "procedure": np.array([fact.type == PROCEDURE for fact in facts], bool),
        "words": np.array([len(fact.text.split()) - 1 for fact in facts], np.int64),
        "split": np.array([len(fact.spans) for fact in facts], np.int64),
        "length": np.array([len(fact.text) for fact in facts], np.int64),
        "code": np.array([_hash(fact.code) for fact in facts], np.int64),
        "wording": np.array([_hash(" ".join(f.text.lower().split())[:_WORDING_CHARACTERS]) for f in facts], np.int64),
    }


def _in_sentence(document: Document, mentions: Mentions) -> dict[str, Array]:
    tokens, sentences, (_, first, last, sentence, *_) = document.tokens, document.sentences, mentions
    is_word, is_content = tokens.shape & (LOWER | UPPER | SHOUTED) > 0, tokens.kind == CONTENT
    words, content, marks = offsets(is_word), offsets(is_content), offsets(tokens.kind == BREAK)
    start, end = np.minimum(sentences.first[sentence], first), sentences.end[sentence]
    body = np.minimum(sentences.body[sentence], first)
    before, after = words[first] - words[start], words[end] - words[last + 1]
    forms = np.append(tokens.form[is_word], 0)
    steps = np.arange(1, EARLIER_WORDS + 1)
    earlier = np.where(steps <= before[:, None], forms[(words[first, None] - steps).clip(min=0)], 0)

    owner, size = owners(mentions.starts), len(first)
    held = np.bincount(owner, is_content[mentions.tokens], size)
    claimed = np.zeros(len(is_word), bool)
    claimed[mentions.tokens[mentions.score[owner] >= SURE]] = True
    free = offsets(is_content & ~claimed)
    stems, wanted = np.sort(tokens.stem), tokens.stem[mentions.tokens]
    uses = stems.searchsorted(wanted, "right") - stems.searchsorted(wanted)
    rarest = -highest(owner, -np.where(is_content[mentions.tokens], uses, len(stems)), size)
    return {
        "words_before": before.clip(max=_MOST_WORDS),
        "words_after": after.clip(max=_MOST_WORDS),
        "sentence_words": (words[end] - words[start] - 1).clip(0, _MOST_SENTENCE_WORDS),
        "content_before": content[first] - content[body],
        "content_after": content[end] - content[last + 1],
        "marks_before": marks[first] - marks[body],
        "sentence_share": held / (content[end] - content[body]).clip(min=1),
        "sentence_free": free[end] - free[body],
        "unclaimed_share": np.bincount(owner, (is_content & ~claimed)[mentions.tokens], size) / held.clip(min=1),
        "gaps": content[last + 1] - content[first] - held,
        "repeats": rarest,
        "stems": sums(owner, (tokens.stem * is_content)[mentions.tokens], size),
        "earlier": earlier,
        "word_before": np.where(before > 0, earlier[:, 0], _hash("")),
        "word_after": np.where(after > 0, forms[words[last + 1]], _hash("")),
    }


def _in_note(document: Document, mentions: Mentions) -> dict[str, Array]:
    sentences, sentence = document.sentences, mentions.sentence
    section, kinds = sentences.section[sentence], [section.kind for section in document.sections]
    opens = np.flatnonzero(np.diff(sentences.section, prepend=-1))
    run = np.searchsorted(opens, sentence, side="right") - 1
    item_opens = np.searchsorted(document.item_of, document.item_of[sentence])
    return {
        "at": mentions.first / max(1, len(document.tokens.start)),
        "part": np.array([_PART_OF.get(kind, len(PARTS) - 1) for kind in kinds])[section],
        "section": np.array([SECTIONS.index(kind) if kind in SECTIONS else len(SECTIONS) for kind in kinds])[section],
        "heading": np.array([_hash(section.name or "") for section in document.sections])[section],
        "opens_line": document.tokens.gap[sentences.first[sentence]] >= gaps.LINE,
        "item": sentences.item[item_opens],
        "in_item": np.where(sentences.item[item_opens] != 0, sentence - item_opens, -1),
        "in_section": sentence - opens[run],
        "section_sentences": np.diff(opens, append=len(sentences.section))[run],
    }
