import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from palmary_models.imaging.decoding import decode
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.roi import Roi, to_grey
from palmary_models.synthetic.palms import synthetic_roi
from tests.models.imaging.forms import FORMS, converted, deep, rgb, saved, written

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:PIL")

PALM = synthetic_roi(1)[:, :120].copy()


def refusal(data):
    with pytest.raises(ImageError) as caught:
        decode(data)
    return caught.value


def png_header(width, height):
    chunk = b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0)
    start = b"\x89PNG\r\n\x1a\n\0\0\0\x0d" + chunk + struct.pack(">I", zlib.crc32(chunk))
    return start + b"\0\0\0\x10IDAT"


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_upright_pixels(form):
    grey = to_grey(decode(FORMS[form](PALM)))
    assert grey.dtype == np.uint8
    assert np.abs(grey.astype(int) - PALM).mean() < 2


@pytest.mark.parametrize("form", FORMS)
def test_a_file_cut_short_is_refused_and_never_half_decoded(form):
    data = FORMS[form](PALM)
    for share in (0.02, 0.2, 0.5, 0.8):
        assert refusal(data[: int(share * len(data))]).reason == "truncated"


@pytest.mark.parametrize(
    ("mode", "options"), [("L", {}), ("RGB", {}), ("CMYK", {}), ("RGB", {"restart_marker_rows": 1})]
)
@pytest.mark.parametrize("size", [(120, 128), (1500, 1400)])
def test_an_end_marker_does_not_hide_that_a_jpeg_was_cut_short(mode, options, size):
    data = saved(converted(PALM, mode).resize(size), "JPEG", quality=92, **options)
    for share in (0.3, 0.6, 0.9):
        for padding in (b"", bytes(5000)):
            cut = data[: int(share * len(data))] + b"\xff\xd9" + padding
            assert refusal(cut).reason == "truncated"


@pytest.mark.parametrize("form", [form for form in FORMS if form.startswith(("jpeg", "mpo"))])
def test_a_whole_jpeg_may_end_in_the_grey_of_a_cut_one(form):
    for palm in range(5):
        framed = np.pad(synthetic_roi(palm), 32, constant_values=128)
        assert np.abs(to_grey(decode(FORMS[form](framed))).astype(int) - framed).mean() < 2


@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_file_raises_nothing_but_an_image_error(form):
    random = np.random.default_rng(0)
    for _ in range(12):
        data = np.frombuffer(FORMS[form](PALM), np.uint8).copy()
        data[random.integers(0, random.choice([200, len(data)]), 3)] = random.integers(0, 256, 3)
        try:
            pixels = decode(data.tobytes())
        except ImageError:
            continue
        assert pixels.dtype == np.uint8
        assert pixels.shape[2:] in {(), (3,)}


@pytest.mark.parametrize(
    ("data", "reason", "words"),
    [
        (b"", "empty", "empty"),
        (b"subject,path\nana,1.png\n", "not_an_image", "PNG, JPEG"),
        (b"BMW and other cars, a list of them", "not_an_image", "PNG, JPEG"),
        (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "unsupported_format", "HEIC"),
        (b"%PDF-1.7\n", "unsupported_format", "PDF"),
        (b"\xff\xd8\xff\xc1\0\x0b\x0c\0\x80\0\x80\x01\x01\x11\0", "unsupported_format", "12-bit"),
        (png_header(63, 128), "too_small", "63 x 128"),
        (png_header(64, 9000), "too_narrow", "strip"),
        (png_header(8001, 8000), "too_large", "64 megapixels"),
        (png_header(60000, 60000), "too_large", "64 megapixels"),
        (b"P5 9000 9000 4095\n", "too_large", "64 megapixels"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, reason, words):
    error = refusal(data)
    assert error.reason == reason
    assert words in str(error)


def test_a_jpeg_of_endless_scans_is_refused():
    data = FORMS["jpeg progressive"](PALM)
    last = data.rindex(b"\xff\xda")
    assert refusal(data[:-2] + data[last:-2] * 600 + data[-2:]).reason == "too_large"


def test_hot_pixels_and_nans_do_not_set_the_range():
    whole, floats = deep(PALM, 12), PALM / np.float32(255)
    whole[3, 3], floats[3, 3], floats[4, 4] = 65535, np.nan, np.inf
    for data in (saved(whole, "PNG"), saved(floats, "TIFF")):
        assert np.abs(decode(data).astype(int) - PALM).mean() < 1


@pytest.mark.parametrize("samples", [PALM + np.uint16(40000), (PALM - np.float32(150)) / 9])
def test_a_thin_or_signed_range_keeps_its_detail(samples):
    grey = decode(written(samples, ".tiff"))
    assert np.corrcoef(grey.ravel(), PALM.ravel())[0, 1] > 0.999


def test_transparent_pixels_are_black():
    alpha = np.full_like(PALM, 255)
    alpha[:20] = 0
    grey = to_grey(decode(saved(np.dstack([rgb(PALM), alpha]), "PNG")))
    assert not grey[:20].any()
    assert (grey[20:] == PALM[20:]).all()


def test_a_large_transparent_image_shrinks_without_seams():
    grey = np.tile(PALM, (12, 13))[:1501]
    alpha = np.full_like(grey, 255)
    alpha[:301] = 20  # Beside the rest, which whole strips do not reach, this is invisible.
    expected = Image.fromarray(grey * (alpha == 255)).reduce(2)
    assert (to_grey(decode(saved(np.dstack([grey, alpha]), "PNG"))) == expected).all()


def test_colours_keep_their_order_at_any_depth():
    red = np.dstack([PALM, 0 * PALM, 0 * PALM])
    for data in (saved(red, "PNG"), written(deep(red[..., ::-1], 16), ".png")):
        assert (decode(data) == red).all()


def test_broken_exif_does_not_lose_the_image():
    data = saved(PALM, "JPEG", exif=b"Exif\0\0not a directory")
    assert decode(data).shape == PALM.shape


@pytest.mark.parametrize("format", ["JPEG", "BMP"])
def test_a_large_photo_comes_back_smaller(format):
    assert decode(saved(Image.new("L", (4000, 3000), 99), format)).shape == (750, 1000)


@pytest.mark.parametrize("margin", [0, 16])
def test_a_stored_roi_loses_nothing(margin):
    roi = Roi(np.pad(synthetic_roi(1), margin, "reflect"))
    stored = Roi.from_png(roi.to_png())
    assert (stored.pixels == roi.pixels).all()
    assert (stored.core == synthetic_roi(1)).all()
