"""Who is in a gallery, held compactly, so that a reply needs no query to name its match."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from pydantic import TypeAdapter

from palmary.schemas import Hand
from palmary.storage.records import canonical
from palmary_models.terms import Band


class PalmLabel(NamedTuple):
    """What a reply says of a palm."""

    key: int
    hand: Hand
    bands: list[Band]


class Member(NamedTuple):
    """What a reply or a log line says of a subject."""

    name: str
    pseudonym: str
    palms: list[PalmLabel]


# As bytes a member takes a third of the memory, and the garbage collector need not visit it.
_PACKING = TypeAdapter(Member)


class Members(Mapping[int, Member]):
    """Subjects by their key. One thread at a time changes this, while any number read it."""

    def __init__(self) -> None:
        self._packed: dict[int, bytes] = {}
        self._keys: dict[str, int] = {}

    def __getitem__(self, key: int) -> Member:
        return _PACKING.validate_json(self._packed[key])

    def __iter__(self) -> Iterator[int]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)

    def named(self, name: str) -> Member | None:
        """Return the subject of this name."""
        key = self._keys.get(canonical(name))
        return None if key is None else self.get(key)

    def matching(self, text: str) -> list[int]:
        """Return, in order, the keys of the subjects whose name holds the text, in any case."""
        part = canonical(text).casefold()
        return sorted(key for name, key in self._keys.copy().items() if part in name.casefold())

    def put(self, members: Mapping[int, Member]) -> None:
        """Add subjects, or replace them."""
        for key, member in members.items():
            name = canonical(member.name)
            if self._keys.get(name) != key:
                self._free_name(key)
            self._packed[key] = _PACKING.dump_json(member)
            self._keys[name] = key

    def remove(self, keys: Iterable[int]) -> None:
        """Forget subjects. Unknown keys are ignored."""
        for key in keys:
            self._free_name(key)
            self._packed.pop(key, None)

    def _free_name(self, key: int) -> None:
        # Another subject may have taken the name already.
        if (old := self.get(key)) and self._keys.get(name := canonical(old.name)) == key:
            del self._keys[name]
