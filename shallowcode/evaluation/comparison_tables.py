"""A comparison's figures as tables of text, for the terminal and the report alike."""

from collections.abc import Iterator, Sequence
from typing import Any

Table = tuple[list[str], list[list[str]]]

NAMES = {
    "categories": "codes, first three characters",
    "procedures": "procedures (ICD-10-PCS: first four characters)",
    "procedures_as_labelled": "procedures, as far as each label goes",
    "mentions": "mentions, exact spans",
    "discontinuous": "discontinuous mentions",
    "seen": "codes seen in training",
    "unseen": "codes unseen in training",
    "micro_f1": "micro F1",
    "macro_f1_per_code": "macro F1, mean of each code's F1",
    "macro_f1_harmonic": "macro F1, harmonic mean of macro precision and recall",
    "map": "mean average precision",
    "auc": "micro ROC AUC",
}
_COSTS = {
    "words_per_second": "words a second",
    "words_per_cpu_second": "words a CPU second",
    "load_seconds": "seconds to load",
    "peak_mb": "peak memory, MB",
}


def percent(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}"


def note_level_rows(level: dict[str, Any]) -> dict[str, str]:
    rows = {
        NAMES[key]: percent(level[key]) for key in ("micro_f1", "macro_f1_per_code", "macro_f1_harmonic", "map", "auc")
    }
    rows |= {f"precision at {rank}": percent(value) for rank, value in level["precision_at"].items()}
    for key, which in (("calibration_error", "all scored"), ("calibration_error_chosen", "reported")):
        rows[f"calibration error, {which} codes"] = "-" if level[key] is None else f"{level[key]:.3f}"
    return rows


def _with_intervals(model: dict[str, Any]) -> dict[str, str]:
    return {
        NAMES.get(key, key): f"{percent(model[key]['f1'])} ({'–'.join(map(percent, bounds))})"
        for key, bounds in model["intervals"].items()
    }


def _side_by_side(title: str, names: Sequence[str], columns: Sequence[dict[str, str]]) -> Table:
    labels = dict.fromkeys(label for column in columns for label in column)
    return [title, *names], [[label, *(column.get(label, "-") for column in columns)] for label in labels]


def _tables(found: dict[str, Any]) -> Iterator[Table]:
    models = found["models"]
    names = [model["name"] for model in models]
    yield _side_by_side(f"F1 (95% interval), {models[0]['notes']} notes", names, list(map(_with_intervals, models)))
    leads = [
        [
            difference["measure"].replace("note_level", "note-level codes"),
            difference["model"],
            difference["against"],
            f"{100 * difference['f1']:+.1f}",
            " to ".join(f"{100 * bound:+.1f}" for bound in difference["interval"]),
        ]
        for difference in found["differences"]
    ]
    yield ["Difference in F1", "Model", "Against", "Lead", "Paired 95% interval"], leads
    yield _side_by_side(
        "Note-level codes", names, [note_level_rows(model["note_level"]) for model in models if "note_level" in model]
    )
    bands = [
        {f"{band} ({figures['gold']} labels)": percent(figures["f1"]) for band, figures in m["by_frequency"].items()}
        for m in models
    ]
    yield _side_by_side("Micro F1 by a code's number of notes", names, bands)
    guesses = [[band, str(guess["codes"]), percent(guess["f1"])] for band, guess in found.get("guessing", {}).items()]
    yield ["Always guessing the commonest, scored on", "Codes guessed", "Micro F1"], guesses
    costs = [
        {label: "-" if m["cost"][key] is None else f"{m['cost'][key]:,.0f}" for key, label in _COSTS.items()}
        for m in models
    ]
    yield _side_by_side("Cost", names, costs)


def comparison_tables(found: dict[str, Any]) -> list[Table]:
    """Each table's headers and rows."""
    return [table for table in _tables(found) if table[1]]
