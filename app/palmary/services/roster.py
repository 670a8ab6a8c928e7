"""One gallery in memory: its palms, ready for a search, and whose they are."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple, Self, TypeVar

from palmary.schemas import Hand
from palmary.storage import models, subjects, templates
from palmary.storage.records import GalleryRecord, canonical
from palmary.storage.templates import StoredPalm
from palmary.storage.transactions import Reading
from palmary_models.features.template import Template
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.model import Model
from palmary_models.terms import Band

T = TypeVar("T")

# Enough subjects to spread the cost of a query, and few enough to hold all their templates.
BATCH = 256


class PalmLabel(NamedTuple):
    """What a reply says of a palm."""

    key: int
    hand: Hand
    bands: frozenset[Band]


class Member(NamedTuple):
    """What a reply or a log line says of a subject."""

    name: str
    pseudonym: str
    palms: tuple[PalmLabel, ...]


class Roster:
    """A cache of one gallery. One thread at a time changes it, while any number read it."""

    def __init__(self, record: GalleryRecord, gallery: Gallery, versions: dict[Band, int]) -> None:
        self.record = record
        self.gallery = gallery
        self.versions = versions
        self.generation = record.generation
        self.members: dict[int, Member] = {}
        self._keys: dict[str, int] = {}

    @classmethod
    def load(cls, tx: Reading, record: GalleryRecord) -> Self:
        """Read a gallery whole, with its models."""
        trained = models.load(tx, record.key)
        gallery = Gallery({model.band: Model.from_bytes(model.data) for model in trained})
        roster = cls(record, gallery, {model.band: model.version for model in trained})
        roster.update(tx, subjects.page(tx, record.key))
        return roster

    def named(self, name: str) -> Member | None:
        """Return the subject of this name."""
        return self.members.get(self._keys.get(canonical(name), 0))

    def matching(self, text: str) -> list[int]:
        """Return, in order, the keys of the subjects whose name holds the text, in any case."""
        part = canonical(text).casefold()
        return sorted(key for name, key in self._keys.copy().items() if part in name.casefold())

    def update(self, tx: Reading, keys: Collection[int]) -> list[datetime]:
        """Read these subjects again, dropping those that are gone. Return their expiry times."""
        expiries = []
        for batch in batches(sorted(keys)):
            current = {s.key: s for s in subjects.load(tx, batch) if not s.expired}
            palms = templates.load(tx, current)
            labels: dict[int, list[PalmLabel]] = {key: [] for key in current}
            for palm in palms:
                bands = _shared(frozenset(palm.templates))
                labels[palm.subject].append(PalmLabel(palm.key, Hand(palm.hand), bands))
            members = {key: Member(s.name, s.id, tuple(labels[key])) for key, s in current.items()}
            self._replace(batch, members, parse(palms))
            expiries += [s.expires_at for s in current.values() if s.expires_at]
        return expiries

    def _replace(self, keys: Sequence[int], new: Mapping[int, Member], palms: list[Palm]) -> None:
        """Swap subjects, in such an order that a search meanwhile never misses one who stays."""
        old = {key: self.members[key] for key in keys if key in self.members}
        self.members.update(new)
        self._keys.update((canonical(member.name), key) for key, member in new.items())
        if palms:
            self.gallery.put(palms)
        before = {palm.key for member in old.values() for palm in member.palms}
        if gone := before - {palm.key for palm in palms}:
            self.gallery.remove(gone)
        for key, member in old.items():
            name = canonical(member.name)
            kept = key in new and canonical(new[key].name) == name
            if not kept and self._keys.get(name) == key:
                del self._keys[name]
            if key not in new:
                del self.members[key]


def parse(palms: Iterable[StoredPalm]) -> list[Palm]:
    """Turn stored palms into those that matching takes."""
    return [
        Palm(
            palm.key,
            palm.subject,
            {
                Band(band): list(map(Template.from_bytes, data))
                for band, data in palm.templates.items()
            },
        )
        for palm in palms
    ]


def batches(items: Sequence[T], size: int = BATCH) -> Iterator[Sequence[T]]:
    """Cut a sequence into pieces."""
    return (items[start : start + size] for start in range(0, len(items), size))


@cache
def _shared(bands: frozenset[str]) -> frozenset[Band]:
    """Most palms have the same bands, and a set apiece would outweigh the rest of their label."""
    return frozenset(map(Band, bands))
