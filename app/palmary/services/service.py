"""One running replica: its database, its copy in memory, and its background threads."""

import logging
import threading
import time
from collections.abc import Callable

from palmary import logs
from palmary.problems import OperatorError, ServiceError
from palmary.services import erasure
from palmary.services.caller import builtin_key
from palmary.services.installation import Installation
from palmary.services.replica import Replica
from palmary.services.trainer import Trainer
from palmary.services.warming import warm_up_aloud
from palmary.services.worker import use_one_thread
from palmary.settings import Settings
from palmary.storage import keys, replies
from palmary.storage.records import KeyRecord

_TICK_SECONDS = 1.0
_PRUNE_SECONDS = 600.0


class Service:
    """Making one migrates and checks the database; `start` makes it ready to answer."""

    def __init__(self, settings: Settings) -> None:
        self.installation = Installation(settings)
        self.database = self.installation.open()
        self.replica = Replica(self.database)
        self.stopping = threading.Event()
        self.trainer = Trainer(settings, self.replica, self.stopping)
        self._admin = builtin_key("admin", keys.digest(self.installation.admin_key().encode()))
        self._prune_at = 0.0
        self._threads = [
            threading.Thread(target=self._repeat, args=work, daemon=True)
            for work in ((self.trainer.step, self.trainer.wake), (self._tidy, self.stopping))
        ]

    def start(self) -> None:
        """Compile the kernels, load the galleries and begin the background work."""
        logs.event("starting")
        use_one_thread()
        warm_up_aloud()
        self.replica.refresh()
        for thread in self._threads:
            thread.start()

    def close(self) -> None:
        """End the background work."""
        self.stopping.set()
        self.trainer.wake.set()
        for thread in self._threads:
            if thread.is_alive():
                thread.join()
        self.trainer.close()
        self.database.close()

    def key(self, secret: bytes) -> KeyRecord | None:
        """Return the key with this secret, as far as this replica has caught up."""
        digest = keys.digest(secret)
        return self._admin if digest == self._admin.digest else self.replica.keys.get(digest)

    def _tidy(self) -> None:
        # An idle replica must also forget what was erased elsewhere.
        self.replica.refresh()
        erasure.erase_expired(self.replica)
        self.database.scrub(patience=0.02)
        if time.monotonic() >= self._prune_at:
            self._prune_at = time.monotonic() + _PRUNE_SECONDS
            with self.database.write(publish=False) as tx:
                replies.prune(tx)
                tx.prune_history()

    def _repeat(self, work: Callable[[], None], wake: threading.Event) -> None:
        last_error = None
        while not self.stopping.is_set():
            try:
                work()
                last_error = None
            except (ServiceError, OperatorError) as error:
                if str(error) != last_error:
                    last_error = str(error)
                    logs.event("background_paused", logging.WARNING, cause=last_error)
            except Exception as error:
                logs.failure("background_failed", error)
            if wake.wait(_TICK_SECONDS) and not self.stopping.is_set():
                wake.clear()
