"""More marks, which the guard is not trained on. Keep it so: they show whether it generalises."""

import cv2
import numpy as np

from benchmarks.marks import SIZE, X, Y, canvas, paint, point, smooth


def _shade(cover, depth):
    return lambda image: image * (1 - depth * cover)


def crack(random):
    """Jagged rays from where something hit the glass."""
    cover, centre = canvas(), point(random)
    for angle in random.uniform(0, 2 * np.pi, random.integers(4, 16)):
        angles = angle + random.normal(0, 0.3, 20)
        ray = centre + np.cumsum(7 * np.column_stack([np.cos(angles), np.sin(angles)]), axis=0)
        cv2.polylines(cover, [np.int32([centre, *ray])], False, 255, 1, cv2.LINE_AA)
    return _shade(smooth(cover / 255, 0.6), random.choice([-1, 1]) * random.uniform(0.1, 0.7))


def wiped(random):
    """The arcs that a cloth leaves."""
    x, y = random.uniform(-120, 250, 2)
    profile = smooth(random.normal(size=(600, 1)), random.uniform(0.8, 3)).ravel()
    arcs = np.interp(np.hypot(X - x, Y - y), np.arange(600), profile / profile.std())
    fading = smooth(random.normal(size=(SIZE, SIZE)), 10)
    return _shade(arcs * (1 + 0.6 * fading / fading.std()), random.uniform(0.01, 0.06))


def rings(random):
    """Interference between two panes."""
    x, y = point(random)
    phase = ((X - x) ** 2 + (Y - y) ** 2) / random.uniform(80, 500)
    return _shade(np.cos(phase), random.uniform(0.02, 0.12))


def bubbles(random):
    """Air under a protective film, lit from one side."""
    cover = canvas()
    for _ in range(random.integers(5, 50)):
        axes = tuple(random.integers(2, 11, 2).tolist())
        cv2.ellipse(cover, (point(random), axes, random.uniform(0, 180)), 255, -1, cv2.LINE_AA)
    slope = np.gradient(smooth(cover / 255, random.uniform(0.8, 2)), axis=random.integers(2))
    return _shade(slope / slope.max(), random.uniform(0.08, 0.4))


def barcode(random):
    """A label that shows through the image."""
    cells = random.integers(8, 30)
    code = cv2.resize(np.uint8(random.random((cells, cells)) < 0.5), (SIZE, SIZE), None, 0, 0, 0)
    return _shade(smooth(code, 0.7), random.uniform(0.03, 0.25))


def reticle(random):
    """An aiming cross with ticks and circles."""
    cover, step = canvas(), int(random.integers(6, 14))
    cv2.drawMarker(cover, (64, 64), 255, cv2.MARKER_CROSS, SIZE)
    for at in range(64 % step, SIZE, step):
        cover[at, 60:69] = cover[60:69, at] = 255
    for radius in random.integers(12, 70, 3).tolist():
        cv2.circle(cover, (64, 64), radius, 255, 1, cv2.LINE_AA)
    return paint(cover / 255 * random.uniform(0.15, 1), random.choice([0, 255]))


def lint(random):
    """Short, curly fibres."""
    cover = canvas()
    for _ in range(random.integers(10, 70)):
        angles = random.uniform(0, 7) + np.cumsum(random.normal(0, 0.5, random.integers(4, 14)))
        steps = 2.5 * np.column_stack([np.cos(angles), np.sin(angles)])
        cv2.polylines(
            cover, [np.int32(point(random) + steps.cumsum(0))], False, 255, 1, cv2.LINE_AA
        )
    return _shade(smooth(cover / 255, random.uniform(0.5, 1.2)), random.uniform(0.08, 0.5))


def reflection(random):
    """The lamps and edges of a room, mirrored in the glass."""
    light = np.zeros((SIZE, SIZE))
    for _ in range(random.integers(4, 25)):
        corners = np.int32(point(random) + random.normal(0, 18, (4, 2)))
        light += cv2.fillConvexPoly(canvas(), cv2.convexHull(corners), 1) * random.random()
    light = smooth(light, random.uniform(0.5, 2.5)) * random.uniform(6, 35)
    return lambda image: image + light


MARKS = [crack, wiped, rings, bubbles, barcode, reticle, lint, reflection]
