"""The rows of an RF2 release that hold today."""

import re
from collections.abc import Callable, Iterator, Sequence

from shallowcode.terminology.releases.download import Download, Member

Wanted = Callable[[Sequence[str]], bool]


def files_of(download: Download, kind: str) -> list[Member]:
    """A Snapshot says the same as the Full file of its name in fewer rows. A Delta holds only changes."""
    snapshots, full = (download.named(rf"x?{kind}[a-z]*{form}.*\.txt") for form in ("Snapshot", "Full"))
    covered = {re.sub("snapshot", "full", member.name.lower(), count=1) for member in snapshots}
    return snapshots + [member for member in full if member.name.lower() not in covered]


def latest(download: Download, kind: str, columns: Sequence[str], wanted: Wanted) -> Iterator[list[str]]:
    """`id`, `effectiveTime`, `active` and the columns. `wanted` may test only columns that no later row can change."""
    found: dict[str, str] = {}
    for file in files_of(download, kind):
        for row in file.rows(("id", "effectiveTime", "active", *columns)):
            # One string takes a third of its cells' memory, and sorts by the time that it begins with.
            if wanted(row[3:]) and (state := "\t".join(row[1:])) > found.get(row[0], ""):
                found[row[0]] = state
    return ([key, *state.split("\t")] for key, state in found.items())


def active_rows(download: Download, kind: str, columns: Sequence[str], wanted: Wanted) -> Iterator[list[str]]:
    """The id and the columns. A row is tested for being active only once it has proved the latest."""
    return ([row[0], *row[3:]] for row in latest(download, kind, columns, wanted) if row[2] == "1")
