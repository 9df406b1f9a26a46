"""The default model's speed on the ACI notes, on one core."""

import json
import os
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import shallowcode
from benchmarks.data import parser_for, print_header, print_row, scratch
from benchmarks.scaling import cost
from scripts.written_notes import written_notes

_RUNS = 5
_WARMING_NOTES = 50


def words_per_second(texts: Sequence[str]) -> list[float]:
    """Of a first and a second pass over the texts, JSON included, once other notes have warmed the process."""
    coder, speeds = shallowcode.load(), []
    list(coder.pipe(written_notes("notes")[:_WARMING_NOTES]))
    for _ in range(2):
        start = time.process_time()
        for coded in coder.pipe(texts):
            json.dumps(coded.to_dict())
        speeds.append(sum(len(text.split()) for text in texts) / (time.process_time() - start))
    return speeds


def seconds_for(text: str) -> float:
    """Of one note that is new to a warmed process."""
    coder = shallowcode.load()
    list(coder.pipe(written_notes("notes")[:_WARMING_NOTES]))
    start = time.process_time()
    json.dumps(coder.code(text).to_dict())
    return time.process_time() - start


def growth(text: str, processes: ProcessPoolExecutor) -> str:
    """The time of a note against the mean time of its tenths."""
    size = len(text) // 10
    whole, *tenths = processes.map(seconds_for, [text, *(text[at * size : (at + 1) * size] for at in range(10))])
    return f"{whole / statistics.mean(tenths):.1f} times the time"


def first_run() -> float:
    """Seconds on the clock with neither an index nor compiled kernels."""
    with scratch() as folder:
        empty = {"SHALLOWCODE_CACHE": str(folder / "index"), "NUMBA_CACHE_DIR": str(folder / "kernels")}
        start = time.perf_counter()
        command = [sys.executable, "-m", "shallowcode", "code", "examples/visit.txt"]
        subprocess.run(command, env=os.environ | empty, capture_output=True, check=True)
        return time.perf_counter() - start


if __name__ == "__main__":
    data = parser_for(__doc__).parse_args().data
    notes = [note.text for note in shallowcode.read_notes(data.aci_train, data.aci_valid)]
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as processes:
        runs = list(processes.map(words_per_second, [notes] * _RUNS))
        joined = "\n\n".join(notes)
        longer = [growth(text, processes) for text in (joined, re.sub(r"[\W_]+", " ", joined))]
    seconds, gigabytes = sorted(cost("code", "examples/visit.txt") for _ in range(_RUNS))[_RUNS // 2]
    print_header("Measure", "Figure")
    for name, speeds in zip(("unseen notes", "the same notes again"), zip(*runs, strict=True), strict=True):
        print_row(f"Words per CPU second, {name}", f"{round(statistics.median(speeds), -2):,.0f}")
    print_row("A note ten times as long", longer[0])
    print_row("… without punctuation or line breaks", longer[1])
    print_row("One note from the command line", f"{seconds:.1f} CPU s, {1000 * gigabytes:.0f} MB")
    print_row("First run, with an empty cache", f"{first_run():.0f} s")
