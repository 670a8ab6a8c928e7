"""From a file's bytes to upright 8-bit pixels. No other module decodes an upload.

Pillow reads every header and most images. OpenCV reads those that Pillow would cut to their top
8 bits, decode in slow Python or not open at all: deep colour, deep TIFFs, and PGM and its kin.
"""

import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageFile

from palmary_models.arrays import Bytes
from palmary_models.imaging.depth import to_8_bits
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.formats import format_of, unsupported
from palmary_models.imaging.tiff import tiff_layout

MAX_PIXELS = 64_000_000
MIN_SIDE = 64
MAX_ASPECT = 16
MAX_JPEG_SCANS = 500  # Encoders write about 10, and each costs a pass over the whole image.
_AMPLE_SIDE = 700  # A whole hand needs no more pixels than this across the shorter side.
_STRIP_ROWS = 32  # Of the shrunken image.

_TWELVE_BIT_FRAME = re.compile(rb"\xff[\xc1\xc2]\0[\x0b\x11]\x0c")
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}

# OpenCV reports a damaged file on standard error, which is the service's log.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def decode(data: bytes) -> Bytes:
    """Return (height, width) grey or (height, width, 3) RGB pixels, or raise `ImageError`.

    A large image comes back smaller, and transparent pixels come back black.
    """
    name = format_of(data)
    try:
        return _decode(data, name)
    except (ImageError, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning):
        raise _too_large("The image") from None
    except Exception:  # Damage surfaces from the decoders as nearly any type.
        if name == "JPEG" and _TWELVE_BIT_FRAME.search(data, 0, 4096):
            raise unsupported("12-bit JPEG files") from None
        raise ImageError(
            "truncated", f"The {name} file is cut short or damaged. Save it and send it again."
        ) from None


def _decode(data: bytes, name: str) -> Bytes:
    if name == "TIFF" and (tiff := tiff_layout(data)).bits > 8:
        _check_size(tiff.width, tiff.height)
        if tiff.oddity:
            raise unsupported(f"{tiff.bits}-bit TIFF files with {tiff.oddity}")
        return _decode_with_opencv(data)
    image = Image.open(io.BytesIO(data), formats=[name])
    _check_size(*image.size)
    if image.info.get("progressive") and data.count(b"\xff\xda\x00") > MAX_JPEG_SCANS:
        raise ImageError("too_large", f"The JPEG has over {MAX_JPEG_SCANS} scans. Save it again.")
    if name == "PPM" or _may_be_deep_colour(image):
        return _decode_with_opencv(data)
    pixels = _decode_with_pillow(image)
    if name == "JPEG" and "progressive" not in image.info and _ends_in_filler(image):
        _decode_without_end_marker(data)
    return pixels


def _check_size(width: int, height: int) -> None:
    image = f"The image, {width} x {height} pixels,"
    if width * height > MAX_PIXELS:
        raise _too_large(image)
    if min(width, height) < MIN_SIDE:
        raise ImageError("too_small", f"{image} is too small. Send at least {MIN_SIDE} a side.")
    if max(width, height) > MAX_ASPECT * min(width, height):
        raise ImageError("too_narrow", f"{image} is a narrow strip. Send a palm or a whole hand.")


def _too_large(image: str) -> ImageError:
    return ImageError(
        "too_large", f"{image} is over the limit of {MAX_PIXELS // 10**6} megapixels. Shrink it."
    )


def _may_be_deep_colour(image: ImageFile.ImageFile) -> bool:
    if image.format == "PNG":
        return image.mode in {"RGB", "RGBA"} and ";16" in str(image.tile[0].args)
    return image.format == "JPEG2000" and image.mode == "RGB"


def _ends_in_filler(jpeg: Image.Image) -> bool:
    """Tell whether the last pixel is the grey that libjpeg paints after an early end marker."""
    return set(np.ravel(jpeg.getpixel((-1, -1)) or 0).tolist()) <= {127, 128}


def _decode_without_end_marker(jpeg: bytes) -> None:
    """Raise if rows are missing. A whole baseline JPEG needs only some bytes to read ahead into."""
    unmarked = jpeg.rpartition(b"\xff\xd9")[0] or jpeg
    _decode_with_pillow(Image.open(io.BytesIO(unmarked + b"\xff\0" * 8), formats=["JPEG"]))


def _decode_with_opencv(data: bytes) -> Bytes:
    samples = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR)
    if samples is None:
        raise OSError("OpenCV cannot decode the file.")
    pixels = _from_samples(samples)
    return np.ascontiguousarray(pixels[..., 2::-1]) if pixels.ndim == 3 else pixels


def _from_samples(samples: NDArray[Any]) -> Bytes:
    """Shrink before scaling, which takes several floats for each sample."""
    height, width = samples.shape[:2]
    if (factor := _excess((width, height))) > 1:
        if samples.dtype not in (np.uint8, np.uint16, np.float32):
            samples = samples.astype(np.float32)
        size = width // factor, height // factor
        samples = cv2.resize(samples, size, interpolation=cv2.INTER_AREA)
    return to_8_bits(samples)


def _decode_with_pillow(image: Image.Image) -> Bytes:
    image.draft(None, (_AMPLE_SIDE, _AMPLE_SIDE))  # Lets a JPEG decode straight to a smaller size.
    image.load()
    turn = _upright_turn(image)
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_from_samples(np.asarray(image)))
    elif image.has_transparency_data:
        opaque = max(_alpha(strip.convert("RGBA")).max() for strip in _strips(image))
        image = _shrink(image, partial(_on_black, invisible=opaque / 8))
    elif image.mode not in {"L", "RGB"}:
        image = _shrink(image, lambda strip: strip.convert("RGB"))
    elif (factor := _excess(image.size)) > 1:
        image = image.reduce(factor)
    return np.array(image if turn is None else image.transpose(turn))


def _upright_turn(image: Image.Image) -> Image.Transpose | None:
    """Return the turn that EXIF asks for, to make once the image is small.

    Pillow has already turned a TIFF.
    """
    if image.format == "TIFF" or not image.info.keys() & {"exif", "xmp", "Raw profile type exif"}:
        return None
    try:
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Viewers show an image whose EXIF is broken, unturned.
        return None


def _on_black(image: Image.Image, invisible: float) -> Image.Image:
    """Blacken what is all but invisible. Blending would shade a palm that is merely translucent."""
    image = image.convert("RGBA")
    colours = image.convert("RGB")
    colours.paste(0, mask=Image.fromarray(_alpha(image) < invisible))
    return colours


def _alpha(image: Image.Image) -> Bytes:
    return np.asarray(image.getchannel("A"))


def _shrink(image: Image.Image, convert: Callable[[Image.Image], Image.Image]) -> Image.Image:
    """Convert a strip at a time, since each whole copy would take four bytes a pixel."""
    factor = _excess(image.size)
    strips = [np.asarray(convert(strip).reduce(factor)) for strip in _strips(image)]
    return Image.fromarray(np.vstack(strips))


def _strips(image: Image.Image) -> Iterator[Image.Image]:
    rows = _STRIP_ROWS * _excess(image.size)
    for top in range(0, image.height, rows):
        yield image.crop((0, top, image.width, min(top + rows, image.height)))


def _excess(size: tuple[int, int]) -> int:
    """Return the whole factor by which an image can shrink and still be ample."""
    return max(1, min(size) // _AMPLE_SIDE)
