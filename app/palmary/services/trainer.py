"""When to train: once after a burst of writes, at a modest share of a core, or on demand."""

import logging
import threading
import time
from collections.abc import Sequence
from math import inf

from palmary import logs
from palmary.services import training
from palmary.services.lease import Lease, LeaseLostError
from palmary.services.replica import Replica
from palmary.services.worker import JobError, Worker
from palmary.settings import Settings
from palmary.storage import models, templates
from palmary.storage.models import BandState
from palmary.storage.transactions import Position
from palmary_models.features.template import EXTRACTOR_VERSION

QUIET_SECONDS = 2.0  # without a write, after which a burst counts as over
LONGEST_WAIT_SECONDS = 30.0
RETRY_SECONDS = 60.0
CORE_SHARE = 0.15


class StoppedError(Exception):
    """The service is shutting down."""


class Trainer:
    """Keeps the models current. `step` is called about once a second, from one thread."""

    def __init__(self, settings: Settings, replica: Replica, stopping: threading.Event) -> None:
        self.wake = threading.Event()
        self.failure: str | None = None  # why this replica could not put a model to use
        self.pending = self.failed = 0  # counts of bands, over all galleries
        self._replica = replica
        self._stopping = stopping
        self._lease = Lease(replica.database)
        self._worker = Worker(settings, self._heartbeat)
        self._settled_at: Position | None = None
        self._wanted = 0
        self._quiet_at = self._overdue_at = inf
        self._rested_at = self._retry_at = self._extract_at = 0.0

    def step(self) -> None:
        """Do whatever is due."""
        if self._replica.database.position() == self._settled_at:
            return
        with self._replica.database.read() as tx:
            position, states = tx.position, models.states(tx)
            outdated = templates.outdated_gallery(tx, EXTRACTOR_VERSION)
        self.failure = None
        began, spent = time.monotonic(), self._cpu_seconds()
        pending = [state for state in states if state.wanted > state.covered]
        self.pending, self.failed = len(pending), sum(bool(state.error) for state in states)
        try:
            self._train(self._due(pending), outdated if began >= self._extract_at else None)
            training.adopt_models(self._replica, self._worker)
        except JobError as error:
            self.failure = str(error)
            logs.event("training_failed", logging.ERROR, error=self.failure)
            self.wake.wait(RETRY_SECONDS)
        except (LeaseLostError, StoppedError):
            pass
        else:
            self._settled_at = None if pending or outdated else position
        rest = (self._cpu_seconds() - spent) / CORE_SHARE
        self._rested_at = max(self._rested_at, began + rest)

    def close(self) -> None:
        """End the worker process."""
        self._worker.stop()

    def _due(self, pending: Sequence[BandState]) -> list[BandState]:
        now = time.monotonic()
        if (wanted := max((state.wanted for state in pending), default=0)) != self._wanted:
            self._wanted, self._quiet_at = wanted, now + QUIET_SECONDS
        self._overdue_at = min(self._overdue_at, now + LONGEST_WAIT_SECONDS) if pending else inf
        if now < max(min(self._quiet_at, self._overdue_at), self._rested_at):
            return [state for state in pending if state.demanded > state.attempted]
        retry = now >= self._retry_at
        self._overdue_at = inf
        if retry:
            self._retry_at = now + RETRY_SECONDS
        return [state for state in pending if retry or state.wanted > state.attempted]

    def _train(self, due: Sequence[BandState], outdated: int | None) -> None:
        galleries = [state.gallery for state in due] + ([outdated] if outdated else [])
        for gallery in dict.fromkeys(galleries):
            if not self._lease.take(gallery):
                return
            try:
                if gallery == outdated:
                    switched = training.extract_again(self._replica, self._worker, gallery)
                    self._extract_at = time.monotonic() + (0 if switched else RETRY_SECONDS)
                for state in self._unchanged(due, gallery):
                    training.train(self._replica, self._worker, state)
            finally:
                self._lease.release()

    def _unchanged(self, due: Sequence[BandState], gallery: int) -> list[BandState]:
        """Leave out the bands that were trained between their being read and the lease."""
        with self._replica.database.read() as tx:
            attempts = {state.band: state.attempted for state in models.states(tx, gallery)}
        return [s for s in due if s.gallery == gallery and attempts.get(s.band) == s.attempted]

    def _heartbeat(self) -> None:
        if self._stopping.is_set():
            raise StoppedError
        self._lease.renew()

    def _cpu_seconds(self) -> float:
        return self._worker.cpu_seconds + time.thread_time()
