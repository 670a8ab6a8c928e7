"""Spread work over the cores, and tell how far it is."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, TypeVar

import cv2
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Done = TypeVar("Done")

# Called with a stage's name, the items done and the items in all.
Progress = Callable[[str, int, int], None]

# Much of a search holds the GIL. A forked worker has its own, and inherits the gallery and the
# compiled kernels for nothing. Other systems cannot fork safely, and get threads.
FORKS = sys.platform == "linux"

_CHUNKS = 32  # for each worker, so that all finish at about the same time
_inherited: Callable[[slice], list[Any]]  # set in a forked worker only


def silent(stage: str, done: int, total: int) -> None:
    pass


def cores() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


@dataclass(frozen=True)
class Workers:
    jobs: int = 1
    progress: Progress = silent

    def map(self, stage: str, work: Callable[[Item], Done], items: Sequence[Item]) -> list[Done]:
        """Return `work(item)` for each item, in order. Only what it returns leaves a worker."""
        with self.start(stage, work, items, spare=0) as finish:
            return finish()

    @contextmanager
    def start(
        self, stage: str, work: Callable[[Item], Done], items: Sequence[Item], spare: int = 1
    ) -> Iterator[Callable[[], list[Done]]]:
        """Begin a `map` and yield what waits for it. `spare` cores are left to the caller."""

        def run(chunk: slice) -> list[Done]:
            return [work(item) for item in items[chunk]]

        def finish() -> list[Done]:
            for part in parts:
                done.extend(part)
                self.progress(stage, len(done), len(items))
            return done

        self.progress(stage, 0, len(items))
        cv2.setNumThreads(0)
        with threadpool_limits(1):
            # Doing the first item here loads its kernels once, instead of in every worker.
            done = run(slice(1)) if len(items) > _CHUNKS * self.jobs else []
            size = min(len(items) // (_CHUNKS * self.jobs) + 1, 64)
            chunks = [slice(start, start + size) for start in range(len(done), len(items), size)]
            pool, task = self._pool(run, max(1, self.jobs - spare))
            try:
                parts = pool.map(task, chunks)
                yield finish
            finally:
                pool.shutdown(cancel_futures=True)

    def within(self, part: str) -> "Workers":
        """The same workers, whose stages are shown as belonging to one part of the job."""
        return Workers(self.jobs, lambda stage, *done: self.progress(f"{stage}: {part}", *done))

    def _pool(
        self, run: Callable[[slice], list[Done]], size: int
    ) -> tuple[Executor, Callable[[slice], list[Done]]]:
        if self.jobs == 1 or not FORKS:
            return ThreadPoolExecutor(size), run
        fork = multiprocessing.get_context("fork")
        return ProcessPoolExecutor(size, fork, _inherit, (run,)), _run_inherited


def _inherit(run: Callable[[slice], list[Any]]) -> None:
    global _inherited
    _inherited = run
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent alone answers Ctrl-C.


def _run_inherited(chunk: slice) -> list[Any]:
    return _inherited(chunk)
