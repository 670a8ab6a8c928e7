"""One grey image, saved in each of the forms that cameras, scanners and scripts write."""

import io

import cv2
import numpy as np
from PIL import ExifTags, Image


def saved(image, format, **options):
    stream = io.BytesIO()
    (Image.fromarray(image) if isinstance(image, np.ndarray) else image).save(
        stream, format, **options
    )
    return stream.getvalue()


def written(samples, extension, *options):
    return cv2.imencode(extension, samples, options)[1].tobytes()


def rgb(grey):
    return np.dstack([grey] * 3)


def deep(grey, bits):
    return np.rint(grey / 255 * (2**bits - 1)).astype(np.uint16)


def converted(grey, mode):
    return Image.fromarray(grey).convert(mode)


def oriented(grey, orientation, format):
    """Stored as a camera does, in such a way that the EXIF tag sets it upright."""
    stored = {
        2: grey[:, ::-1],
        3: grey[::-1, ::-1],
        4: grey[::-1],
        5: grey.T,
        6: np.rot90(grey),
        7: grey[::-1, ::-1].T,
        8: np.rot90(grey, -1),
    }[orientation]
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    return saved(stored, format, exif=exif, **({} if format == "TIFF" else {"quality": 95}))


def pgm(samples, peak):
    height, width = samples.shape
    return b"P5\n# scanner\n%d %d\n%d\n" % (width, height, peak) + samples.astype(">u2").tobytes()


FORMS = {
    "png": lambda g: saved(g, "PNG"),
    "png rgb": lambda g: saved(rgb(g), "PNG"),
    "png rgba": lambda g: saved(converted(g, "RGBA"), "PNG"),
    "png translucent": lambda g: saved(np.dstack([g, np.full_like(g, 128)]), "PNG"),
    "png palette": lambda g: saved(
        Image.fromarray(rgb(g)).quantize(256, Image.Quantize.MEDIANCUT), "PNG"
    ),
    "png 10 bits": lambda g: saved(deep(g, 10), "PNG"),
    "png 12 bits": lambda g: saved(deep(g, 12), "PNG"),
    "png 16 bits": lambda g: saved(deep(g, 16), "PNG"),
    "png rgb 12 bits": lambda g: written(rgb(deep(g, 12)), ".png"),
    "jpeg": lambda g: saved(g, "JPEG", quality=92),
    "jpeg progressive": lambda g: saved(rgb(g), "JPEG", quality=92, progressive=True),
    "jpeg cmyk": lambda g: saved(converted(g, "CMYK"), "JPEG", quality=92),
    "mpo": lambda g: saved(
        rgb(g), "MPO", quality=92, save_all=True, append_images=[Image.new("RGB", (64, 64))]
    ),
    "bmp": lambda g: saved(g, "BMP"),
    "bmp unused alpha": lambda g: saved(np.dstack([g, g, g, 0 * g]), "BMP"),
    "tiff lzw": lambda g: saved(g, "TIFF", compression="tiff_lzw"),
    "tiff 12 bits": lambda g: written(deep(g, 12), ".tiff"),
    "tiff rgb 16 bits": lambda g: written(rgb(deep(g, 16)), ".tiff"),
    "tiff float": lambda g: saved(g / np.float32(255), "TIFF"),
    "tiff double": lambda g: written(g * 1.0, ".tiff"),
    "tiff rgb float": lambda g: written(rgb(g / np.float32(255)), ".tiff"),
    "webp": lambda g: saved(g, "WEBP", quality=95),
    "webp lossless": lambda g: saved(g, "WEBP", lossless=True),
    "pgm": lambda g: saved(g, "PPM"),
    "pgm text": lambda g: written(g, ".pgm", cv2.IMWRITE_PXM_BINARY, 0),
    "pgm 12 bits": lambda g: pgm(deep(g, 12), 4095),
    "jpeg 2000": lambda g: saved(g, "JPEG2000"),
    "jpeg 2000 rgb": lambda g: saved(rgb(g), "JPEG2000"),
    "jpeg 2000 12 bits": lambda g: saved(deep(g, 12), "JPEG2000"),
    "avif": lambda g: saved(g, "AVIF", quality=90, speed=10),
    "gif": lambda g: saved(g, "GIF"),
    **{f"jpeg exif {n}": lambda g, n=n: oriented(g, n, "JPEG") for n in range(2, 9)},
    **{f"{f.lower()} exif 6": lambda g, f=f: oriented(g, 6, f) for f in ("PNG", "TIFF", "WEBP")},
}
