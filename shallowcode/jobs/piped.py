"""Notes from a pipe, which may be slow to come."""

import sys
import time
from collections.abc import Generator, Iterator
from contextlib import suppress
from queue import Empty, Queue
from threading import Event, Thread

from shallowcode.records import Note

_PAUSE_SECONDS = 0.2
_AHEAD = 32


def with_pauses(notes: Iterator[Note]) -> Generator[Note | None]:
    """The notes, and None each time that the waits for them add up to a pause."""
    queue: Queue[Note | BaseException] = Queue(_AHEAD)
    stopped, patience = Event(), _PAUSE_SECONDS

    def read(_held: object) -> None:
        """It holds standard input, since Python aborts if it closes that at exit while a thread waits on it."""
        try:
            while not stopped.is_set():
                queue.put(next(notes))
        except BaseException as end:
            queue.put(end)

    Thread(target=read, args=(sys.stdin,), daemon=True).start()
    try:
        while True:
            began, is_late = time.monotonic(), queue.empty()
            try:
                item = queue.get(timeout=max(patience, 0))
            except Empty:
                patience = _PAUSE_SECONDS
                yield None
                continue
            if isinstance(item, StopIteration):
                return
            if isinstance(item, BaseException):
                raise item
            patience -= is_late * (time.monotonic() - began)
            yield item
    finally:
        stopped.set()
        with suppress(Empty):
            queue.get_nowait()  # The thread may be waiting for room.
