"""What kind of file some bytes are, told from their start alone."""

import re

from palmary_models.imaging.errors import ImageError

# Pillow's name for each format that is read. Its other decoders never see an upload.
_READABLE = {
    "JPEG": rb"\xff\xd8",
    "PNG": rb"\x89PNG",
    "BMP": rb"BM....\0\0\0\0|BM.{12}[\x0c\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "WEBP": rb"RIFF....WEBP",
    "PPM": rb"P[1-6f]\s+[#\d]",
    "JPEG2000": rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
    "AVIF": rb"....ftyp(avif|avis|mif1.{4,20}avif)",
    "GIF": rb"GIF8[79]a",
}
# Formats that people send in good faith, so the refusal names them.
_UNREADABLE = {
    "HEIC": rb"....ftyp(hei[cxms]|hev[cxms]|mif1|msf1)",
    "JPEG XL": rb"\xff\x0a|\0\0\0\x0cJXL ",
    "PDF": rb"%PDF-",
    "SVG": rb"(<\?xml.{0,200})?<svg",
    "DICOM": rb".{128}DICM",
}
_SIGNATURES = {
    name: re.compile(pattern, re.DOTALL) for name, pattern in (_READABLE | _UNREADABLE).items()
}


def format_of(data: bytes) -> str:
    """Return Pillow's name for the file's format, or raise `ImageError`."""
    if not data:
        raise ImageError("empty", "The file is empty. Send the image's bytes.")
    name = next((name for name, start in _SIGNATURES.items() if start.match(data)), None)
    if name is None:
        raise ImageError(
            "not_an_image",
            "The file is not an image in a known format. "
            "Send PNG, JPEG, BMP, TIFF, WebP, PGM, JPEG 2000, AVIF or GIF.",
        )
    if name in _UNREADABLE:
        raise unsupported(f"{name} files")
    return name


def unsupported(kind: str) -> ImageError:
    """Refuse a kind of file by name."""
    return ImageError(
        "unsupported_format", f"{kind} cannot be read. Save the image as JPEG or PNG."
    )
