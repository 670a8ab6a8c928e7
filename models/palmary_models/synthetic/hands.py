"""Whole drawn hands that carry the skin of the synthetic palms."""

import cv2
import numpy as np

from palmary_models.arrays import Bytes, Floats, Grey
from palmary_models.imaging.hand.pose import Pose
from palmary_models.imaging.roi import ROI_SIZE
from palmary_models.synthetic.skin import SKIN_SIZE, is_left, skin, smooth_noise
from palmary_models.terms import Band

WIDTH, HEIGHT = 560, 640

# A right hand in the palm coordinates of `Pose`. Each limb is a root, a tip and a radius.
_PALM = (
    -0.86 + 0.1j, -0.5 - 0.02j, -0.12j, 0.5 - 0.02j, 0.92, 0.98 + 0.8j, 0.95 + 1.45j,
    0.62 + 1.95j, 0.66 + 4j, -0.66 + 4j, -0.62 + 1.95j, -0.9 + 1.45j, -0.95 + 0.7j,
)  # fmt: skip
_LIMBS = (
    (-0.68 + 0.15j, -1.14 - 1.1j, 0.175),
    (-0.25, -0.42 - 1.62j, 0.195),
    (0.25, 0.36 - 1.8j, 0.2),
    (0.74 + 0.1j, 1.1 - 1.5j, 0.195),
    (0.7 + 1.4j, 1.72 + 0.4j, 0.23),
)
_SKIN_COLOUR = np.array([222, 168, 144], np.float32)


def hand_pose(palm: int, shot: int = 0) -> Pose:
    """Return where `synthetic_hand` puts the two outer finger valleys."""
    random = np.random.default_rng([palm, 4, shot])
    across = random.uniform(122, 134) * np.exp(1j * random.uniform(-0.08, 0.08))
    origin = complex(WIDTH / 2 + (20 if is_left(palm) else -20), 0.47 * HEIGHT)
    origin += complex(*random.uniform(-8, 8, 2))
    return Pose(origin - across / 2, origin + across / 2)


def hand_mask(palm: int, shot: int = 0) -> Grey:
    """Return (640, 560): 255 on the hand and 0 around it."""
    pose = hand_pose(palm, shot)
    random = np.random.default_rng([palm, 5, shot])

    def place(point: complex) -> tuple[int, int]:
        at = pose.origin + pose.across * (-point.conjugate() if is_left(palm) else point)
        return round(at.real), round(at.imag)

    mask = np.zeros((HEIGHT, WIDTH), np.uint8)
    cv2.fillPoly(mask, [np.array([place(point) for point in _PALM])], 255)
    for root, tip, radius in _LIMBS:
        splayed = tip + random.uniform(-0.05, 0.05)
        cv2.line(mask, place(root), place(splayed), 255, round(2 * radius * pose.span))
    rounded = cv2.GaussianBlur(mask, (0, 0), 3).astype(np.float32)
    return np.asarray(np.clip((rounded - 128) * 5 + 128, 0, 255), np.uint8)


def synthetic_hand(
    palm: int,
    shot: int = 0,
    band: Band = Band.WHITE,
    background: tuple[int, int, int] = (28, 30, 34),
) -> Bytes:
    """Return a hand, fingers up, whose palm is `synthetic_roi`'s: RGB in white light, else grey."""
    random = np.random.default_rng([palm, 6, shot, list(Band).index(band)])
    mask = hand_mask(palm, shot)
    inside = cv2.distanceTransform(mask, cv2.DIST_L2, 3)
    light = (1 - 0.3 * np.exp(-inside / 7)) * (
        1 + 0.03 * smooth_noise(random, 4, HEIGHT)[:, :WIDTH]
    )
    shade = _spread(skin(palm, band), hand_pose(palm, shot)) * light
    alpha = mask[..., None] / np.float32(255)
    scene = alpha * shade[..., None] * _SKIN_COLOUR + (1 - alpha) * np.array(background)
    scene += random.standard_normal((HEIGHT, WIDTH, 1), np.float32)
    return np.asarray(
        np.clip(scene if band is Band.WHITE else scene.mean(axis=2), 0, 255), np.uint8
    )


def synthetic_hand_jpeg(palm: int, shot: int = 0, band: Band = Band.WHITE) -> bytes:
    """Return `synthetic_hand` as a file."""
    pixels = np.atleast_3d(synthetic_hand(palm, shot, band))
    return cv2.imencode(".jpg", pixels[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 90])[1].tobytes()


def _spread(pattern: Floats, pose: Pose) -> Floats:
    """Lay the skin on the palm, and let its lines fade out beyond it."""
    window = pose.window(SKIN_SIZE, SKIN_SIZE / ROI_SIZE)
    rim = np.minimum(np.arange(SKIN_SIZE), np.arange(SKIN_SIZE)[::-1]).clip(0, 14) / 14
    faded = (pattern - pattern.mean()) * np.outer(rim, rim) + pattern.mean()
    laid = cv2.warpAffine(faded, window, (WIDTH, HEIGHT), borderMode=cv2.BORDER_REPLICATE)
    return np.asarray(laid, np.float32)
