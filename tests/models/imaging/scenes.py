"""Ways in which a picture of a hand differs from one camera, rig or room to the next.

Each takes a `Scene` and a random generator and returns another scene. A scene carries the true
pose along, so a test can tell where the palm went.
"""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from palmary_models.imaging.hand.pose import Pose
from palmary_models.imaging.roi import to_grey
from palmary_models.synthetic.skin import smooth_noise


@dataclass(frozen=True)
class Scene:
    pixels: np.ndarray
    hand: np.ndarray  # 0 or 255, the size of `pixels`
    pose: Pose

    def showing(self, pixels):
        return replace(self, pixels=np.clip(pixels, 0, 255).astype(np.uint8))

    def palm_coordinates(self):
        rows, columns = np.indices(self.hand.shape, np.float32)
        return self.pose.to_palm(columns + np.complex64(1j) * rows)

    def spread(self, plane):
        """Shape a plane so that it multiplies every channel."""
        return plane[..., None] if self.pixels.ndim == 3 else plane

    def field(self, random, cells):
        height, width = self.hand.shape
        return self.spread(cv2.resize(smooth_noise(random, cells, 256), (width, height)))

    def painted(self, where, colour):
        alpha = self.spread(cv2.GaussianBlur(where.astype(np.float32), (3, 3), 0))
        return self.showing(self.pixels * (1 - alpha) + alpha * np.float32(colour))

    def moved(self, factor, offset, size, border=cv2.BORDER_CONSTANT):
        """Send each point z to factor * z + offset."""
        matrix = np.array(
            [[factor.real, -factor.imag, offset.real], [factor.imag, factor.real, offset.imag]]
        )
        pixels, hand = (
            cv2.warpAffine(image, matrix, size, borderMode=border)
            for image in (self.pixels, self.hand)
        )
        left, right = (factor * z + offset for z in (self.pose.left, self.pose.right))
        return Scene(pixels, hand, Pose(left, right))


def unchanged(scene, random):
    return scene


def turned(scene, random):
    height, width = scene.hand.shape
    turn = np.exp(2j * np.pi * random.random())
    cos, sin = abs(turn.real), abs(turn.imag)
    size = int(width * cos + height * sin), int(width * sin + height * cos)
    border = random.choice([cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE])
    return scene.moved(turn, (complex(*size) - turn * complex(width, height)) / 2, size, border)


def scaled(scene, random):
    scale = random.uniform(0.6, 1.4)
    height, width = scene.hand.shape
    return scene.moved(complex(scale), 0j, (int(width * scale), int(height * scale)))


def gamma(scene, random):
    return scene.showing(255 * (scene.pixels / np.float32(255)) ** 2 ** random.uniform(-1, 1))


def contrast(scene, random):
    mean = np.float32(scene.pixels.mean())
    return scene.showing((scene.pixels - mean) * random.uniform(0.5, 1.4) + mean)


def sharpened(scene, random):
    pixels = scene.pixels.astype(np.float32)
    detail = pixels - cv2.GaussianBlur(pixels, (0, 0), random.uniform(1, 3))
    return scene.showing(pixels + random.uniform(1, 2.5) * detail)


def noisy(scene, random):
    noise = random.standard_normal(scene.pixels.shape, np.float32)
    return scene.showing(scene.pixels + random.uniform(2, 6) * noise)


def all_at_once(scene, random):
    for change in (gamma, contrast, sharpened, scaled, turned, noisy):
        scene = change(scene, random)
    return scene


def colourless(scene, random):
    return scene.showing(to_grey(scene.pixels))


def on_white(scene, random):
    return scene.painted(scene.hand < 128, random.uniform(225, 255))


def colourless_on_white(scene, random):
    return colourless(on_white(scene, random), random)


def on_grey(scene, random):
    return scene.painted(scene.hand < 128, random.uniform(100, 170))


def on_wood(scene, random):
    woods = [(160, 115, 70), (193, 154, 107), (133, 94, 66), (222, 184, 135), (150, 95, 50)]
    height, width = scene.hand.shape
    grain = cv2.resize(random.standard_normal((90, 5), np.float32), (width, height))
    wood = np.float32(random.choice(woods)) * (1 + 0.06 * grain[..., None])
    return scene.painted(scene.hand < 128, wood)


def on_any_colour(scene, random):
    return scene.painted(scene.hand < 128, random.uniform(0, 255, 3))


def on_clutter(scene, random):
    clutter = np.full_like(scene.pixels, 120)
    height, width = scene.hand.shape
    for _ in range(80):
        corners = random.uniform(0, (width, height)) + random.normal(0, width / 10, (4, 2))
        cv2.fillPoly(clutter, [corners.astype(np.int32)], random.uniform(0, 255, 3).tolist())
    return scene.painted(scene.hand < 128, clutter)


