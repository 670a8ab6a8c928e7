"""A table of sketches that grows and shrinks page by page, and the scan for the nearest ones."""

from collections.abc import Iterable

import numpy as np

from palmary_models.arrays import Indices, Words
from palmary_models.compiled import kernel, popcount
from palmary_models.matching.projection import SKETCH_WORDS

PAGE = 16384
_RUN = 512
_VIEW_BITS = 12
_FAR = 1 << 30


class SketchTable:
    """Each palm's key and two sketches. A page holds them column by column, for vector loads."""

    def __init__(self) -> None:
        self._pages: list[Words] = []
        self._slots: dict[int, int] = {}

    def __len__(self) -> int:
        return len(self._slots)

    def __getitem__(self, key: int) -> Words:
        return self._column(self._slots[key])[1:]

    def put(self, key: int, sketches: Words) -> None:
        slot = self._slots.setdefault(key, len(self._slots))
        if slot == PAGE * len(self._pages):
            self._pages.append(np.zeros((1 + 2 * SKETCH_WORDS, PAGE), np.uint64))
        column = self._column(slot)
        column[0], column[1:] = key, sketches

    def remove(self, key: int) -> None:
        """Move the last palm into the gap."""
        slot, last = self._slots.pop(key), self._column(len(self._slots))
        if slot < len(self._slots):
            self._column(slot)[:] = last
            self._slots[int(last[0])] = slot
        last[:] = 0
        if len(self._slots) % PAGE == 0:
            self._pages.pop()

    def replace(self, keys: Indices, sketches: Words) -> None:
        """Give the palms that are among `keys` (n,) their row of `sketches` (n, 8)."""
        order = np.argsort(keys)
        for page, count in self._filled() if len(keys) else ():
            mine = page[0, :count].view(np.int64)
            rows = order[np.searchsorted(keys, mine, sorter=order).clip(max=len(keys) - 1)]
            np.copyto(page[1:, :count], sketches[rows].T, where=keys[rows] == mine)

    def subset(self, keys: Iterable[int]) -> "SketchTable":
        table = SketchTable()
        for key in self._slots.keys() & keys:
            table.put(key, self[key])
        return table

    def nearest(self, ensemble: int, views: Words, count: int) -> list[tuple[int, int]]:
        """Return the palms whose first or second sketch is nearest to any of `views` (v, 4).

        Each comes as its key and the number of the view that was nearest. The lower key wins a
        tie, so the answer does not depend on the order of the table.
        """
        best = np.full((count, 3), _FAR, np.int64)
        for page, filled in self._filled():
            _scan(page, filled, 1 + ensemble * SKETCH_WORDS, views, best)
        return [(key, view) for _, key, view in best[: len(self)].tolist()]

    def _column(self, slot: int) -> Words:
        return self._pages[slot // PAGE][:, slot % PAGE]

    def _filled(self) -> list[tuple[Words, int]]:
        return [(page, min(PAGE, len(self) - n * PAGE)) for n, page in enumerate(self._pages)]


@kernel
def _scan(page: Words, filled: int, row: int, views: Words, best: Indices) -> None:
    """Merge a page into `best` (count, 3), which is sorted rows of distance, key and view."""
    nearest = np.empty(_RUN, np.int64)
    for start in range(0, filled, _RUN):
        run = min(_RUN, filled - start)
        a, b = page[row, start:], page[row + 1, start:]
        c, d = page[row + 2, start:], page[row + 3, start:]
        nearest[:] = _FAR
        for view in range(len(views)):
            p, q, r, s = views[view, 0], views[view, 1], views[view, 2], views[view, 3]
            for i in range(run):
                bits = (
                    popcount(a[i] ^ p)
                    + popcount(b[i] ^ q)
                    + popcount(c[i] ^ r)
                    + popcount(d[i] ^ s)
                )
                nearest[i] = min(nearest[i], bits << _VIEW_BITS | view)
        worst = best[-1, 0]
        for i in range(run):
            if nearest[i] >> _VIEW_BITS <= worst:
                bits, view = divmod(nearest[i], 1 << _VIEW_BITS)
                _insert(best, bits, int(np.int64(page[0, start + i])), view)
                worst = best[-1, 0]


@kernel
def _insert(best: Indices, bits: int, key: int, view: int) -> None:
    at = len(best)
    while at > 0 and (bits, key) < (best[at - 1, 0], best[at - 1, 1]):
        at -= 1
    if at < len(best):
        for i in range(len(best) - 1, at, -1):
            for j in range(3):
                best[i, j] = best[i - 1, j]
        best[at, 0], best[at, 1], best[at, 2] = bits, key, view
