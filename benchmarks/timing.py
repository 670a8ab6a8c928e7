"""Stopwatches, and the memory of a process."""

import re
import time
from pathlib import Path

import numpy as np


class Timing:
    """Durations, of which `p50` and `p99` are in milliseconds."""

    def __init__(self, seconds):
        self.count = len(seconds)
        self.p50, self.p99 = 1000 * np.percentile(seconds, [50, 99])


def timed(call, *arguments, **options):
    start = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - start, result


def repeat(call, count):
    """Time `call(0)` to `call(count - 1)`."""
    return Timing([timed(call, n)[0] for n in range(count)])


def side_by_side(calls, count, turn=50):
    """Time several calls in turns, so that a change in the machine's speed falls on them all."""
    seconds = [[] for _ in calls]
    for start in range(0, count, turn):
        for call, own in zip(calls, seconds, strict=True):
            own += [timed(call, n)[0] for n in range(start, min(start + turn, count))]
    return [Timing(own) for own in seconds]


def memory(pid):
    """Return the megabytes that a process holds now, and at its peak. Linux only."""
    status = Path(f"/proc/{pid}/status").read_text()
    return [int(re.search(rf"{field}:\s+(\d+)", status)[1]) / 1024 for field in ("VmRSS", "VmHWM")]
