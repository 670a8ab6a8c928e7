"""What reading an image costs: `python benchmarks/images.py ROI_FOLDER HAND_PHOTO`.

Times are of one thread's CPU, without HTTP. The photo is enlarged to 12 megapixels.
"""

import io
import sys
import time
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from threadpoolctl import threadpool_limits

from palmary_models.imaging.decoding import decode
from palmary_models.imaging.errors import ImageError
from palmary_models.imaging.quality import Purpose
from palmary_models.imaging.reading import read_capture
from palmary_models.matching.gallery import Gallery, Palm
from palmary_models.matching.probe import Probe
from palmary_models.matching.search import identify
from palmary_models.synthetic.palms import synthetic_png
from palmary_models.terms import Band, Input

ROUNDS = 7
ROIS = 2500
PALMS = 300


def milliseconds(jobs, files):
    """Return each job's mean over the files, in the best of some rounds taken by turns."""
    best = dict.fromkeys(jobs, np.inf)
    for _ in range(ROUNDS):
        for name, job in jobs.items():
            start = time.process_time()
            for data in files:
                job(data)
            best[name] = min(best[name], (time.process_time() - start) / len(files) * 1000)
    return "  ".join(f"{name} {value:.3f} ms" for name, value in best.items())


def read(data, input=Input.AUTO):
    try:
        return read_capture({Band.WHITE: data}, input, Purpose.IDENTIFY)
    except ImageError:
        return []


def enlarged(photo):
    stream = io.BytesIO()
    Image.open(photo).resize((4000, 3000)).save(stream, "JPEG", quality=90)
    return stream.getvalue()


def main(folder, photo):
    cv2.setNumThreads(1)
    threadpool_limits(1)
    paths = sorted(p for p in folder.rglob("*") if p.suffix in {".bmp", ".jpg", ".png"})
    rois = [path.read_bytes() for path in paths[:: len(paths) // ROIS + 1]]
    jobs = {"decode": decode, "input=roi": lambda data: read(data, Input.ROI), "input=auto": read}
    print("A ready ROI:", milliseconds(jobs, rois))

    files = [photo.read_bytes(), *map(synthetic_png, range(1, PALMS))]
    gallery = Gallery()
    gallery.put([Palm(k, k, {Band.WHITE: Probe(read(f)).templates()}) for k, f in enumerate(files)])
    jobs = {
        "full decode": lambda data: Image.open(io.BytesIO(data)).load(),
        "identify": lambda data: identify(gallery, Probe(read(data))),
    }
    print("A 12-megapixel JPEG:", milliseconds(jobs, [enlarged(photo)] * 3))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
