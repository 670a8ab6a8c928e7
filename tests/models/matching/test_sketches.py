import numpy as np
import pytest

from palmary_models.matching import sketches
from palmary_models.matching.sketches import SketchTable


def plain_nearest(rows, ensemble, views, count):
    words = slice(4 * ensemble, 4 * ensemble + 4)
    bits = {key: np.bitwise_count(row[words] ^ views).sum(axis=1) for key, row in rows.items()}
    ranked = sorted(rows, key=lambda key: (bits[key].min(), key))
    return [(key, bits[key].argmin()) for key in ranked[:count]]


@pytest.mark.parametrize(("seed", "page"), [(0, 4), (1, 7), (2, 600), (3, sketches.PAGE)])
def test_the_scan_is_exact_after_any_history(monkeypatch, seed, page):
    monkeypatch.setattr(sketches, "PAGE", page)
    random, table, rows = np.random.default_rng(seed), SketchTable(), {}
    views = random.integers(0, 2**64, (9, 4), np.uint64)
    for share_removed in (0.2, 0.9, 0.3, 1):
        for key in random.integers(0, min(20 * page, 1500), 1500).tolist():
            if random.random() >= share_removed:
                rows[key] = random.integers(0, 2**64, 8, np.uint64)
                table.put(key, rows[key])
            elif rows.pop(key, None) is not None:
                table.remove(key)
        # A new model's sketches: of some palms that are there, and some that are gone.
        keys = random.permutation(1500)[:700]
        fresh = random.integers(0, 2**64, (700, 8), np.uint64)
        table.replace(keys, fresh)
        rows |= {key: row for key, row in zip(keys.tolist(), fresh, strict=True) if key in rows}
        for ensemble in range(2):
            assert table.nearest(ensemble, views, 16) == plain_nearest(rows, ensemble, views, 16)
