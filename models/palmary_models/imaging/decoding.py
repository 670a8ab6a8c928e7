"""From a file's bytes to upright 8-bit pixels. No other module reads an upload."""

import io

import numpy as np
from PIL import Image

from palmary_models.arrays import Bytes
from palmary_models.imaging.errors import ImageError


def decode(data: bytes) -> Bytes:
    """Return the image, (height, width) if grey and (height, width, 3) if RGB."""
    if not data:
        raise ImageError("empty", "The file is empty. Send the image's bytes.")
    try:
        image = Image.open(io.BytesIO(data))
    except OSError:
        raise ImageError("not_an_image", "The file is not an image.") from None
    if image.width * image.height > 64_000_000:
        raise ImageError("too_large", "The image has over 64 megapixels.")
    if min(image.size) < 64:
        raise ImageError("too_small", "The image is under 64 pixels a side.")
    try:
        return np.array(image.convert("L"))
    except OSError:
        raise ImageError("truncated", "The file is cut short. Send it again.") from None
