"""One gallery in memory: its palms, ready for a search, and whose they are."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import datetime
from typing import Self

from palmary.schemas import Hand
from palmary.services.batching import batches
from palmary.services.members import Member, Members, PalmLabel
from palmary.storage import models, subjects, templates
from palmary.storage.records import GalleryRecord, ModelRecord
from palmary.storage.templates import StoredPalm
from palmary.storage.transactions import Reading
from palmary_models.features.template import Template
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.model import Model
from palmary_models.terms import Band


class Roster:
    """A cache of one gallery. One thread at a time changes it, while any number read it."""

    def __init__(self, record: GalleryRecord, gallery: Gallery, versions: dict[Band, int]) -> None:
        self.record = record
        self.gallery = gallery
        self.versions = versions
        self.generation = record.generation
        self.members = Members()

    @classmethod
    def load(cls, tx: Reading, record: GalleryRecord) -> Self:
        """Read a gallery whole, with its models."""
        trained = models.load(tx, record.key)
        gallery = Gallery({model.band: parse_model(model) for model in trained})
        roster = cls(record, gallery, {model.band: model.version for model in trained})
        roster.update(tx, subjects.page(tx, record.key))
        return roster

    def update(self, tx: Reading, keys: Collection[int]) -> list[datetime]:
        """Read these subjects again, dropping those that are gone. Return their expiry times."""
        expiries = []
        for batch in batches(sorted(keys)):
            current = {s.key: s for s in subjects.load(tx, batch) if not s.expired}
            palms = templates.load(tx, current)
            labels: dict[int, list[PalmLabel]] = {key: [] for key in current}
            for palm in palms:
                bands = list(map(Band, palm.templates))
                labels[palm.subject].append(PalmLabel(palm.key, Hand(palm.hand), bands))
            members = {key: Member(s.name, s.id, labels[key]) for key, s in current.items()}
            self._replace(batch, members, parse_palms(palms))
            expiries += [s.expires_at for s in current.values() if s.expires_at]
        return expiries

    def _replace(self, keys: Sequence[int], new: Mapping[int, Member], palms: list[Palm]) -> None:
        """Swap subjects, in such an order that a search meanwhile never misses one who stays."""
        before = {palm.key for key in keys if (old := self.members.get(key)) for palm in old.palms}
        self.members.put(new)
        if palms:
            self.gallery.put(palms)
        if gone := before - {palm.key for palm in palms}:
            self.gallery.remove(gone)
        self.members.remove(key for key in keys if key not in new)


def parse_palms(palms: Iterable[StoredPalm]) -> list[Palm]:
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


def parse_model(record: ModelRecord) -> Model:
    """Turn a stored model into one that matching takes."""
    return Model.from_bytes(record.data) if record.data else Model.untrained()
