"""A sample's look: a few measures that say more about the camera and its glass than the palm."""

import math
import struct

from palmary_models.imaging.quality import Quality

MEASURES = 10
# Each measure is kept in steps of which this many make its usual spread among one camera's images.
STEPS = 16

_PACKED = struct.Struct(f"<{MEASURES}h")
SIZE = _PACKED.size


def look(quality: Quality) -> bytes:
    """Return little-endian 16-bit integers. Brightness is left out, as skins differ in it."""
    measures = (
        _log(quality.contrast / (quality.brightness + 1)) / 0.19,
        _log(quality.sharpness) / 0.12,
        _log(quality.noise) / 0.25,
        _log(quality.blockiness) / 0.05,
        _log(quality.shading) / 0.24,
        _log(quality.patchiness) / 0.09,
        quality.lines / 0.11,
        quality.edges / 0.07,
        quality.parallelism / 0.033,
        quality.squareness / 0.03,
    )
    return _PACKED.pack(*(round(STEPS * measure) for measure in measures))


def _log(ratio: float) -> float:
    return math.log(ratio + 1e-4)