def unevenly_lit(scene, random):
    """Light that falls off sideways and towards the fingers, as under a ring lamp."""
    centre = complex(random.uniform(-0.4, 0.4), random.uniform(0.4, 0.9))
    away = np.abs(scene.palm_coordinates() - centre) / random.uniform(0.8, 1.3)
    return scene.showing(scene.pixels * scene.spread(1.4 * np.exp(-(away**2)) + 0.1))


def overexposed(scene, random):
    skin = np.quantile(to_grey(scene.pixels)[scene.hand > 127], 0.9)
    return scene.showing(scene.pixels * np.float32(random.uniform(220, 255) / skin))


def in_ambient_light(scene, random):
    """Patches of the room show between the fingers, some nearly as bright as skin."""
    skin = np.median(to_grey(scene.pixels)[scene.hand > 127])
    room = skin * np.clip(0.35 + 0.18 * scene.field(random, 7), 0, 0.8)
    return scene.painted(scene.hand < 128, room)


def with_rig(scene, random):
    """A stop over the middle fingers and a rest over the wrist, of any shade."""
    at = scene.palm_coordinates()
    stop = (np.abs(at.real) < random.uniform(0.12, 0.27)) & (at.imag < random.uniform(-0.15, 0))
    rest = at.imag > random.uniform(1.2, 1.5)
    return scene.painted(stop, random.uniform(0, 255)).painted(rest, random.uniform(0, 255))


def with_pegs(scene, random):
    """Bright pegs that touch the fingers in and beside the gaps."""
    at = scene.palm_coordinates()
    for x in (-0.55, 0, 0.55, random.choice([-1, 1])):
        peg = np.abs(at - complex(x, random.uniform(-0.45, -0.2))) < random.uniform(0.05, 0.1)
        scene = scene.painted(peg, random.uniform(120, 255))
    return scene


def with_sleeve_and_ring(scene, random):
    at = scene.palm_coordinates()
    sleeve = (at.imag > random.uniform(1.5, 2)) & (np.abs(at.real) < 1.2)
    finger = random.choice([-0.25, 0.25])
    ring = (np.abs(at.imag + 0.3) < 0.05) & (np.abs(at.real - finger) < 0.22)
    colours = random.uniform(0, 255, (2, *scene.pixels.shape[2:]))
    return scene.painted(sleeve, colours[0]).painted(ring, colours[1])


def fingers_together(scene, random):
    """The gaps shrink to shaded furrows."""
    at = scene.palm_coordinates()
    reach = int(0.45 * scene.pose.span) | 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (reach, reach))
    closed = cv2.morphologyEx(scene.hand, cv2.MORPH_CLOSE, disc)
    gaps = (closed > 127) & (scene.hand < 128) & (at.imag < 0.1)
    depth = cv2.distanceTransform((scene.hand < 128).view(np.uint8), cv2.DIST_L2, 5)
    furrow = (cv2.Laplacian(cv2.GaussianBlur(depth, (0, 0), 1), cv2.CV_32F) < -0.3) & gaps
    shade = 1 - 0.7 * cv2.GaussianBlur(furrow.astype(np.float32), (0, 0), scene.pose.span / 70)
    inside = scene.spread(cv2.erode(scene.hand, np.ones((7, 7), np.uint8)) / np.float32(255))
    blur = (reach, reach)
    weight = scene.spread(cv2.blur(inside, blur)) + 1e-4
    skin = cv2.blur(scene.pixels * inside, blur) / weight
    wider = cv2.dilate(gaps.view(np.uint8), np.ones((5, 5), np.uint8))
    return scene.painted(wider, skin * scene.spread(shade))


def through_a_window(scene, random):
    """A scanner's grey frame, which cuts the fingers and the hand's sides off somewhere."""
    span = random.uniform(110, 190)
    factor = span / scene.pose.across * np.exp(1j * random.uniform(-0.15, 0.15))
    left, right, top = (
        random.uniform(0.72, 1.1),
        random.uniform(0.72, 1.1),
        random.uniform(0.2, 0.6),
    )
    size = int(span * (left + right)), int(span * (top + random.uniform(1.2, 1.7)))
    offset = span * complex(left, top) - factor * scene.pose.origin
    return colourless(scene.moved(factor, offset, size), random)


def another_scanner(scene, random):
    for change in (colourless, with_rig, unevenly_lit, through_a_window, gamma, sharpened):
        scene = change(scene, random)
    return scene
