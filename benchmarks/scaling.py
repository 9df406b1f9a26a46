"""Time and peak memory of `train` on 500 and on 5,000 notes, recombined from NCBI's labelled sentences."""

import json
import os
import random
import sys
from collections.abc import Iterator, Sequence
from typing import Any

import shallowcode
from benchmarks.data import parser_for, print_header, print_row, scratch
from shallowcode.text.document import Document

SIZES = (500, 5000)
_SENTENCES = 9  # As many as an abstract has.


def recombined(notes: Sequence[shallowcode.Note], count: int, seed: int = 0) -> Iterator[dict[str, Any]]:
    """Corpus lines whose sentences, with their span labels, are drawn from all of the notes."""
    pool = [(note, *sentence) for note in notes for sentence in Document(note.text).sentence_spans]
    chance = random.Random(seed)
    for number in range(count):
        text, facts = "", []
        for note, start, end in chance.sample(pool, _SENTENCES):
            shift = len(text) - start
            inside = (fact for fact in note.facts or () if start <= fact.spans[0][0] and fact.spans[-1][1] <= end)
            facts += [{"code": f.code, "spans": [(a + shift, b + shift) for a, b in f.spans]} for f in inside]
            text += f"{note.text[start:end]} "
        yield {"id": number, "text": text, "facts": facts}


def cost(*arguments: object) -> tuple[float, float]:
    """The CPU seconds and the peak gigabytes of one command, as Linux counts them."""
    command = [sys.executable, "-m", "shallowcode", *map(str, arguments)]
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9


if __name__ == "__main__":
    data = parser_for(__doc__).parse_args().data
    source = shallowcode.read_corpus(data.ncbi_train)
    print_header("Labels", *(f"{size:,} notes" for size in SIZES), "Ratio of times")
    with scratch() as folder:
        for size in SIZES:
            (folder / f"{size}.jsonl").write_text("\n".join(map(json.dumps, recombined(source, size))))
        for level in ("span", "sentence", "document"):
            options = ("--kb", data.medic, "--labels", level, "--out", folder / "model")
            costs = [cost("train", folder / f"{size}.jsonl", *options) for size in SIZES]
            cells = (f"{seconds:.0f} s, {gigabytes:.1f} GB" for seconds, gigabytes in costs)
            print_row(level, *cells, f"{costs[1][0] / costs[0][0]:.1f}")
