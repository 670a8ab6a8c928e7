"""Chromium with a fake camera, and the console as a person uses it."""

import cv2
import numpy as np

from palmary_models.synthetic.hands import synthetic_hand
from tests.service.harness import png

FILMED_PALM = 21


def film(path):
    """Write what the fake camera plays in a loop: an empty scene, and then a hand."""
    scenes = [synthetic_hand(FILMED_PALM, shot) for shot in range(4)]
    scenes = [np.pad(scene, ((0, 0), (140, 140), (0, 0)), "edge") for scene in scenes]
    scenes = [np.full_like(scenes[0], 30)] * 2 + scenes * 2
    height, width = scenes[0].shape[:2]
    frames = (b"FRAME\n" + cv2.cvtColor(s, cv2.COLOR_RGB2YUV_I420).tobytes() for s in scenes)
    path.write_bytes(f"YUV4MPEG2 W{width} H{height} F1:1 Ip C420jpeg\n".encode() + b"".join(frames))
    return path


def launch(playwright, program, video):
    arguments = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={video}"]
    return playwright.chromium.launch(executable_path=program, args=arguments)


def upload(palm, shot=0):
    return file(f"palm-{palm}-{shot}.png", png(palm, shot))


def file(name, data):
    return {"name": name, "mimeType": "image/png", "buffer": data}


class Console:
    def __init__(self, page, url):
        self.page = page
        self.url = url
        self.main = page.get_by_role("main")
        self.dialog = page.get_by_role("dialog")
        self.result = page.get_by_role("region", name="Result")

    def sign_in(self, key, gallery=None):
        self.page.goto(self.url)
        self.page.get_by_label("API key").fill(key)
        self.page.keyboard.press("Enter")
        if gallery:
            self._anew(lambda: self.page.get_by_label("Gallery").select_option(gallery))
        return self

    def open(self, view):
        self._anew(self.page.get_by_role("link", name=view, exact=True).click)

    def press(self, label, within=None):
        (within or self.main).get_by_role("button", name=label, exact=True).click()

    def submit(self, label, **fields):
        """Fill in the open dialog, and press one of its buttons."""
        for name, value in fields.items():
            self.dialog.locator(f"[name={name}]").fill(value)
        self.press(label, self.dialog)

    def choose(self, *files):
        self.page.get_by_label("Drop images").set_input_files(files)

    def enrol(self, subject, *files):
        self.choose(*files)
        self.main.get_by_label("Subject", exact=True).fill(subject)
        self.press("Enrol")

    def _anew(self, action):
        """Do something, and wait until the view has been drawn again."""
        old = self.page.wait_for_selector("nav")
        action()
        old.wait_for_element_state("hidden")
