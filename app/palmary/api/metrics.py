"""Prometheus metrics. No label names a subject, a key or a gallery."""

from collections.abc import Iterable
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from palmary.api.admission import Lane
from palmary.services.service import Service
from palmary_models.terms import Outcome

_BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 5)


class Metrics:
    """The metrics of one replica."""

    def __init__(self, service: Service, lanes: Iterable[tuple[str, Lane]]) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        seconds = Histogram(
            "palmary_request_seconds",
            "Time to answer a request.",
            ["method", "route", "status"],
            buckets=_BUCKETS,
            registry=registry,
        )
        self.request_seconds = cache(seconds.labels)
        decisions = Counter("palmary_decisions", "Decisions.", ["decision"], registry=registry)
        self.decisions = {outcome: decisions.labels(outcome) for outcome in Outcome}

        replica, trainer = service.replica, service.trainer
        gauges = {
            "palmary_palms": (
                "Palms in all galleries.",
                lambda: sum(len(roster.gallery) for roster in replica.rosters.values()),
            ),
            "palmary_revision": ("The last write seen.", lambda: replica.position.revision),
            "palmary_models_pending": ("Models behind their samples.", lambda: trainer.pending),
            "palmary_models_failed": ("Models whose training failed.", lambda: trainer.failed),
        }
        for name, (text, read) in gauges.items():
            Gauge(name, text, registry=registry).set_function(read)
        busy = Gauge("palmary_requests_busy", "Running or queued.", ["lane"], registry=registry)
        for name, lane in lanes:
            busy.labels(name).set_function(lane.load)
