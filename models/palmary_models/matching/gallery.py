"""The enrolled palms, as far as a search needs them in memory."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

from fasteners import ReaderWriterLock

from palmary_models.arrays import Indices, Words
from palmary_models.features import imprint
from palmary_models.features.template import Template
from palmary_models.matching.model import Model
from palmary_models.matching.sketches import SketchTable
from palmary_models.terms import Band


class Palm(NamedTuple):
    """One hand with all its samples, oldest first. Keys are the caller's, and not negative."""

    key: int
    subject: int
    templates: Mapping[Band, Sequence[Template]]


@dataclass(repr=False)
class Shelf:
    """The palms that have samples in one band."""

    model: Model = field(default_factory=Model.untrained)
    sketches: SketchTable = field(default_factory=SketchTable)
    imprints: dict[int, bytes] = field(default_factory=dict)  # all of a palm's, end to end
    looks: dict[int, bytes] = field(default_factory=dict)  # likewise

    def samples(self, palm: int) -> int:
        return len(self.imprints[palm]) // imprint.SIZE

    def each(self, palm: int) -> list[bytes]:
        """Return a palm's imprints, oldest first."""
        every = self.imprints[palm]
        return [every[at : at + imprint.SIZE] for at in range(0, len(every), imprint.SIZE)]

    def newest(self, palm: int) -> bytes:
        return self.imprints[palm][-imprint.SIZE :]


class Gallery:
    """Any number of threads may search it; a change waits for them and is then seen whole."""

    def __init__(self, models: Mapping[Band, Model] | None = None) -> None:
        models = models or {}
        self.shelves = {band: Shelf(models[band]) if band in models else Shelf() for band in Band}
        self.subjects: dict[int, int] = {}
        self._lock = ReaderWriterLock()

    def __len__(self) -> int:
        return len(self.subjects)

    @property
    def bands(self) -> frozenset[Band]:
        return frozenset(band for band, shelf in self.shelves.items() if shelf.imprints)

    def reading(self) -> AbstractContextManager[object]:
        """Hold changes off while `shelves` and `subjects` are read."""
        lock: AbstractContextManager[object] = self._lock.read_lock()
        return lock

    def put(self, palms: Sequence[Palm]) -> None:
        """Add the palms, or replace them whole."""
        with self._lock.write_lock():
            self._put(palms)

    def remove(self, keys: Iterable[int]) -> None:
        with self._lock.write_lock():
            for key in keys:
                self._remove(key)

    def adopt(
        self, band: Band, model: Model, keys: Indices, sketches: Words, changed: Sequence[Palm] = ()
    ) -> None:
        """Switch to a model and the sketches that it made of the palms `keys`.

        `changed` are the palms that were written after those sketches' templates were read.
        """
        with self._lock.write_lock():
            self.shelves[band].model = model
            self.shelves[band].sketches.replace(keys, sketches)
            self._put(changed)

    def _put(self, palms: Sequence[Palm]) -> None:
        for palm in palms:
            self._remove(palm.key)
            if any(palm.templates.values()):
                self.subjects[palm.key] = palm.subject
        for band, shelf in self.shelves.items():
            if samples := {p.key: p.templates[band] for p in palms if p.templates.get(band)}:
                sketches = shelf.model.sketch(list(samples.values()))
                for (key, templates), sketch in zip(samples.items(), sketches, strict=True):
                    shelf.sketches.put(key, sketch)
                    shelf.imprints[key] = b"".join(template.imprint for template in templates)
                    shelf.looks[key] = b"".join(template.look for template in templates)

    def _remove(self, key: int) -> None:
        if self.subjects.pop(key, None) is not None:
            for shelf in self.shelves.values():
                if shelf.imprints.pop(key, None):
                    del shelf.looks[key]
                    shelf.sketches.remove(key)
