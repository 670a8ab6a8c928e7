"""Names for the array types in use."""

import numpy as np
from numpy.typing import NDArray

Grey = NDArray[np.uint8]
Bytes = NDArray[np.uint8]
Mask = NDArray[np.bool_]
Floats = NDArray[np.float32]
Matrix = NDArray[np.float64]
Indices = NDArray[np.int64]
Words = NDArray[np.uint64]
