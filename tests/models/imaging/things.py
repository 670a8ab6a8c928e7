"""Images that are no palm, and ways to spoil one that is. All are (128, 128) and seeded."""

import cv2
import numpy as np

SIZE = 128
Y, X = np.indices((SIZE, SIZE))


def grey(values):
    return np.clip(np.rint(values), 0, 255).astype(np.uint8)


def photographed(pattern, random):
    """Give a pattern some exposure and, half the time, a lens and a sensor."""
    pattern = (pattern - pattern.mean()) / (np.ptp(pattern) + 1e-9)
    image = random.uniform(100, 160) + random.uniform(60, 255) * pattern
    if random.random() < 0.5:
        image = cv2.GaussianBlur(image, (0, 0), 0.7) + random.normal(0, 2, image.shape)
    return grey(image)


def along(random):
    angle = random.choice([0, np.pi / 2, random.uniform(0, np.pi), random.uniform(0, np.pi)])
    return X * np.cos(angle) + Y * np.sin(angle), Y * np.cos(angle) - X * np.sin(angle)


def white_noise(random):
    return photographed(random.random((SIZE, SIZE)), random)


def smoothed_noise(random):
    noise = random.normal(size=(SIZE, SIZE))
    return photographed(cv2.GaussianBlur(noise, (0, 0), 2 ** random.uniform(-0.5, 3)), random)


def clouds(random):
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(SIZE), np.fft.fftfreq(SIZE))) + 1 / SIZE
    spectrum = np.fft.fft2(random.normal(size=(SIZE, SIZE))) / frequency ** random.uniform(1, 2)
    return photographed(np.fft.ifft2(spectrum).real, random)


def stripes(random):
    wave = np.sin(along(random)[0] * 2 * np.pi / random.uniform(4, 40))
    return photographed(np.sign(wave) if random.random() < 0.5 else wave, random)


def checkerboard(random):
    across, down = along(random)
    side = random.integers(2, 33)
    return photographed((across // side + down // side) % 2, random)


def rings(random):
    radius = np.hypot(X - random.uniform(30, 98), Y - random.uniform(30, 98))
    return photographed(np.sin(radius * 2 * np.pi / random.uniform(6, 30)), random)


def gradient(random):
    ramp = along(random)[0] if random.random() < 0.5 else -np.hypot(X - 64, Y - 64)
    return photographed(ramp, random)


def text(random):
    page = np.zeros((SIZE, SIZE), np.uint8)
    scale = random.uniform(0.3, 1.1)
    for row in range(int(25 * scale), SIZE, int(random.uniform(26, 45) * scale)):
        words = "".join(random.choice(list("abcdefghiklmnoprstuwyAEHT0123     "), 40))
        cv2.putText(page, words, (2, row), 0, scale, 255, int(random.integers(1, 3)))
    return photographed(page * random.choice([-1.0, -1.0, 1.0]), random)


def drawing(random):
    page = np.full((SIZE, SIZE), 255, np.uint8)
    for _ in range(random.integers(3, 30)):
        start, end = random.integers(0, SIZE, (2, 2)).tolist()
        ink, width = int(random.integers(0, 160)), int(random.choice([-1, 1, 1, 2, 3]))
        match random.integers(3):
            case 0:
                cv2.line(page, start, end, ink, abs(width), cv2.LINE_AA)
            case 1:
                cv2.circle(page, start, end[0] // 3, ink, width, cv2.LINE_AA)
            case _:
                cv2.rectangle(page, start, end, ink, width)
    return photographed(page * 1.0, random)


def mosaic(random):
    side = random.integers(3, 17)
    return photographed(random.random((SIZE, SIZE))[Y // side, X // side], random)


NO_PALMS = [
    white_noise, smoothed_noise, stripes, checkerboard, rings, gradient, text, drawing, mosaic
]  # fmt: skip


def blanked(roi, random):
    """A fifth in black or white: a side, a frame, a corner, a square or a disc."""
    across = random.choice([X, Y, SIZE - 1 - X, SIZE - 1 - Y])
    x, y = random.uniform(32, 96, 2)
    nearness = random.choice(
        [
            across,
            -np.maximum(abs(X - 63.5), abs(Y - 63.5)),
            X + Y,
            np.maximum(abs(X - x), abs(Y - y)),
            np.hypot(X - x, Y - y),
        ]
    )
    return grey(np.where(nearness <= np.quantile(nearness, 0.2), random.choice([0, 255]), roi))


def moved(roi, random):
    """Another program's loose crop."""
    matrix = cv2.getRotationMatrix2D((64, 64), random.uniform(-20, 20), random.uniform(0.85, 1.15))
    matrix[:, 2] += random.uniform(-28, 28, 2)
    border = random.choice([cv2.BORDER_CONSTANT, cv2.BORDER_REPLICATE, cv2.BORDER_REFLECT])
    return cv2.warpAffine(roi, matrix, (SIZE, SIZE), borderMode=border)


def stretched(roi, random):
    """Contrast raised until the creases are black."""
    low, high = np.quantile(roi, [0.005, 0.995])
    return grey((roi - low) / (high - low) * 255)


def dirty(roi, random):
    roi = roi.copy()
    for centre in random.integers(0, SIZE, (80, 2)).tolist():
        cv2.circle(roi, centre, int(random.integers(1, 4)), 25, -1, cv2.LINE_AA)
    return roi


def blurred(roi, sigma):
    return cv2.GaussianBlur(roi, (0, 0), sigma)


def with_noise(roi, sigma, random):
    return grey(roi + random.normal(0, sigma, roi.shape))


def compressed(roi, quality):
    return cv2.imdecode(cv2.imencode(".jpg", roi, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], 0)
