"""A process of low priority for heavy work, so that searches share no GIL with it."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any, Concatenate, ParamSpec, TypeVar

import cv2
from threadpoolctl import threadpool_limits

from palmary.problems import OperatorError, ServiceError
from palmary.services.installation import Installation
from palmary.settings import Settings
from palmary.storage.database import Database

P = ParamSpec("P")
R = TypeVar("R")

_HEARTBEAT_SECONDS = 0.25


class JobError(Exception):
    """A job failed. The message is fit to show to an admin."""


class Worker:
    """Runs one job at a time. `heartbeat` is called while it waits, and may raise to give up."""

    def __init__(self, settings: Settings, heartbeat: Callable[[], None]) -> None:
        self.cpu_seconds = 0.0
        self._settings = settings
        self._heartbeat = heartbeat
        self._child: tuple[BaseProcess, Connection] | None = None

    def run(
        self, job: Callable[Concatenate[Database, P], R], /, *args: P.args, **kwargs: P.kwargs
    ) -> R:
        """Run a module-level function on the database, and return its result."""
        try:
            pipe = self._pipe()
            pipe.send((job, args, kwargs))
            self._heartbeat()
            while not pipe.poll(_HEARTBEAT_SECONDS):
                self._heartbeat()
            answer: tuple[R | JobError, float] = pipe.recv()
        except (EOFError, OSError):
            self.stop()
            raise JobError("The worker process died. Is the machine short of memory?") from None
        except BaseException:
            self.stop()
            raise
        result, seconds = answer
        self.cpu_seconds += seconds
        if isinstance(result, JobError):
            raise result
        return result

    def stop(self) -> None:
        """End the process. The next job starts another."""
        if self._child:
            (process, pipe), self._child = self._child, None
            process.kill()
            process.join()
            pipe.close()

    def _pipe(self) -> Connection:
        if self._child and not self._child[0].is_alive():
            self.stop()
        if not self._child:
            # A fork would inherit locks that other threads hold, and the whole gallery.
            context = multiprocessing.get_context("spawn")
            ours, theirs = context.Pipe()
            process = context.Process(target=_work, args=(self._settings, theirs), daemon=True)
            process.start()
            theirs.close()
            self._child = process, ours
        return self._child[1]


def use_one_thread() -> None:
    """Keep BLAS and OpenCV from starting threads that would compete with searches."""
    threadpool_limits(1)
    cv2.setNumThreads(1)


def _work(settings: Settings, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(10)
    installation = Installation(settings)
    database = Database(installation.url, installation.secret_keys)
    accounted = 0.0
    while True:
        try:
            job, args, kwargs = pipe.recv()
        except EOFError:
            return
        use_one_thread()
        result = _attempt(job, database, *args, **kwargs)
        spent = time.process_time() - accounted
        accounted += spent
        pipe.send((result, spent))


def _attempt(job: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    try:
        return job(*args, **kwargs)
    except (OperatorError, ServiceError) as error:
        return JobError(str(error))
    except Exception as error:
        return JobError(f"{type(error).__name__}: {str(error)[:200]}")


def _die_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
