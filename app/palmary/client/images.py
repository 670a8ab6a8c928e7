"""From whatever holds an image to the bytes of a file."""

import os
from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import Any, Protocol, TypeAlias, cast

from palmary import limits
from palmary.client.errors import not_sent
from palmary.schemas import Upload

_UNCOMPRESSED_BYTES = 1 << 20


class Readable(Protocol):
    """A file that is open in binary mode."""

    def read(self) -> bytes: ...


class Pixels(Protocol):
    """A numpy array or a Pillow image."""

    @property
    def __array_interface__(self) -> Any: ...


Image: TypeAlias = str | os.PathLike[str] | bytes | bytearray | memoryview | Readable | Pixels
Images: TypeAlias = Image | Iterable[Image] | None


def uploads(images: Images) -> list[Upload]:
    """Read one image or several."""
    if images is None:
        return []
    if isinstance(images, Iterable) and not _is_one(images):
        return [_upload(image) for image in images]
    return [_upload(images)]


def _is_one(image: object) -> bool:
    iterable = str | bytes | bytearray | memoryview
    return isinstance(image, iterable) or hasattr(image, "read") or _has_pixels(image)


def _has_pixels(image: object) -> bool:
    # Asked of the type, because a Pillow image would copy its pixels to answer.
    return hasattr(type(image), "__array_interface__")


def _upload(image: object) -> Upload:
    if isinstance(image, bytes | bytearray | memoryview):
        return Upload(bytes(image))
    if isinstance(image, str | os.PathLike):
        return _read(Path(image))
    if _has_pixels(image):
        return Upload(_encode(cast(Pixels, image)))
    if hasattr(image, "read") and isinstance(image.read(0), bytes):
        return Upload(image.read())
    raise not_sent(
        "An image is a path, bytes, a file open in binary mode, an array or a Pillow image, "
        f"and this is of type {type(image).__name__}."
    )


def _read(path: Path) -> Upload:
    try:
        if path.stat().st_size > limits.UPLOAD_BYTES:
            raise not_sent(f"{str(path)!r} is over the limit of {limits.UPLOAD_BYTES >> 20} MB.")
        return Upload(path.read_bytes(), os.fsencode(path.name).decode(errors="replace"))
    except OSError as error:
        # Base64 text given by mistake is an image, which no message may repeat.
        name = repr(str(path)) if len(str(path)) < 1000 else "so long a path"
        raise not_sent(f"Cannot read {name}: {error.strerror}.") from None


def _encode(image: Pixels) -> bytes:
    import numpy as np
    from PIL import Image, ImageOps

    from palmary_models.imaging.depth import to_8_bits

    if isinstance(image, Image.Image):
        image = ImageOps.exif_transpose(image)
        if not image.mode.startswith(("L", "I", "F")):
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    pixels = np.asarray(image)
    if pixels.shape[2:] == (1,):
        pixels = pixels[..., 0]
    shaped = pixels.ndim == 2 or pixels.shape[2:] in [(2,), (3,), (4,)]
    if not (shaped and pixels.size and pixels.dtype.kind in "uif"):
        raise not_sent(
            "An array holds numbers in the shape (height, width) or (height, width, 3 or 4), "
            f"and this is {pixels.dtype} in {pixels.shape}. Give several images as a list."
        )
    file, picture = BytesIO(), Image.fromarray(to_8_bits(pixels))
    # A small image is sent in less time than it takes to compress.
    small = pixels.size <= _UNCOMPRESSED_BYTES and not picture.has_transparency_data
    picture.save(file, "BMP" if small else "PNG", compress_level=1)
    return file.getvalue()
