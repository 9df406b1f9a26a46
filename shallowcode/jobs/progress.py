"""A progress bar on standard error."""

import logging
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from threading import Event, Thread, get_ident

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from shallowcode.errors import ShallowcodeError


def show_progress(stack: ExitStack, tally: Callable[[], Iterator[object]] | None) -> Callable[[int], None]:
    """Until `stack` closes. It gives the function that is told how many notes are done.

    The bar gets its end once a thread has counted the items of `tally`, one for each note.
    """
    terminal, stopped = sys.stderr, Event()
    columns = TextColumn("{task.completed:,} notes"), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bar = Progress(
        *columns,
        TimeRemainingColumn(),
        console=Console(file=terminal, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=2,
    )
    task = bar.add_task("", total=None)
    stack.enter_context(bar)

    def count() -> None:
        total = 0
        with suppress(ShallowcodeError):  # The job reports it when it gets there.
            for _ in tally() if tally else ():
                total += 1
                if stopped.is_set():
                    return
            bar.update(task, total=total or None)

    def is_news(_: logging.LogRecord) -> bool:
        return get_ident() != counter.ident

    counter = Thread(target=count, daemon=True)
    for handler in logging.getLogger("shallowcode").handlers:
        if isinstance(handler, logging.StreamHandler) and handler.stream is terminal:
            handler.setStream(sys.stderr)  # Now rich's, which prints above the bar.
            stack.callback(handler.setStream, terminal)
            handler.addFilter(is_news)
            stack.callback(handler.removeFilter, is_news)
    counter.start()
    stack.callback(counter.join)
    stack.callback(stopped.set)
    return lambda done: bar.update(task, completed=done)
