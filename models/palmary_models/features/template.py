"""The template: all that is taken from one sample's ROI."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from palmary_models.arrays import Floats, Grey
from palmary_models.features import imprint, line_energy, look, texture
from palmary_models.features.lines import line_code, line_responses
from palmary_models.features.relief import Relief, relief
from palmary_models.imaging.quality import Quality, assess

# Raise this with any change to what `extract` returns: stored samples are then extracted again.
EXTRACTOR_VERSION = 2

_RECORD = np.dtype(
    [
        ("imprint", np.uint8, imprint.SHAPE),
        ("texture", "<f2", texture.SIZE),
        ("lines", "<f2", line_energy.SIZE),
    ]
)
_SIZE = _RECORD.itemsize + look.SIZE


@dataclass(frozen=True, slots=True)
class Template:
    """One record of 6 KB, and then its look. `unpack` reads many records at once."""

    record: bytes

    def __repr__(self) -> str:
        return "Template(...)"

    @property
    def imprint(self) -> bytes:
        return self.record[: imprint.SIZE]

    @property
    def look(self) -> bytes:
        """Empty in a template of extractor 1."""
        return self.record[_RECORD.itemsize :]

    def to_bytes(self) -> bytes:
        return self.record

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        if len(data) not in (_SIZE, _RECORD.itemsize):
            raise ValueError(f"A template has {_SIZE} bytes, not {len(data)}.")
        return cls(data)


def extract(roi: Grey) -> Template:
    """Return the template of a (128, 128) ROI."""
    layers = relief(roi)
    return assemble(roi, assess(roi), layers, line_responses(layers.fine))


def assemble(roi: Grey, quality: Quality, layers: Relief, responses: Floats) -> Template:
    """Return the template of a ROI whose quality, relief and line responses are at hand."""
    fields = (
        imprint.imprint(line_code(responses), layers.coarse),
        texture.texture(roi)[0],
        line_energy.line_energy(responses, layers.coarse)[0],
    )
    return Template(np.array(fields, _RECORD).tobytes() + look.look(quality))


def unpack(templates: Iterable[Template]) -> np.ndarray:
    """Return the records (n,), whose fields are `imprint`, `texture` and `lines`."""
    return np.frombuffer(b"".join(each.record[: _RECORD.itemsize] for each in templates), _RECORD)
