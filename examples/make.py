"""Draw the example images again: `python examples/make.py`."""

from pathlib import Path

import cv2
import numpy as np

from palmary_models.imaging.hand.pose import Pose
from palmary_models.imaging.roi import ROI_SIZE, resize
from palmary_models.synthetic.hands import hand_pose, synthetic_hand, synthetic_hand_jpeg
from palmary_models.synthetic.palms import synthetic_png, synthetic_roi

FOLDER = Path(__file__).parent
INK = (20, 90, 200)


def write(image: np.ndarray, text: str, x: int, y: int) -> None:
    cv2.putText(image, text, (x, y), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (40, 40, 40), 1, cv2.LINE_AA)


def mark(image: np.ndarray, pose: Pose) -> None:
    last = ROI_SIZE - 1
    corners = np.array([[0, 0, 1], [last, 0, 1], [last, last, 1], [0, last, 1]])
    square = np.rint(corners @ pose.window(ROI_SIZE, 1).T).astype(np.int32)
    cv2.polylines(image, [square], True, INK, 2, cv2.LINE_AA)
    for valley in (pose.left, pose.right):
        cv2.circle(image, (round(valley.real), round(valley.imag)), 6, INK, -1, cv2.LINE_AA)


def capture_guide() -> np.ndarray:
    """Return a hand with its valleys and ROI marked, beside that ROI."""
    hand = synthetic_hand(1, background=(250, 250, 250))
    mark(hand, hand_pose(1))
    panel = np.full((len(hand), 340, 3), 250, np.uint8)
    panel[190:446, 42:298] = resize(synthetic_roi(1), 256, 256)[..., None]
    cv2.rectangle(panel, (41, 189), (298, 446), INK, 2)
    write(panel, "fingers", 136, 172)
    write(panel, "wrist", 146, 476)
    return np.hstack([hand, panel])


for palm, shots in {1: "abc", 2: "a"}.items():
    for shot, letter in enumerate(shots):
        (FOLDER / f"palm-{palm}-{letter}.png").write_bytes(synthetic_png(palm, shot))
(FOLDER / "hand-1.jpg").write_bytes(synthetic_hand_jpeg(1))
cv2.imwrite(
    str(FOLDER / "capture-guide.jpg"), capture_guide()[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 85]
)
