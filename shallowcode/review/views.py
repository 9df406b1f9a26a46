"""An item as the page shows it to one reviewer."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from shallowcode.formats.results.wording import read_as
from shallowcode.problems.proposals import case_of
from shallowcode.review.decisions import Opinion, Row, decisions_on, item_row, opinions, verdict, version
from shallowcode.review.entries import Entry, claims, parsed
from shallowcode.review.project import Database, stored_note
from shallowcode.text.document import Document

# How much of a long note is sent on either side of a sentence.
_CONTEXT_CHARACTERS = 6000


class _Reviewed(NamedTuple):
    start: int
    end: int
    suggested: list[Entry]
    kept: list[Entry]

    def rejects(self, code: str, end: int) -> bool:
        """Whether the mention that ends there was neither left as suggested nor kept as the patient's own."""
        if not self.start < end <= self.end:
            return False
        unchanged = claims(entry for entry in self.suggested if entry.code == code) & claims(self.kept)
        return not unchanged and code not in _coded(self.kept)


def view(db: Database, item: int, reviewer: str, *, settling: bool = False) -> dict[str, Any]:
    """Others' labels are shown only when settling, so that a second opinion is independent."""
    row, decisions = item_row(db, item), decisions_on(db, item)
    note = db.execute("SELECT * FROM notes WHERE id = ?", (row["note"],)).fetchone()
    whole, *sentences = db.execute("SELECT * FROM items WHERE note = ? ORDER BY kind, start", (row["note"],))
    entries = parsed(row["entries"])
    if row["kind"] == "note":
        entries = _after_review(db, entries, sentences)
    given = opinions(decisions)
    if settling:
        entries = _with_unused(_side_by_side(given), entries)
    elif standing := _standing(given, reviewer):
        entries = _with_unused(standing.entries, entries)
    first = min([row["start"], *(spans[0][0] for entry in entries for spans in entry.evidence)])
    start, end = max(0, first - _CONTEXT_CHARACTERS), row["end"] + _CONTEXT_CHARACTERS
    twins = "SELECT count(*) FROM items WHERE wording = ? AND state = 'open' AND id != ?"
    history = "SELECT reviewer, made_at, undone_at, settles, entries IS NULL AS skipped FROM decisions WHERE item = ?"
    return {
        **{name: row[name] for name in ("id", "kind", "start", "end", "state")},
        "place": sum(sentence["start"] <= row["start"] for sentence in sentences),
        "note": {
            "item": whole["id"],
            "name": note["name"],
            "meta": json.loads(note["meta"]),
            "read_as": _read_as(note) if row["kind"] == "note" else "",
            "length": whole["end"],
            "sentences": len(sentences),
        },
        "text": note["text"][start:end],
        "text_start": start,
        "sentences": [
            {name: sentence[name] for name in ("id", "start", "end", "state")}
            for sentence in sentences
            if start <= sentence["start"] and sentence["end"] <= end
        ],
        "entries": [entry.model_dump() for entry in entries],
        "version": version(decisions, reviewer, settling=settling),
        "settling": settling,
        "identical": db.execute(twins, (row["wording"], item)).fetchone()[0],
        "history": [dict(decision) for decision in db.execute(f"{history} ORDER BY id", (item,))],
    }


def _read_as(row: Row) -> str:
    """The note's kind and setting. They are not stored, so a project of any release has them."""
    case = case_of(stored_note(row), Document(row["text"]), ())
    return read_as(case.kind, case.setting)


def _standing(given: Sequence[Opinion], reviewer: str) -> Opinion | None:
    """The reviewer's own opinion, or else the one that settled the item."""
    by_reviewer = [opinion for opinion in given if opinion.decision["reviewer"] == reviewer]
    return next(iter(by_reviewer or [opinion for opinion in given if opinion.decision["settles"]]), None)


def _with_unused(decided: list[Entry], suggested: Sequence[Entry]) -> list[Entry]:
    """What was decided, and switched off behind it the suggestions that were not taken."""
    codes = {entry.code for entry in decided}
    rejected = {"on": False, "flags": ["Suggested, and rejected"]}
    return decided + [
        entry.model_copy(update=rejected) if entry.on else entry for entry in suggested if entry.code not in codes
    ]


def _side_by_side(given: Sequence[Opinion]) -> list[Entry]:
    """Every reviewer's entries with who gave them. Those that all gave are on, and come last."""
    entries: dict[object, Entry] = {}
    for entry in (entry for opinion in given for entry in opinion.entries):
        if entry.marked or entry.claim not in entries:
            entries[entry.claim] = entry
    found = []
    for claim, entry in entries.items():
        names = [opinion.decision["reviewer"] for opinion in given if claim in claims(opinion.entries)]
        flag = "Given by all" if len(names) == len(given) else f"Given only by {', '.join(names)}"
        found.append(entry.model_copy(update={"on": len(names) == len(given), "flags": [flag]}))
    return sorted(found, key=lambda entry: entry.on)


def _after_review(db: Database, codes: Sequence[Entry], sentences: Sequence[Row]) -> list[Entry]:
    """A note's codes, less those whose every mention was rejected in its sentence, and with those added there."""
    reviewed = [
        _Reviewed(row["start"], row["end"], parsed(row["entries"]), found.entries)
        for row in sentences
        if row["state"] == "reviewed" and (found := verdict(opinions(decisions_on(db, row["id"]))))
    ]
    entries = {}
    for entry in codes:
        mentions = zip(entry.sources, entry.evidence, strict=True)
        gone = all(any(sentence.rejects(source, spans[-1][1]) for sentence in reviewed) for source, spans in mentions)
        change = {"on": False, "flags": ["Rejected in its sentence", *entry.flags]}
        entries[entry.code] = entry.model_copy(update=change) if gone and entry.on and entry.sources else entry
    added = _added(reviewed)
    return list(
        (entries | {code: added[code] for code in added if not (code in entries and entries[code].on)}).values()
    )


def _coded(entries: Sequence[Entry]) -> dict[str, Entry]:
    return {
        entry.code: entry for entry in entries if entry.on and (entry.status, entry.subject) == ("present", "patient")
    }


def _added(reviewed: Sequence[_Reviewed]) -> dict[str, Entry]:
    """An illness that is only in the past is offered, since it may need a history code."""
    added: dict[str, Entry] = {}
    for sentence in reviewed:
        for code, kept in _coded(sentence.kept).items():
            if code not in _coded(sentence.suggested):
                fresh = Entry(code=code, system=kept.system, name=kept.name, on=False, flags=["Added in its sentence"])
                entry = added.setdefault(code, fresh)
                entry.evidence += kept.evidence or [[(sentence.start, sentence.end)]]
                entry.on |= not kept.historical
    return added
