"""The tables of speed, of shallowcode's ratios to its peers, and of accuracy."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.data import percent, print_header, print_row, scratch
from benchmarks.peers.bench import SYSTEMS, Bench
from benchmarks.peers.environment import run
from benchmarks.peers.lines import read_lines, write_lines

Figures = dict[str, dict[str, float]]


def speed(figures: Figures) -> None:
    print_header(
        "System", "Words per CPU second, ACI", "CodiEsp", "Start to first note", "Load alone", "Peak memory", "Runs"
    )
    for system, measured in figures.items():
        rates = (f"{round(measured[corpus], -2):,.0f}" for corpus in ("aci", "codiesp"))
        seconds = (f"{measured[key]:.1f} s" for key in ("start-up", "load"))
        print_row(SYSTEMS[system].title, *rates, *seconds, f"{measured['memory']:,.0f} MB", measured["runs"])


def ratios(figures: Figures) -> None:
    peers = {system: measured for system, measured in figures.items() if system != "shallowcode"}
    if not peers or (ours := figures.get("shallowcode")) is None:
        return
    print_header("shallowcode over", "Speed, ACI", "CodiEsp", "Start-up", "Start-up over its load alone", "Peak memory")
    pairs = [("aci",) * 2, ("codiesp",) * 2, ("start-up",) * 2, ("start-up", "load"), ("memory",) * 2]
    for system, theirs in peers.items():
        print_row(SYSTEMS[system].title, *(f"{ours[above] / theirs[below]:.2f}" for above, below in pairs))


def accuracy(bench: Bench, systems: Sequence[str], *, ncbi: bool) -> None:
    """Of the results that the timed runs wrote. CodiEsp codes every mention, so there each fact counts as a code."""
    columns = ["ACI train, codes / three characters", "CodiEsp dev, codes / three characters"]
    rows: list[list[str]] = []
    for system in systems:
        visits, cases = (bench.results(system, corpus) for corpus in ("aci", "codiesp"))
        with scratch() as folder:
            mentioned = folder / "mentioned.jsonl"
            write_lines(mentioned, (result | {"codes": result["facts"]} for result in read_lines(cases)))
            if system != "shallowcode":
                run(bench.peers_python, "billing", bench.notes("aci"), visits, visits := folder / "billed.jsonl")
            rows.append([SYSTEMS[system].title, _f1(bench, "aci", visits), _f1(bench, "codiesp", mentioned)])
        if system == "shallowcode":
            rows[-1][-1] += f" (its billed codes: {_f1(bench, 'codiesp', cases)})"
        if ncbi:
            bench.code_ncbi(system)
            rows[-1].append(_f1(bench, "ncbi", bench.results(system, "ncbi"), ("concepts", "mentions")))
    print_header("F1", *columns, *["NCBI test, concepts / mentions"] * ncbi)
    for row in rows:
        print_row(*row)


def _f1(bench: Bench, corpus: str, coded: Path, measures: Iterable[str] = ("codes", "categories")) -> str:
    medic = ("--medic", bench.data.medic) if corpus == "ncbi" else ()
    scores = json.loads(bench.referee("score", bench.gold[corpus], coded, *medic))
    if scores["notes_missing"]:
        raise SystemExit(f"{coded} lacks {scores['notes_missing']} notes")
    return " / ".join(percent(scores[measure]["f1"]) for measure in measures)
