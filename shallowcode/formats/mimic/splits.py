"""Which split each admission goes to: by iterative stratification of patients, or as a published file says."""

import random
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from pathlib import Path

from shallowcode.errors import ShallowcodeError
from shallowcode.files.faults import parsing
from shallowcode.files.tables.named import read_table
from shallowcode.files.tables.reading import cell_text
from shallowcode.files.text import read_lines

SHARES = {"train": 0.75, "dev": 0.1, "test": 0.15}

_NAMES = {"train": "train", "dev": "dev", "val": "dev", "valid": "dev", "validation": "dev", "test": "test"}
_COLUMNS = {"id": ("id", "hadm_id"), "split": ("split",)}


def stratified(groups: Mapping[str, Counter[Hashable]], seed: int) -> dict[str, str]:
    """Sechidis et al. (2011), over patients with the uses of each code: the rarest code left is shared out first.

    A patient goes to the split that most lacks that code, and among equals to the one that most lacks any.
    """
    chance = random.Random(seed)
    holders: defaultdict[Hashable, list[str]] = defaultdict(list)
    left: Counter[Hashable] = Counter()
    for patient in chance.sample(sorted(groups), len(groups)):
        left.update(groups[patient])
        for code in groups[patient]:
            holders[code].append(patient)
    lacking = {split: {code: share * uses for code, uses in left.items()} for split, share in SHARES.items()}
    room = {split: share * left.total() for split, share in SHARES.items()}
    placed: dict[str, str] = {}
    while left := +left:
        rarest = min(left, key=left.__getitem__)
        for patient in (holder for holder in holders[rarest] if holder not in placed):
            split = placed[patient] = max(SHARES, key=lambda name: (lacking[name][rarest], room[name], chance.random()))
            room[split] -= groups[patient].total()
            left.subtract(groups[patient])
            for code, uses in groups[patient].items():
                lacking[split][code] -= uses
    return placed


def published(paths: Sequence[Path]) -> dict[str, str]:
    """By admission. Edin et al. give one table of `_id` and `split`; Mullenbach et al. a list of ids for each split."""
    found: dict[str, str] = {}
    for path in paths:
        for admission, name in _rows(path):
            if (split := _NAMES.get(name.strip().lower())) is None:
                raise ShallowcodeError(f"{path}: a split is called train, val, dev or test, not {name[:20]!r}")
            if found.setdefault(admission := admission.strip().removesuffix(".0"), split) != split:
                raise ShallowcodeError(f"{path}: admission {admission} is in two splits")
    return found


def _rows(path: Path) -> Iterator[tuple[str, str]]:
    if path.suffix.lower() == ".feather":
        import pyarrow.feather

        with parsing(path, "a Feather file with the columns _id and split"):
            table = pyarrow.feather.read_table(path, columns=["_id", "split"]).to_pylist()
        return ((cell_text(row["_id"]), cell_text(row["split"])) for row in table)
    if path.suffix.lower() in (".csv", ".txt") and all(map(str.isdecimal, ids := " ".join(read_lines(path)).split())):
        if len(names := [word for word in re.findall("[a-z]+", path.stem.lower()) if word in _NAMES]) != 1:
            raise ShallowcodeError(f"{path}: a list of admissions has train, dev or test in its name")
        return ((admission, names[0]) for admission in ids)
    return ((row["id"], row["split"]) for _, row in read_table(path, _COLUMNS, required=("id", "split")))
