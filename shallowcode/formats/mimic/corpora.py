"""Writing the three corpora, with a note for each admission."""

import logging
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.formats.destination import new_folder
from shallowcode.formats.jsonl import write_jsonl
from shallowcode.formats.mimic.splits import SHARES, published, stratified
from shallowcode.formats.mimic.tables import codes_by_admission, find_table, summaries
from shallowcode.records import Label, Note

log = logging.getLogger(__name__)


def write_corpora(
    folders: Sequence[Path], out: Path, kind: str, least_uses: int, split_files: Sequence[Path], seed: int
) -> dict[str, int]:
    """The notes are read twice and never held together. Return the notes of each split, and the number of codes."""
    table, given = find_table(folders, ("noteevents", "discharge")), published(split_files)
    log.info("Reading the codes")
    if not (codes := codes_by_admission(folders, kind)):
        raise ShallowcodeError(f"{', '.join(map(str, folders))}: its tables hold no {kind} codes; see --codes")
    log.info("Reading %s", table.name)
    parts: Counter[str] = Counter()
    patients = {}
    for summary in summaries(table):
        parts[summary.admission] += 1
        patients[summary.admission] = summary.patient
    if not parts:
        raise ShallowcodeError(f"{table}: holds no discharge summary; MIMIC's open demo comes without notes")
    uses = Counter(label for admission in parts for label in codes.get(admission, ()))
    if not uses:
        raise ShallowcodeError(
            f"none of the {len(parts)} admissions with a discharge summary in {table} has {kind} codes"
        )
    codes = {
        key: kept for key in parts if (kept := [label for label in codes.get(key, ()) if uses[label] >= least_uses])
    }
    if not codes:
        raise ShallowcodeError(
            f"no code has {least_uses} uses; the commonest has {max(uses.values())}. See --least-uses"
        )
    splits = _as_published(given, codes, patients) if split_files else _by_patient(codes, patients, seed)
    log.info(
        "Left out %d of %d admissions, for lack of a frequent code or of a split", len(parts) - len(splits), len(parts)
    )
    with new_folder(out) as folder, ExitStack() as stack:
        files = {name: stack.enter_context((folder / f"{name}.jsonl").open("w", encoding="utf-8")) for name in SHARES}
        for admission, text in _merged(table, {key: parts[key] for key in splits}):
            meta = {"subject_id": patients[admission], "setting": "inpatient"}
            write_jsonl([Note(admission, text, meta=meta, codes=tuple(codes[admission]))], files[splits[admission]])
    sizes = Counter(splits.values())
    return {name: sizes[name] for name in SHARES} | {"codes": len({label for key in splits for label in codes[key]})}


def _by_patient(codes: Mapping[str, list[Label]], patients: Mapping[str, str], seed: int) -> dict[str, str]:
    groups: defaultdict[str, Counter[Hashable]] = defaultdict(Counter)
    for admission, labels in codes.items():
        groups[patients[admission]].update((label.system, label.code) for label in labels)
    placed = stratified(groups, seed)
    return {admission: placed[patients[admission]] for admission in codes}


def _as_published(
    given: Mapping[str, str], codes: Mapping[str, list[Label]], patients: Mapping[str, str]
) -> dict[str, str]:
    if not (splits := {admission: given[admission] for admission in codes if admission in given}):
        raise ShallowcodeError(
            "the split files name none of these admissions; are they for another release or code set?"
        )
    if missing := len(given) - len(splits):
        log.warning("%d admissions of the split files have no summary or no frequent code here", missing)
    placed: dict[str, str] = {}
    for admission, split in splits.items():
        if (other := placed.setdefault(patients[admission], split)) != split:
            raise ShallowcodeError(
                f"the split files put the patient of admission {admission} in both {other} and {split}"
            )
    return splits


def _merged(table: Path, parts: Mapping[str, int]) -> Iterator[tuple[str, str]]:
    """Each admission's summary with its addenda, in the table's order."""
    waiting: defaultdict[str, list[str]] = defaultdict(list)
    for summary in summaries(table):
        if summary.admission in parts:
            waiting[summary.admission].append(summary.text)
            if len(waiting[summary.admission]) == parts[summary.admission]:
                yield summary.admission, "\n\n".join(waiting.pop(summary.admission))
