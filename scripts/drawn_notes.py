"""Short training texts put together from labelled mentions, for shapes that the written notes hold too seldom."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from shallowcode import Label, Note
from shallowcode.codesets.icd10cm.tables import history_code
from shallowcode.evaluation.items import fragments
from shallowcode.terminology import icd10pcs
from shallowcode.terminology.concepts import Terminology
from shallowcode.terminology.sides import sides

_LISTS = 1200
_SHARED = 500
_OPENINGS = ("", "Assessment: ", "Impression: ", "Diagnoses: ", "Problems: ", "Seen for ", "He has ", "A woman with ")
_HEDGES = ("possible ", "probable ", "likely ", "suspected ", "rule out ")
_FRAMES = ("Operation: {}.", "{} was done.", "He underwent {}.", "We performed the {} today.", "Procedures: {}")
_SIDE = r"(?:left|right)"

# A code and its words.
Mention = tuple[str, str]


def drawn_notes(notes: Sequence[Note], terminology: Terminology) -> list[Note]:
    """From notes whose labels are all diagnoses. The same notes give the same texts."""
    mentions = [
        (label.code, note.text[slice(*label.spans[0])])
        for note in notes
        for label in note.facts or ()
        if len(label.spans) == 1 and label.code[0] < "U" and label.status == "present"
    ]
    plain = [(code, words) for code, words in mentions if not re.search(r"(?i),| and |\n|both|bilat", words)]
    plain += _mirrored(plain, terminology)
    chance = random.Random(0)
    drawn = (*islice(_lists(plain, chance), _LISTS), *islice(_sharing(plain, chance), _SHARED), *_histories(notes))
    return [Note(f"drawn-{at}", f"{text}.", facts=tuple(facts)) for at, (text, facts) in enumerate(drawn)]


def drawn_procedures() -> list[Note]:
    """A plain statement for each row of the procedure lexicon, since written notes seldom leave a side unsaid."""
    chance, found = random.Random(0), []
    rows = icd10pcs.lexicon_rows()
    for code, _, *names in rows:
        if nouns := [name for name in names if not name.endswith("ed") and sum(name in row for row in rows) == 1]:
            name, frame = chance.choice(nouns), chance.choice(_FRAMES)
            label = Label(code=code, spans=((frame.index("{"), frame.index("{") + len(name)),), status="present")
            meta = {"procedures": True, "setting": "inpatient"}
            found.append(Note(f"drawn-{code}", frame.format(name), meta=meta, facts=(label,)))
    return found


def _mirrored(mentions: Sequence[Mention], terminology: Terminology) -> list[Mention]:
    """Each mention on its other side. A side that is only ever a crossed reading would be learned as wrong."""
    concepts, found = terminology.concepts, []
    groups = {concepts[at].code: group for at, group in sides(terminology, range(len(concepts))).items()}
    for code, words in mentions:
        if code in groups and len(said := re.findall(rf"\b{_SIDE}\b", words, re.IGNORECASE)) == 1:
            other = "left" if said[0].lower() == "right" else "right"
            found.append((concepts[groups[code][other]].code, re.sub(rf"\b{said[0]}\b", other, words)))
    return found


def _lists(mentions: Sequence[Mention], chance: random.Random) -> Iterator[tuple[str, list[Label]]]:
    """Neighbours in a list are seldom one fact. A third are two mentions with sides, whose words could be crossed."""
    uses = Counter((code, words.lower()) for code, words in mentions)
    common = [(code, words) for code, words in mentions if uses[code, words.lower()] > 1 and code[0] < "S"]
    sided = [(code, words) for code, words in mentions if re.search(rf"\b{_SIDE}\b", words.lower())]
    while True:
        if chance.random() < 1 / 3:
            first = chance.choice(sided)
            kin = [other for other in sided if other[0][:3] == first[0][:3] and other[0][:6] != first[0][:6]]
            items = dict([first, chance.choice(kin if kin and chance.random() < 0.6 else sided)])
        else:
            items = dict({mention[0][:3]: mention for mention in chance.sample(common, chance.randint(2, 7))}.values())
        text, facts = chance.choice(_OPENINGS), []
        for place, (code, words) in enumerate(items.items(), 1):
            hedge = chance.choice(_HEDGES) if 1 < place == len(items) and chance.random() < 0.2 else ""
            text += ("" if place == 1 else " and " if place == len(items) and chance.random() < 0.5 else ", ") + hedge
            spans = ((len(text), len(text) + len(words)),)
            facts.append(Label(code=code, spans=spans, status="possible" if hedge else "present"))
            text += words
        yield text, facts


def _sharing(mentions: Sequence[Mention], chance: random.Random) -> Iterator[tuple[str, list[Label]]]:
    """Mentions with their common words said once: "sprain and contusion of the wrist", "pain in hip and knee"."""
    shapes = (
        rf"()(\w+) ((?:of|in|to) (?:the )?(?:{_SIDE} )?\w+(?: \w+)?)",
        rf"(\w+ (?:of|in|to)(?: the)?(?: {_SIDE})?) (?!the |{_SIDE} )(\w+(?: \w+)?)()",
        rf"({_SIDE}) (\w+) (\w+)",
        rf"()(?!{_SIDE} )(\w+) (\w+)",
    )
    groups: list[defaultdict[tuple[str, str], dict[str, str]]] = [defaultdict(dict) for _ in shapes]
    alone = {words.lower() for _, words in mentions}
    for code, words in mentions:
        for at, shape in enumerate(shapes):
            # "Edema and chest pain" must not teach that a word which is a fact by itself shares the next one's.
            if (parts := re.fullmatch(shape, words.lower())) and (at == 0 or parts[2] not in alone):
                groups[at][parts[1], parts[3]][code] = parts[2]
    choices = [[item for item in group.items() if len(set(item[1].values())) > 1] for group in groups]
    while True:
        (before, after), words_by_code = chance.choice(chance.choice(choices))
        items = chance.sample(sorted(words_by_code.items()), min(len(words_by_code), chance.choice((2, 2, 3, 4))))
        if len({words for _, words in items}) == len(items):
            yield _shared(chance.choice(_OPENINGS), before, items, after)


def _shared(text: str, before: str, items: Sequence[Mention], after: str) -> tuple[str, list[Label]]:
    head = [(len(text), len(text) + len(before))] if before else []
    text, item_spans = text + before + " " * bool(before), []
    for place, (_, words) in enumerate(items, 1):
        text += "" if place == 1 else " and " if place == len(items) else ", "
        item_spans.append((len(text), len(text) + len(words)))
        text += words
    tail = [(len(text) + 1, len(text) + 1 + len(after))] if after else []
    text = f"{text} {after}".rstrip()
    spans = (fragments([*head, span, *tail], text) for span in item_spans)
    return text, [Label(code=code, spans=each, status="present") for (code, _), each in zip(items, spans, strict=True)]


def _histories(notes: Sequence[Note]) -> Iterator[tuple[str, list[Label]]]:
    """Each mention of a past or a relative's illness that has a Z code, alone in a sentence."""
    openings, seen = {"personal": "History of ", "family": "Family history of "}, set()
    for note in notes:
        for label in note.facts or ():
            kind = "family" if label.subject == "family" else "personal" if label.historical else None
            if kind and len(label.spans) == 1 and label.status == "present" and history_code(kind, label.code):
                text = openings[kind] + note.text[slice(*label.spans[0])]
                if text.lower() not in seen:
                    seen.add(text.lower())
                    yield text, [replace(label, spans=((len(openings[kind]), len(text)),))]
