"""The search alone, without HTTP, among up to a million palms; and the misses among 100,000."""

import resource
from itertools import islice

from benchmarks import filler, palms
from benchmarks.accuracy import one_thread
from benchmarks.timing import Timing, timed
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.model import TRAINING_PALMS, train
from palmary_models.matching.search import identify
from palmary_models.terms import Band

DISTINCT = 100_000


def run(largest, report):
    """Real palms have 3 samples. Past 100,000 the synthetic ones repeat, as copies of their own."""
    one_thread()
    visits = palms.visits(Band.RED)
    real = [palms.palm(key, {Band.RED: first[:3]}) for key, (first, _) in enumerate(visits)]
    distinct = min(largest, DISTINCT) - len(real)
    # As the service does, train on an even spread of all palms.
    step = max(largest // TRAINING_PALMS, 1)
    spread = [palm.templates[Band.RED] for palm in real[::step]]
    spread += ([t] for t in filler.templates(0, min(distinct, TRAINING_PALMS - len(spread))))
    gallery = Gallery({Band.RED: train(spread)})
    gallery.put(real)
    probes = [(key, file) for key, (_, second) in enumerate(visits) for file in second]

    def search(key, file):
        match = identify(gallery, palms.probe({Band.RED: file})).match
        return match is not None and match.palm == key

    for size in sorted({min(largest, DISTINCT), largest}):
        while len(gallery) < size:
            more = filler.templates(0, min(distinct, size - len(gallery)))
            while batch := list(islice(more, 1000)):
                keys = range(len(gallery), len(gallery) + len(batch))
                gallery.put([Palm(k, k, {Band.RED: [t]}) for k, t in zip(keys, batch, strict=True)])
        seconds, found = zip(*(timed(search, *probe) for probe in probes), strict=True)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        note = f"{found.count(False)} of {len(found)} missed; peak memory {peak:.0f} MB"
        report(f"decode and search, {size:,} palms", Timing(seconds), note)
