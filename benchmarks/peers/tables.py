"""The tables of speed and of accuracy."""

import json
import statistics
from collections.abc import Sequence
from pathlib import Path

from benchmarks.data import percent, print_header, print_row, scratch
from benchmarks.peers.bench import SYSTEMS, Bench
from benchmarks.peers.environment import run
from benchmarks.peers.lines import read_lines, write_lines


def speed(bench: Bench, systems: Sequence[str]) -> None:
    """A shared machine's pace drifts, so a peer is set against the mean of shallowcode's runs before and after it."""
    ours, figures, ratios = [bench.measure("shallowcode")], {}, {"shallowcode": 1.0}
    for system in (system for system in systems if system != "shallowcode"):
        figures[system] = bench.measure(system)
        ours.append(bench.measure("shallowcode"))
        ratios[system] = statistics.mean(each["reports"] for each in ours[-2:]) / figures[system]["reports"]
    figures = {"shallowcode": {key: statistics.median(each[key] for each in ours) for key in ours[0]}, **figures}
    print_header("System", "Words per CPU second", "shallowcode's speed over it", "Start to first note", "Peak memory")
    for system, measured in figures.items():
        rate, ratio = round(measured["reports"], -2), ratios[system]
        costs = f"{measured['start-up']:.1f} CPU s", f"{measured['memory']:,.0f} MB"
        print_row(SYSTEMS[system].title, f"{rate:,.0f}", f"{ratio:.{2 if ratio < 1 else 1}f}", *costs)


def accuracy(bench: Bench, systems: Sequence[str]) -> None:
    """CodiEsp codes every mention, so there each fact counts as a code."""
    print_header("System", "ACI train: codes F1", "Three characters", "CodiEsp dev: codes F1", "Three characters")
    for system in systems:
        bench.code_corpora(system)
        visits, cases = (bench.results(system, corpus) for corpus in ("aci", "codiesp"))
        with scratch() as folder:
            mentioned = folder / "mentioned.jsonl"
            write_lines(mentioned, (result | {"codes": result["facts"]} for result in read_lines(cases)))
            if system != "shallowcode":
                run(bench.peers_python, "billing", bench.notes("aci"), visits, visits := folder / "billed.jsonl")
            print_row(SYSTEMS[system].title, *_f1(bench, "aci", visits), *_f1(bench, "codiesp", mentioned))


def _f1(bench: Bench, corpus: str, coded: Path) -> list[str]:
    scores = json.loads(bench.referee("score", bench.gold[corpus], coded))
    if scores["notes_missing"]:
        raise SystemExit(f"{coded} lacks {scores['notes_missing']} notes")
    return [percent(scores[measure]["f1"]) for measure in ("codes", "categories")]
