"""The obvious build: the paper's method in numpy, OpenCV and scikit-learn, behind FastAPI.

It keeps everything in memory, checks no key, and always names somebody.

    python -m benchmarks.baseline PORT
"""

import sys
from typing import Annotated

import cv2
import numpy as np
import uvicorn
from fastapi import FastAPI, File, Form, UploadFile
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

NEIGHBOURS = [(0, 6), (-4, 4), (-6, 0), (-4, -4), (0, -6), (4, -4), (6, 0), (4, 4)]
CELL = np.add.outer(np.arange(128) // 16 * 8, np.arange(128) // 16)


def pclbp(image):
    image = image.astype(np.int16)
    centre = image[6:-6, 6:-6]
    differences = [image[6 + y : 122 + y, 6 + x : 122 + x] - centre for y, x in NEIGHBOURS]
    histogram = np.zeros(256)
    for threshold in (1, -3, 3, -1):
        code = np.zeros(centre.shape, np.uint8)
        for bit, difference in enumerate(differences):
            code += (difference >= threshold) * np.uint8(1 << bit)
        histogram += np.bincount(code.ravel(), minlength=256)
    return histogram / histogram.sum()


def phog(image):
    smooth = cv2.GaussianBlur(image, (0, 0), 1.41)
    high = np.percentile(cv2.magnitude(*gradients(smooth)), 70)
    edges = cv2.Canny(smooth, 0.4 * high, high, L2gradient=True) > 0
    magnitude, angle = cv2.cartToPolar(*gradients(image), angleInDegrees=True)
    bins = CELL[edges] * 8 + (angle[edges] / 45).astype(int) % 8
    cells = np.bincount(bins, magnitude[edges], 512)
    levels = [cells.reshape(n, 8 // n, n, 8 // n, 8).sum(axis=(1, 3)).ravel() for n in (1, 2, 4, 8)]
    return np.concatenate(levels) / (4 * cells.sum())


def gradients(image):
    return cv2.Sobel(image, cv2.CV_32F, 1, 0), cv2.Sobel(image, cv2.CV_32F, 0, 1)


def features(upload):
    image = cv2.imdecode(np.frombuffer(upload.file.read(), np.uint8), cv2.IMREAD_GRAYSCALE)
    image = cv2.resize(image, (128, 128), interpolation=cv2.INTER_AREA)
    return np.concatenate([pclbp(image), phog(image)])


def create_app():
    app = FastAPI()
    samples, subjects, members = [], [], []

    @app.get("/readyz")
    def ready():
        return {}

    @app.post("/v1/enrol", status_code=201)
    def enrol(subject: Annotated[str, Form()], red: Annotated[list[UploadFile], File()]):
        samples.extend(features(upload) for upload in red)
        subjects.extend([subject] * len(red))

    @app.post("/v1/admin/retrain")
    def retrain():
        x, random = np.array(samples), np.random.default_rng(0)
        members.clear()
        for _ in range(10):
            chosen = random.choice(x.shape[1], 250, replace=False)
            member = make_pipeline(PCA(0.99), LinearDiscriminantAnalysis())
            members.append((chosen, member.fit(x[:, chosen], subjects)))
        # For one probe at a time, the libraries' own threads cost more than they save.
        threadpool_limits(1)
        cv2.setNumThreads(1)

    @app.post("/v1/identify")
    def identify(red: UploadFile):
        x = features(red)[None]
        scores = sum(member.decision_function(x[:, chosen])[0] for chosen, member in members)
        subject = str(members[0][1].classes_[scores.argmax()])
        return {"decision": "match", "match": {"subject": subject, "score": scores.max()}}

    return app


if __name__ == "__main__":
    uvicorn.run(create_app(), port=int(sys.argv[1]), log_level="warning")
