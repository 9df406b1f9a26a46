"""How far the review is, how fast it goes, and how the model and the reviewers compare."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime
from itertools import combinations, pairwise
from typing import Any

from shallowcode.review.decisions import Row, decisions_on, item_row, note_text, opinions
from shallowcode.review.entries import Entry, claims, parsed
from shallowcode.review.project import Database

# A longer pause between two decisions is a break, and does not count towards the pace.
_BREAK_SECONDS = 300
_MOST_CODES = 15
_MOST_DISPUTES = 200
_QUOTED_CHARACTERS = 300


def counts(db: Database, kind: str) -> dict[str, int]:
    query = "SELECT count(*) FROM items WHERE kind = ? AND state = ?"
    return {state: db.execute(query, (kind, state)).fetchone()[0] for state in ("open", "reviewed", "disputed")}


def sentence_decisions(db: Database) -> list[Row]:
    """Those that a reviewer made one by one."""
    query = """
        SELECT decisions.* FROM decisions CROSS JOIN items ON items.id = item
        WHERE kind = 'sentence' AND decisions.entries IS NOT NULL AND undone_at IS NULL AND +copy_of IS NULL
        AND NOT settles ORDER BY decisions.id
    """
    return db.execute(query).fetchall()


def trainings(db: Database) -> list[dict[str, Any]]:
    """The latest first."""
    rows = db.execute("SELECT * FROM trainings ORDER BY id DESC")
    return [{"made_at": row["made_at"]} | json.loads(row["report"]) for row in rows]


def statistics(decisions: Sequence[Row]) -> dict[str, Any]:
    """A suggestion counts as accepted if its code, status, subject and time were all kept."""
    latest = {(row["item"], row["reviewer"]): row for row in decisions}
    given = {key: parsed(row["entries"]) for key, row in latest.items()}
    suggested = accepted = 0
    corrections: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for key, row in latest.items():
        shown, kept = [entry for entry in parsed(row["shown"]) if entry.on], given[key]
        suggested, accepted = suggested + len(shown), accepted + len(claims(shown) & claims(kept))
        for entry in shown:
            if entry.claim not in claims(kept):
                corrections[entry.code, entry.name]["changed" if entry.code in _codes(kept) else "rejected"] += 1
        for entry in kept:
            if entry.code not in _codes(shown):
                corrections[entry.code, entry.name]["added"] += 1
    worst = sorted(corrections.items(), key=lambda pair: (-pair[1].total(), pair[0]))[:_MOST_CODES]
    reviewers = Counter(reviewer for _, reviewer in latest)
    return {
        "suggested": suggested,
        "accepted": accepted,
        "corrected": [{"code": code, "name": name, **changes} for (code, name), changes in worst],
        "reviewers": [
            {"name": name, "sentences": count, "per_hour": _pace(decisions, name)}
            for name, count in reviewers.most_common()
        ],
        "agreement": _agreement(given),
    }


def _codes(entries: Sequence[Entry]) -> set[str]:
    return {entry.code for entry in entries}


def _pace(decisions: Sequence[Row], reviewer: str) -> int | None:
    times = [datetime.fromisoformat(row["made_at"]) for row in decisions if row["reviewer"] == reviewer]
    gaps = [gap for first, second in pairwise(times) if (gap := (second - first).total_seconds()) <= _BREAK_SECONDS]
    return round(3600 * len(gaps) / sum(gaps)) if sum(gaps) > 0 else None


def _agreement(given: dict[tuple[int, str], list[Entry]]) -> list[dict[str, Any]]:
    """By pair, before any settling: the sentences that both did, those with equal labels, and the labels' F1."""
    by_item: defaultdict[int, list[str]] = defaultdict(list)
    for item, reviewer in given:
        by_item[item].append(reviewer)
    pairs: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for item, reviewers in by_item.items():
        for pair in combinations(sorted(reviewers), 2):
            one, other = (claims(given[item, name]) for name in pair)
            pairs[pair].update(
                sentences=1, equal=int(one == other), shared=2 * len(one & other), labels=len(one) + len(other)
            )
    return [
        {"reviewers": pair, "sentences": totals["sentences"], "equal": totals["equal"]}
        | {"f1": totals["shared"] / totals["labels"] if totals["labels"] else None}
        for pair, totals in sorted(pairs.items())
    ]


def disputes(db: Database) -> list[dict[str, Any]]:
    query = "SELECT id FROM items WHERE kind IN ('sentence', 'note') AND state = 'disputed' ORDER BY id LIMIT ?"
    items = [item_row(db, row[0]) for row in db.execute(query, (_MOST_DISPUTES,)).fetchall()]
    return [
        {
            "item": item["id"],
            "kind": item["kind"],
            "text": note_text(db, item)[item["start"] : min(item["end"], item["start"] + _QUOTED_CHARACTERS)],
            "opinions": {
                opinion.decision["reviewer"]: opinion.entries for opinion in opinions(decisions_on(db, item["id"]))
            },
        }
        for item in items
    ]
