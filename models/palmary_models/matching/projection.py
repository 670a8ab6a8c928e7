"""A linear projection whose signs are a sketch, in integers: fast, and the same on every CPU."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from palmary_models.arrays import Floats, Matrix, Words
from palmary_models.compiled import kernel

SKETCH_BITS = 256
SKETCH_WORDS = SKETCH_BITS // 64
# Descriptors lie between -1 and 1, and their length is at most 2: no sum can overflow.
_UNIT = 16384
_LANES = 64


class Projection(NamedTuple):
    axes: NDArray[np.int8]  # (256, d), padded with zeros to whole vector registers
    centre: NDArray[np.int32]  # (256,), the projected mean of all palms

    @classmethod
    def of(cls, matrix: Matrix, mean: Matrix) -> Self:
        """Round a projection (d, 256) of descriptors whose mean is (d,)."""
        axes = np.rint(127 * matrix / np.maximum(np.abs(matrix).max(axis=0), 1e-300)).T
        padded = np.pad(axes, ((0, 0), (0, -len(matrix) % _LANES)))
        return cls(np.ascontiguousarray(padded, np.int8), (axes @ mean * _UNIT).astype(np.int32))

    def sketch(self, descriptors: Floats) -> Words:
        """Return (n, 4). The share of bits in which two sketches differ is their angle over pi."""
        return _signs(descriptors, self.axes, self.centre)


@kernel
def _signs(descriptors: Floats, axes: NDArray[np.int8], centre: NDArray[np.int32]) -> Words:
    # Three descriptors meet two axes at a time, so that each value that is loaded is used again.
    sketches = np.zeros((len(descriptors) + 2, SKETCH_WORDS), np.uint64)
    rows = np.zeros((3, axes.shape[1]), np.int16)
    for first in range(0, len(descriptors), 3):
        for n in range(min(3, len(descriptors) - first)):
            row, descriptor = rows[n], descriptors[first + n]
            for i in range(len(descriptor)):
                row[i] = np.int32(np.rint(descriptor[i] * np.float32(_UNIT)))
        a, b, c = rows[0], rows[1], rows[2]
        for bit in range(0, SKETCH_BITS, 2):
            p, q = axes[bit], axes[bit + 1]
            ap = bp = cp = aq = bq = cq = np.int32(0)
            for i in range(len(p)):
                ap, aq = np.int32(ap + a[i] * p[i]), np.int32(aq + a[i] * q[i])
                bp, bq = np.int32(bp + b[i] * p[i]), np.int32(bq + b[i] * q[i])
                cp, cq = np.int32(cp + c[i] * p[i]), np.int32(cq + c[i] * q[i])
            for n, (u, v) in enumerate(((ap, aq), (bp, bq), (cp, cq))):
                pair = (u > centre[bit]) + 2 * (v > centre[bit + 1])
                sketches[first + n, bit // 64] |= np.uint64(pair) << np.uint64(bit % 64)
    return sketches[: len(descriptors)]
