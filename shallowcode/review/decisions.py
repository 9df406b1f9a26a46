"""Saving and undoing decisions, and what an item's decisions come to."""

import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from shallowcode.errors import ShallowcodeError
from shallowcode.review.entries import Entry, claims, parsed, stored
from shallowcode.review.project import Database, now

Row = sqlite3.Row


class ConflictError(ShallowcodeError):
    """The page acted on a state that has since changed."""


class UnfitError(ShallowcodeError):
    """The request names what the project does not have."""


class Opinion(NamedTuple):
    decision: Row
    entries: list[Entry]


def item_row(db: Database, item: int) -> Row:
    if not (row := db.execute("SELECT * FROM items WHERE id = ?", (item,)).fetchone()):
        raise UnfitError("the project has no such sentence or note")
    return row


def note_text(db: Database, item: Row) -> str:
    return db.execute("SELECT text FROM notes WHERE id = ?", (item["note"],)).fetchone()[0]


def decisions_on(db: Database, item: int) -> list[Row]:
    """The item's decisions that were not undone, oldest first."""
    return db.execute("SELECT * FROM decisions WHERE item = ? AND undone_at IS NULL ORDER BY id", (item,)).fetchall()


def opinions(decisions: Iterable[Row]) -> list[Opinion]:
    """Each reviewer's latest labels. One who settles a disagreement overrules all that came before."""
    latest: dict[str, Row] = {}
    for row in decisions:
        if row["entries"] is not None:
            latest = ({} if row["settles"] else latest) | {row["reviewer"]: row}
    return [Opinion(row, parsed(row["entries"])) for row in latest.values()]


def verdict(given: Sequence[Opinion]) -> Opinion | None:
    """None unless there are opinions and they agree. Of several, the one with the most words marked."""
    if len({claims(opinion.entries) for opinion in given}) != 1:
        return None
    return max(
        given, key=lambda opinion: (sum(entry.marked for entry in opinion.entries), opinion.decision["copy_of"] is None)
    )


def version(decisions: Iterable[Row], reviewer: str, *, settling: bool) -> int:
    """The last decision that a new one would overrule, which the page must have seen."""
    overruled = (row for row in decisions if settling or row["settles"] or row["reviewer"] == reviewer)
    return max((row["id"] for row in overruled if row["entries"] is not None), default=0)


def decide(
    db: Database,
    item: int,
    reviewer: str,
    entries: Sequence[Entry] | None,
    *,
    seen: int,
    settles: bool = False,
    everywhere: bool = False,
) -> int:
    """Save labels, or with None a skip. `everywhere` copies them to the identical sentences that are open.

    Return the number of items decided.
    """
    row = item_row(db, item)
    if entries is None:
        _insert(db, row, reviewer, None)
        return 1
    if version(decisions_on(db, item), reviewer, settling=settles) != seen:
        raise ConflictError("this was decided in another tab or by someone else since it was shown here")
    kept = _checked(entries, row)
    original = _insert(db, row, reviewer, kept, settles=settles)
    query = "SELECT * FROM items WHERE wording = ? AND state = 'open'"
    twins = db.execute(query, (row["wording"],)).fetchall() if everywhere else []
    source = _letters(db, row)
    for twin in twins:
        moves = dict(zip(source, _letters(db, twin), strict=False))
        _insert(db, twin, reviewer, [_moved(entry, moves) for entry in kept], copy_of=original)
    return 1 + len(twins)


def _checked(entries: Sequence[Entry], item: Row) -> list[Entry]:
    """The entries that are on, merged by claim. Evidence outside the item is refused."""
    groups: dict[object, list[Entry]] = {}
    for entry in entries:
        for spans in entry.evidence:
            cuts = [cut for span in spans for cut in span]
            ordered = cuts == sorted(cuts) and all(start < end for start, end in spans)
            if not (spans and ordered and cuts[0] >= 0 and item["start"] < cuts[-1] <= item["end"]):
                raise UnfitError(f"the words of {entry.code} do not lie in the {item['kind']}")
        if entry.on:
            groups.setdefault(entry.claim, []).append(entry)
    return [_merged(group) for group in groups.values()]


def _merged(entries: list[Entry]) -> Entry:
    """One entry with all their evidence. If a reviewer marked any words, the model's words are dropped."""
    marked = [entry for entry in entries if entry.marked and entry.evidence]
    sources = marked or entries
    mentions = dict.fromkeys(tuple(spans) for entry in sources for spans in entry.evidence)
    return sources[0].model_copy(update={"evidence": [list(spans) for spans in mentions], "marked": bool(marked)})


def _letters(db: Database, item: Row) -> list[int]:
    """The offsets of a sentence's characters other than white space, in which identical sentences may differ."""
    if item["kind"] != "sentence":
        return []
    words = note_text(db, item)[item["start"] : item["end"]]
    return [at for at, character in enumerate(words, item["start"]) if not character.isspace()]


def _moved(entry: Entry, moves: dict[int, int]) -> Entry:
    inside = (spans for spans in entry.evidence if all(start in moves and end - 1 in moves for start, end in spans))
    evidence = [[(moves[start], moves[end - 1] + 1) for start, end in spans] for spans in inside]
    return entry.model_copy(update={"evidence": evidence, "marked": entry.marked and bool(evidence)})


def _insert(
    db: Database,
    item: Row,
    reviewer: str,
    entries: Sequence[Entry] | None,
    *,
    settles: bool = False,
    copy_of: int | None = None,
) -> int | None:
    labels = None if entries is None else stored(entries)
    values = (item["id"], reviewer, now(), copy_of, settles, item["entries"], labels)
    columns = "item, reviewer, made_at, copy_of, settles, shown, entries"
    decision = db.execute(f"INSERT INTO decisions ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?)", values).lastrowid
    _restate(db, item)
    return decision


def last_decision(db: Database, reviewer: str) -> int | None:
    query = "SELECT id FROM decisions WHERE reviewer = ? AND undone_at IS NULL AND +copy_of IS NULL ORDER BY id DESC"
    row = db.execute(f"{query} LIMIT 1", (reviewer,)).fetchone()
    return row[0] if row else None


def undo(db: Database, reviewer: str, decision: int) -> tuple[int, bool]:
    """Take back the reviewer's last decision with its copies, and return its item and whether it settled that."""
    if last_decision(db, reviewer) != decision:
        raise ConflictError("your last decision is no longer the one that this tab knows of")
    query = "SELECT item, settles FROM decisions WHERE id = :id OR copy_of = :id ORDER BY id"
    rows = db.execute(query, {"id": decision}).fetchall()
    db.execute("UPDATE decisions SET undone_at = :now WHERE id = :id OR copy_of = :id", {"id": decision, "now": now()})
    for row in rows:
        _restate(db, item_row(db, row["item"]))
    return rows[0]["item"], bool(rows[0]["settles"])


def _restate(db: Database, item: Row) -> None:
    given = opinions(decisions_on(db, item["id"]))
    state = "open" if not given else "reviewed" if verdict(given) else "disputed"
    db.execute("UPDATE items SET state = ? WHERE id = ?", (state, item["id"]))
    index_codes(db, item["id"], parsed(item["entries"]) if (state, item["kind"]) == ("open", "sentence") else [])


def index_codes(db: Database, item: int, entries: Iterable[Entry]) -> None:
    """Record the item's codes, so that the queue can be ordered by code."""
    db.execute("DELETE FROM open_codes WHERE item = ?", (item,))
    db.executemany("INSERT OR IGNORE INTO open_codes VALUES (?, ?)", ((e.code, item) for e in entries if e.on))
