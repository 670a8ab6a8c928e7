"""What one application's requests share."""

import os
from typing import Literal

from palmary.api.admission import Buffers, Lane, RateLimits
from palmary.api.metrics import Metrics
from palmary.services.service import Service
from palmary.settings import Settings

LaneName = Literal["search", "manage", "wait", "probe", "key"]


class Runtime:
    """The service, with the threads and counters that stand before it."""

    def __init__(self, settings: Settings) -> None:
        self.service = Service(settings)
        # Separate lanes, so that no search queues behind a request that waits for a lock.
        self.lanes: dict[LaneName, Lane] = {
            "search": Lane("search", settings.threads or _cores(), settings.queue),
            "manage": Lane("manage", 4, settings.queue),
            "wait": Lane("wait", 8, settings.queue),
            "probe": Lane("probe", 2, 256),
            "key": Lane("key", 1, 256),
        }
        self.buffers = Buffers()
        self.rate_limits = RateLimits()
        self.metrics = Metrics(self.service, self.lanes.items())

    def close(self) -> None:
        """Finish the work in hand, and stop."""
        self.service.stopping.set()
        for lane in self.lanes.values():
            lane.close()
        self.service.close()


def _cores() -> int:
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    # Beyond a few threads the GIL is the limit, and more replicas are the way up.
    return min(allowed or 1, 4)
