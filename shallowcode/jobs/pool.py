"""Coding batches in loky's worker processes.

They are new interpreters, as a JVM does not survive `fork`. Unlike `multiprocessing`, loky does not run the caller's
script again in each, and notices one that dies.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from multiprocessing import Pipe

from loky import BrokenProcessPool, ProcessPoolExecutor

from shallowcode.coder.coder import Coder
from shallowcode.errors import ShallowcodeError
from shallowcode.formats.results.layout import Layout
from shallowcode.jobs import worker
from shallowcode.jobs.coding import Batch
from shallowcode.records import ModelInfo

_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA", "RAYON")}
# Batches read ahead for each worker. Others go on meanwhile if one has a long note.
_AHEAD = 4


class Pool:
    """Each worker loads the model, whose index is mapped from the same files."""

    def __init__(self, size: int, load: Callable[[], Coder], info: ModelInfo, layout: Layout) -> None:
        self._size, self._work = size, (worker.code, load, info, layout)
        self._lifeline = Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(
            size, initializer=worker.begin, initargs=self._lifeline[:1], env=_ONE_THREAD
        )

    def code(self, batches: Iterable[Batch]) -> Iterator[tuple[Batch, bytes]]:
        """Each batch with its packed `Done`, in order. An empty batch is a chance to hand on what is ready."""
        pending: deque[tuple[Batch, Future[bytes]]] = deque()
        try:
            for batch in batches:
                if batch.notes:
                    pending.append((batch, self._submit(batch)))
                while pending and (pending[0][1].done() or len(pending) >= _AHEAD * self._size):
                    yield pending[0][0], pending.popleft()[1].result()
            yield from ((batch, result.result()) for batch, result in pending)
        except BrokenProcessPool as error:
            cause = f" ({named[0]})" if (named := re.search(r"SIG[A-Z]+", str(error))) else ""
            raise ShallowcodeError(f"a worker died{cause}; if memory ran out, use fewer workers") from None

    def _submit(self, batch: Batch) -> Future[bytes]:
        try:
            return self._executor.submit(*self._work, batch)
        except OSError as error:
            raise ShallowcodeError(f"cannot start {self._size} workers: {error.strerror}") from None

    def close(self) -> None:
        self._executor.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()
