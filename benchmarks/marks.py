"""Marks that a camera leaves on every image it takes, and loose crops.

Each mark is drawn once from a random generator, at a random strength, and is then applied to any
number of (128, 128) float images.
"""

import cv2
import numpy as np

SIZE = 128
Y, X = np.mgrid[:SIZE, :SIZE].astype(np.float32)


def smooth(image, sigma):
    return cv2.GaussianBlur(image.astype(np.float32), (0, 0), sigma)


def paint(cover, level):
    return lambda image: image + cover * (level - image)


def compress(quality):
    options = [cv2.IMWRITE_JPEG_QUALITY, quality]
    return lambda image: cv2.imdecode(cv2.imencode(".jpg", to_grey(image), options)[1], 0)


def canvas():
    return np.zeros((SIZE, SIZE), np.uint8)


def point(random):
    return tuple(int(v) for v in random.integers(0, SIZE, 2))


def _across(random):
    angle = random.choice([0, np.pi / 2, random.uniform(0, np.pi)])
    return (Y - 64) * np.cos(angle) + (X - 64) * np.sin(angle)


def border(random):
    inside = np.minimum(np.minimum(X, 127 - X), np.minimum(Y, 127 - Y))
    return paint(inside < random.integers(3, 16), random.choice([0, 255, 20, 128]))


def soft_border(random):
    cover = smooth(np.hypot(X - 64, Y - 64) > random.uniform(56, 72), random.uniform(0.5, 3))
    return paint(cover, 15 + random.normal(0, 3, (SIZE, SIZE)))


def outline(random):
    """The edge of a scanner's window, with its screws, inside the crop."""
    cover, inset = canvas(), int(random.integers(4, 24))
    width = int(random.integers(1, 5))
    cv2.rectangle(cover, (inset, inset), (127 - inset, 127 - inset), 255, width)
    cv2.circle(cover, (64, 64), int(random.integers(40, 70)), 255, width, cv2.LINE_AA)
    for _ in range(4):
        cv2.circle(cover, point(random), 4, 255, -1, cv2.LINE_AA)
    return paint(cover / 255 * random.uniform(0.3, 1), random.choice([0, 30, 230]))


def glare(random):
    light = sum(
        np.exp(-((X - x) ** 2 + (Y - y) ** 2) / (2 * random.uniform(3, 16) ** 2))
        for x, y in (point(random) for _ in range(random.integers(1, 9)))
    )
    gain = random.uniform(80, 400)
    return lambda image: image + gain * light


def shadow(random):
    shapes = smooth(random.normal(size=(SIZE, SIZE)), random.uniform(5, 16)) > 0
    shade = 1 - random.uniform(0.2, 0.6) * smooth(shapes, random.uniform(0.7, 4))
    return lambda image: image * shade


def dirt(random):
    cover = canvas()
    for _ in range(random.integers(15, 150)):
        cv2.circle(cover, point(random), int(random.integers(1, 4)), 255, -1, cv2.LINE_AA)
    return paint(smooth(cover / 255, random.uniform(0.4, 1.2)) * random.uniform(0.15, 0.9), 10)


def smudge(random):
    """A greasy film over the whole glass."""
    film = smooth(random.normal(size=(SIZE, SIZE)), random.uniform(1, 3))
    film = 1 + random.uniform(0.01, 0.08) * film / film.std()
    return lambda image: image * film


def scratches(random):
    cover = canvas()
    for _ in range(random.integers(3, 25)):
        cv2.line(cover, point(random), point(random), 255, int(random.integers(1, 3)), cv2.LINE_AA)
    return paint(cover / 255 * random.uniform(0.1, 0.9), random.choice([0, 255]))


def text(random):
    cover = canvas()
    for row in random.permutation(7)[: random.integers(1, 5)]:
        words = "".join(random.choice(list("CAM 0123456789:-"), 16))
        cv2.putText(cover, words, (2, 14 + 18 * int(row)), cv2.FONT_HERSHEY_SIMPLEX, 0.45, 255)
    return paint(cover / 255 * random.uniform(0.3, 1), random.choice([0, 255]))


def flicker(random):
    wave = np.sin(2 * np.pi * _across(random) / random.uniform(5, 30))
    wave = 1 + random.uniform(0.03, 0.25) * (np.sign(wave) if random.random() < 0.4 else wave)
    return lambda image: image * wave


def mesh(random):
    period, depth = random.uniform(7, 24), random.uniform(0.05, 0.4)
    wires = (X % period < 1.5) | (Y % period < 1.5)
    return lambda image: image * (1 - depth * wires)


def blur(random):
    sigma = random.uniform(1, 5)
    return lambda image: smooth(image, sigma)


def motion(random):
    length = int(random.integers(5, 22))
    size = (length, 1) if random.random() < 0.5 else (1, length)
    return lambda image: cv2.blur(image, size)


def jpeg(random):
    return compress(int(random.integers(3, 30)))


def noise(random):
    """Noise that differs from image to image."""
    sigma = random.uniform(3, 25)
    return lambda image: image + random.normal(0, sigma, image.shape)


def fixed_noise(random):
    """The sensor's own pattern."""
    pattern = random.normal(0, random.uniform(2, 20), (SIZE, SIZE))
    return lambda image: image + pattern


