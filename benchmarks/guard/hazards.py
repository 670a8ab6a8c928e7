"""The marks that the guard is trained on: the named kinds, and shapeless ones to go beyond them."""

from functools import partial

import cv2
import numpy as np

from benchmarks import marks
from benchmarks.guard.surfaces import between
from benchmarks.marks import SIZE, smooth
from palmary_models.synthetic.palms import synthetic_roi
from palmary_models.synthetic.skin import smooth_noise


def texture(random):
    """Blobs, stripes, patches or webs, of any size and direction."""
    width = between(random, 0.75, 6)
    length = width * np.exp(abs(random.normal(0, 0.7)))
    noise = cv2.GaussianBlur(random.normal(size=(SIZE, SIZE)), (0, 0), width, sigmaY=length)
    noise = marks.moved(noise / noise.std(), random, 0, 90, 0)
    above = noise - random.uniform(0, 2)
    web = np.exp(-(noise**2) * random.uniform(3, 30))
    shapes = random.choice([noise, abs(noise), np.tanh(5 * above), np.maximum(above, 0), web])
    shapes = smooth(shapes, random.uniform(0.4, 1.5))
    shapes = (shapes - np.median(shapes)) / (shapes.std() + 1e-6)
    shapes *= np.exp(random.uniform(0, 0.8) * smooth_noise(random, 3, SIZE))
    gain = np.exp(np.clip(shapes * random.choice([-1, -1, 1]) * between(random, 0.01, 0.11), -1, 1))
    return lambda image: image * gain


def ghost(random):
    """The print that another palm has left on the glass."""
    lines = np.log(synthetic_roi(int(random.integers(10**6, 10**7))), dtype=np.float32)
    lines -= smooth(lines, 8)
    gain = np.exp(lines / lines.std() * between(random, 0.01, 0.05))
    return lambda image: image * gain


# How often each kind is drawn. Most of the rare ones never make strangers agree.
SHARES = dict.fromkeys(marks.MARKS, 0.3) | {
    **dict.fromkeys((marks.fixed_noise, marks.drops, marks.fingerprints, marks.outline, ghost), 1),
    **dict.fromkeys((marks.watermark, marks.dirt), 1.5),
    **dict.fromkeys((marks.smudge, marks.dust, marks.shadow, marks.scratches), 2),
    **{marks.hairs: 3, texture: 4, marks.several: 6},
}


def draw(random):
    """Return a mark's name, and the changes that put it on an image."""
    shares = np.array(list(SHARES.values()))
    kind = random.choice(list(SHARES), p=shares / shares.sum())
    name, changes = kind.__name__, [kind(random)]
    if random.random() < 0.75:
        name, changes = f"{name}, drifting", [partial(marks.drifting, changes[0], random)]
        if random.random() < 0.12:
            changes.append(partial(_skewed, random))
    if random.random() < 0.2:
        changes.append(marks.processed(random))
    return name, changes


def _skewed(random, image):
    """A crop that is not square, once resized, stretches a mark as if it were skin."""
    warp = np.eye(2, 3) + random.normal(0, 0.01, (2, 3))
    return cv2.warpAffine(image, warp, (SIZE, SIZE), borderMode=cv2.BORDER_REFLECT)
