"""One crop against one band's palms: whom the ensembles nominate, and what the verifier finds."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from palmary_models.matching.blemishes import blemishes
from palmary_models.matching.calibration import USUAL, Cohort
from palmary_models.matching.findings import Findings
from palmary_models.matching.gallery import Shelf
from palmary_models.matching.probe import FAR_OFFSETS, FAR_POSITIONS, Crop, View
from palmary_models.matching.projection import SKETCH_BITS

NOMINEES = 16
TEXTURE_NOMINEES = 8
# Among more palms a scan costs as much as the verifier, and texture waits for the second search.
LARGE_SHELF = 20_000
SECOND_NOMINEES = 64
FAR_NOMINEES = 24
# A nominee whose newest sample stands out by this z has all its samples compared.
FINALIST_Z = 2.0
# Strangers reach this z by chance. What a doubted palm has beyond it counts against the others.
CHANCE_Z = 4.0
MARK_WEIGHT = 1.5
MARK_WITNESSES = 4
_TEXTURE, _LINES = range(2)


class Inquiry:
    """Starts with the nominees of the near views, and can be asked to look further."""

    def __init__(self, crop: Crop, shelf: Shelf, fpir: float) -> None:
        self.crop = crop
        self.shelf = shelf
        self._fpir = fpir
        self._findings = Findings(crop, shelf, fpir)
        self.strongest = self._findings.strongest
        self._examined: set[int] = set()

        textures, lines = crop.near_views()
        self._sketches = shelf.model.texture.sketch(textures), shelf.model.lines.sketch(lines)
        if len(shelf.sketches) <= LARGE_SHELF:
            by_lines = self._nominate(_LINES, NOMINEES)
            nominees = list({*by_lines, *self._nominate(_TEXTURE, TEXTURE_NOMINEES)})
        else:
            nominees = by_lines = self._nominate(_LINES, NOMINEES + TEXTURE_NOMINEES)
        self.cohort = Cohort.of(self._screen(nominees, View(crop.upright)))
        # The newest sample may be a poor one, so the ensemble's favourite is a finalist regardless.
        self.finalists = {*by_lines[:1], *self.standing_out()}

    def standing_out(self) -> list[int]:
        bar = self.cohort.strength(FINALIST_Z)
        return [palm for palm, strength in self.strongest.items() if strength > bar]

    def leaders(self, count: int) -> list[int]:
        """Return the `count` strongest palms, nominating more if fewer have been compared."""
        if count > len(self.strongest):
            self.examine(self._nominate(_LINES, count))
        return sorted(self.strongest, key=self.strongest.__getitem__, reverse=True)[:count]

    def examine(self, palms: Iterable[int]) -> None:
        """Compare every sample of the palms."""
        fresh = [p for p in palms if p in self.shelf.imprints and p not in self._examined]
        self._examined.update(fresh)
        self._examine(fresh, View(self.crop.upright))

    def without_marks(self) -> "Inquiry":
        """Start again without the marks that several palms share with the crop, if there are any.

        They would draw every alignment to themselves, and hide the crop's own palm.
        """
        bar = USUAL.strength(CHANCE_Z)
        alike = [self.shelf.newest(p) for p, strength in self.strongest.items() if strength > bar]
        if len(alike) < MARK_WITNESSES:
            return self
        marks = blemishes(self.crop.template.imprint, alike)
        return Inquiry(self.crop.without(marks), self.shelf, self._fpir)

    def widen(self, only: Sequence[int] | None = None) -> None:
        """Take more nominees of the near views, and those of the far ones where they were found."""
        if only is None:
            more = {*self._nominate(_LINES, SECOND_NOMINEES)}
            more.update(self._nominate(_TEXTURE, TEXTURE_NOMINEES))
            self._screen([p for p in more if p not in self.strongest], View(self.crop.upright))
        poses = self.crop.far_poses()
        sketches = np.concatenate(
            [self.shelf.model.lines.sketch(p.views(FAR_OFFSETS)) for p in poses]
        )
        table = self.shelf.sketches if only is None else self.shelf.sketches.subset(only)
        bar = self.cohort.strength(FINALIST_Z)
        for rank, (palm, number) in enumerate(table.nearest(_LINES, sketches, FAR_NOMINEES)):
            pose, position = divmod(number, len(FAR_POSITIONS))
            view = View(poses[pose], *FAR_POSITIONS[position])
            if rank == 0 or self._screen([palm], view)[0] > bar:
                self._examine([palm], view)

    def z(self, palm: int) -> tuple[float, float]:
        """Return a compared palm's z from all comparisons, and from the trusted ones.

        Where another palm agrees too well, a mark is at work. This palm may share it and have
        slipped past the guard, so it has to be that much stronger.
        """
        marked = next((excess for excess, other in self._suspects() if other != palm), 0)
        trusted = self.cohort.z(self._findings.trusted(palm)) - MARK_WEIGHT * marked
        return self.cohort.z(self.strongest[palm]), trusted

    def cosine(self, palm: int) -> float:
        """Return the mean over the ensembles of the palm's cosine with the nearest near view."""
        stored = self.shelf.sketches[palm].reshape(2, 1, -1)
        bits = np.bitwise_count(stored ^ self._sketches).sum(axis=2).min(axis=1)
        return sum(math.cos(math.pi * n / SKETCH_BITS) for n in bits.tolist()) / 2

    def _suspects(self) -> list[tuple[float, int]]:
        """Return the palms that agree beyond chance, the most suspect first, and by how much z.

        A doubted agreement is suspect as a whole. A trusted one may be a duplicate enrolment, so
        only that part counts which the cohort takes away.
        """
        bar, suspects = USUAL.strength(CHANCE_Z), []
        for palm, strength in self.strongest.items():
            if strength > bar:
                z, trusted = self.cohort.z(strength), self._findings.trusted(palm)
                doubt = z - CHANCE_Z if trusted < strength - 1 else 0
                discount = USUAL.z(trusted) - self.cohort.z(trusted) if trusted > bar else 0
                suspects.append((max(doubt, discount), palm))
        return sorted(suspects, reverse=True)

    def _nominate(self, ensemble: int, count: int) -> list[int]:
        nearest = self.shelf.sketches.nearest(ensemble, self._sketches[ensemble], count)
        return [palm for palm, _ in nearest]

    def _screen(self, palms: Sequence[int], view: View) -> list[float]:
        """Compare the newest sample of each palm."""
        return self._findings.compare(palms, [self.shelf.newest(palm) for palm in palms], view)

    def _examine(self, palms: Sequence[int], view: View) -> None:
        if samples := [(palm, imprint) for palm in palms for imprint in self.shelf.each(palm)]:
            owners, imprints = zip(*samples, strict=True)
            self._findings.compare(owners, imprints, view)