def column_noise(random):
    sigma = random.uniform(1, 10)
    pattern = random.normal(0, sigma, (1, SIZE)) + random.normal(0, sigma / 2, (SIZE, 1))
    return lambda image: image + pattern


def hot_pixels(random):
    return paint(random.random((SIZE, SIZE)) < random.uniform(0.002, 0.03), 255)


def hairs(random):
    """Curved fibres on the glass, which look like creases."""
    cover, along = canvas(), np.linspace(0, 1, 40)[:, None]
    for _ in range(random.integers(2, 14)):
        a, b, c = (np.array(point(random)) for _ in range(3))
        curve = (1 - along) ** 2 * a + 2 * along * (1 - along) * b + along**2 * c
        cv2.polylines(cover, [curve.astype(np.int32)], False, 255, 1, cv2.LINE_AA)
    shade = 1 - random.uniform(0.1, 0.7) * smooth(cover / 255, random.uniform(0.5, 1.5))
    return lambda image: image * shade


def drops(random):
    """Dried drops of water: rings with a bright middle."""
    rings = np.zeros((SIZE, SIZE))
    for x, y in (point(random) for _ in range(random.integers(4, 30))):
        outward = np.hypot(X - x, Y - y) - random.uniform(3, 12)
        rings += 0.3 * (outward < 0) - np.exp(-(outward**2) / 3)
    gain = 1 + random.uniform(0.04, 0.3) * rings
    return lambda image: image * gain


def fingerprints(random):
    film = np.zeros((SIZE, SIZE))
    for x, y in (point(random) for _ in range(random.integers(1, 6))):
        distance = np.hypot(X - x, (Y - y) * random.uniform(0.6, 1))
        ridges = np.sin(2 * np.pi * distance / random.uniform(4, 12))
        film += ridges * np.exp(-((distance / random.uniform(18, 40)) ** 4))
    gain = 1 + random.uniform(0.02, 0.15) * film
    return lambda image: image * gain


def watermark(random):
    cover = canvas()
    for row in (55, 115):
        letters = "".join(random.choice(list("ABDEGKMRSX"), 3))
        weight = int(random.integers(3, 9))
        cv2.putText(cover, letters, (2, row), cv2.FONT_HERSHEY_DUPLEX, 2, 255, weight)
    return paint(cover / 255 * random.uniform(0.05, 0.4), random.choice([0, 255]))


def dust(random):
    """Specks on the lens, far out of focus."""
    specks = smooth(random.random((SIZE, SIZE)) < random.uniform(0.001, 0.01), random.uniform(2, 5))
    shade = 1 - random.uniform(0.1, 0.5) * specks / specks.max()
    return lambda image: image * shade


def several(random):
    marks = [MARKS[i](random) for i in random.permutation(len(MARKS) - 1)[:3]]
    return lambda image: marks[0](marks[1](marks[2](image)).astype(np.float32))


MARKS = [
    *(border, soft_border, outline, glare, shadow, dirt, smudge, scratches, text, flicker, mesh),
    *(blur, motion, jpeg, noise, fixed_noise, column_noise, hot_pixels),
    *(hairs, drops, fingerprints, watermark, dust, several),
]


def blanked(random):
    """A fifth of the ROI, black or white: a strip along one side or a square anywhere."""
    cover = np.zeros((SIZE, SIZE), bool)
    if random.random() < 0.5:
        cover[:26] = True
    else:
        top, left = random.integers(0, SIZE - 57, 2)
        cover[top : top + 57, left : left + 57] = True
    return paint(np.rot90(cover, random.integers(4)), random.choice([0, 255]))


def processed(random):
    """What another camera's software might do to a clean image."""
    amount = random.random()
    changes = [
        lambda image: cv2.createCLAHE(1.5 + 2 * amount, (4, 4)).apply(to_grey(image)),
        lambda image: cv2.equalizeHist(to_grey(image)),
        lambda image: 128 + 2 * (image - smooth(image, 6 + 14 * amount)),
        lambda image: image + (1 + amount) * (image - smooth(image, 2)),
        lambda image: smooth(image, 0.6 + amount),
        lambda image: image + random.normal(0, 1 + 4 * amount, image.shape),
        compress(int(35 + 40 * amount)),
    ]
    return changes[random.integers(len(changes))]


def drifting(mark, random, image):
    """Cropping moves a mark on the glass about the ROI, a little or more."""
    limits = (4, 2, 0.02) if random.random() < 0.5 else (10, 6, 0.05)
    return moved(to_grey(mark(image)), random, *limits)


def moved(image, random, pixels=28.0, degrees=20.0, scale=0.15, fill=cv2.BORDER_REFLECT):
    """Return the image as a careless crop would give it."""
    turn, zoom = random.uniform(-degrees, degrees), 1 + random.uniform(-scale, scale)
    warp = cv2.getRotationMatrix2D((63.5, 63.5), turn, zoom)
    warp[:, 2] += random.uniform(-pixels, pixels, 2)
    return cv2.warpAffine(image, warp, (SIZE, SIZE), borderMode=fill)


def to_grey(image):
    return np.clip(np.rint(image), 0, 255).astype(np.uint8)
