"""Where the default model's CPU time goes on the ACI notes, by sampling the stack."""

import json
import signal
import time
import traceback
from collections import defaultdict
from types import FrameType

import shallowcode
from benchmarks.data import parser_for, print_header, print_row
from scripts.written_notes import written_notes

# A sample belongs to the outermost of these modules on the stack.
STAGES = {
    "Sentences, tokens and abbreviations": ("text.passages",),
    "Words to arrays": ("retrieval.batch",),
    "Window search and inclusion": ("retrieval.inclusion",),
    "Alignment and clusters": ("alignment",),
    "Features, trees and rejection rules": ("classify",),
    "Spans, assertion and facts": ("model.facts",),
    "Procedure axes": ("selection.procedures.axes",),
    "Guidelines and selector": ("selection",),
}
REST = "Records and JSON"
_INTERVAL, _WARMING_NOTES = 0.001, 50


def stage_of(frame: FrameType | None) -> str:
    modules = [
        caller.f_globals.get("__name__", "").removeprefix("shallowcode.") for caller, _ in traceback.walk_stack(frame)
    ]
    return next(
        (name for module in reversed(modules) for name, starts in STAGES.items() if module.startswith(starts)), REST
    )


def profile(coder: shallowcode.Coder, texts: list[str]) -> dict[str, float]:
    """A signal waits for a kernel to return, so each sample weighs the time since the last one."""
    seconds: dict[str, float] = defaultdict(float)
    last = time.thread_time()

    def sample(_: int, frame: FrameType | None) -> None:
        nonlocal last
        seconds[stage_of(frame)] += time.thread_time() - last
        last = time.thread_time()

    signal.signal(signal.SIGPROF, sample)
    signal.setitimer(signal.ITIMER_PROF, _INTERVAL, _INTERVAL)
    for coded in coder.pipe(texts):
        json.dumps(coded.to_dict())
    signal.setitimer(signal.ITIMER_PROF, 0)
    return seconds


if __name__ == "__main__":
    data = parser_for(__doc__).parse_args().data
    coder = shallowcode.load()
    list(coder.pipe(written_notes("notes")[:_WARMING_NOTES]))
    found = profile(coder, [note.text for note in shallowcode.read_notes(data.aci_train, data.aci_valid)])
    print_header("Stage", "Share")
    for stage in (*STAGES, REST):
        print_row(stage, f"{found[stage] / sum(found.values()):.0%}")
