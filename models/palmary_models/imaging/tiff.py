"""The little that has to be read from a TIFF's tags before a decoder is chosen."""

import io
from typing import NamedTuple

import numpy as np
from PIL import TiffImagePlugin as Tags

_FLOAT = 3
_SEPARATE_PLANES = 2
_WHITE_IS_ZERO = 0


class TiffLayout(NamedTuple):
    """How the first page is stored. `oddity` names a layout that no decoder here gets right."""

    width: int
    height: int
    bits: int
    oddity: str | None


def tiff_layout(data: bytes) -> TiffLayout:
    """Read the tags, also of the TIFFs that Pillow has no mode for and will not open."""
    is_big = b"+" in data[2:4]
    tags = Tags.ImageFileDirectory_v2(data[: 16 if is_big else 8])
    stream = io.BytesIO(data)
    stream.seek(tags.next)
    tags.load(stream)
    bits = int(np.max(tags.get(Tags.BITSPERSAMPLE, 1)))
    channels = tags.get(Tags.SAMPLESPERPIXEL, 1)
    is_float = np.max(tags.get(Tags.SAMPLEFORMAT, 1)) == _FLOAT
    oddities = {
        "half-precision floats": is_float and bits < 32,
        "separate colour planes": channels > 1
        and tags.get(Tags.PLANAR_CONFIGURATION) == _SEPARATE_PLANES,
        "an alpha channel": channels == 2 or (channels == 4 and bits > 16),
        "white as zero": tags.get(Tags.PHOTOMETRIC_INTERPRETATION) == _WHITE_IS_ZERO,
    }
    oddity = next((name for name, holds in oddities.items() if holds and bits > 8), None)
    return TiffLayout(int(tags[Tags.IMAGEWIDTH]), int(tags[Tags.IMAGELENGTH]), bits, oddity)
