"""Where the default model's CPU time goes on real reports, by sampling the stack."""

import json
import signal
import time
import traceback
from collections import defaultdict
from types import FrameType

import shallowcode
from benchmarks.data import parser_for, print_header, print_row
from benchmarks.speed import speed_texts

# A sample belongs to the outermost of these on the stack: a package, a module or a function.
STAGES = {
    "Reading the note": ("facts.retrieval.batch.read", "problems.proposals.case_of"),
    "Words to arrays": ("facts.retrieval.batch",),
    "Window search and inclusion": ("facts.retrieval.inclusion",),
    "Alignment and clusters": ("facts.alignment",),
    "Match and overlap classifiers": ("facts.stages.screened", "facts.stages.judge"),
    "Spans, assertion and facts": ("facts.mentions",),
    "Procedure codes and senses of words": ("codesets.icd.completed",),
    "Proposals": ("problems.selector.first_proposals",),
    "Linking and the ranker": ("problems.selector.candidates", "problems.ranker", "problems.mentions"),
    "The selector": ("problems.selector.features", "problems.selector.scores", "problems.selector.precedence"),
    "Hard rules and edits": ("problems.selector.settle", "problems.selector.ordered", "codesets.icd.remarks"),
    "Moving to the note's release": ("coder.dating",),
}
REST = "Records and JSON"
_INTERVAL = 0.001


def stage_of(frame: FrameType | None) -> str:
    callers = [caller for caller, _ in traceback.walk_stack(frame)]
    for caller in reversed(callers):
        function = f"{caller.f_globals.get('__name__')}.{caller.f_code.co_name}".removeprefix("shallowcode.")
        if stage := next((stage for stage, starts in STAGES.items() if function.startswith(starts)), None):
            return stage
    return REST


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
    warming, reports = speed_texts(data)
    coder = shallowcode.load()
    list(coder.pipe(warming))
    found = profile(coder, reports)
    print_header("Stage", "Share")
    for stage in (*STAGES, REST):
        print_row(stage, f"{found[stage] / sum(found.values()):.0%}")
