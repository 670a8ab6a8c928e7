"""A band's model: two ensembles, each collapsed into one projection whose signs are a sketch."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from scipy.linalg import eigh

from palmary_models.arrays import Matrix, Words
from palmary_models.features import line_energy, texture
from palmary_models.features.template import Template, unpack
from palmary_models.matching.ensemble import Recipe, fit_ensemble
from palmary_models.matching.projection import SKETCH_BITS, Projection
from palmary_models.matching.scatter import Scatter

# Fewer palms than this are all verified anyway, and more than that no longer improve a model.
FEWEST_PALMS = 32
TRAINING_PALMS = 4096


@dataclass(frozen=True, repr=False)
class Model:
    texture: Projection
    lines: Projection
    palms: int = 0
    samples: int = 0

    @staticmethod
    @cache
    def untrained() -> "Model":
        """Return random projections, which keep the angles between raw descriptors."""
        return Model(_random(texture.SIZE), _random(line_energy.SIZE))

    def sketch(self, palms: Sequence[Sequence[Template]]) -> Words:
        """Return (n, 8): both sketches of each palm's mean."""
        textures = np.empty((len(palms), texture.SIZE), np.float32)
        lines = np.empty((len(palms), line_energy.SIZE), np.float32)
        for row, templates in enumerate(palms):
            records = unpack(templates)
            records["texture"].mean(axis=0, dtype=np.float32, out=textures[row])
            records["lines"].mean(axis=0, dtype=np.float32, out=lines[row])
        return np.hstack([self.texture.sketch(textures), self.lines.sketch(lines)])

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, *self.texture, *self.lines, [self.palms, self.samples], allow_pickle=False)
        return file.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        with np.load(io.BytesIO(data), allow_pickle=False) as file:
            a, b, c, d, counts = file.values()
        return cls(Projection(a, b), Projection(c, d), *counts.tolist())


def train(palms: Iterable[Sequence[Template]]) -> Model:
    """Train on one band's palms, each given as its templates, in one pass."""
    textures, lines = Scatter(texture.SIZE), Scatter(line_energy.SIZE)
    for templates in palms:
        records = unpack(templates)
        textures.add(records["texture"])
        lines.add(records["lines"])
    if lines.palms < FEWEST_PALMS:
        untrained = Model.untrained()
        return Model(untrained.texture, untrained.lines, lines.palms, lines.samples)
    return Model(_trained(textures), _trained(lines), lines.palms, lines.samples)


def _trained(scatter: Scatter) -> Projection:
    # The fewer repeat samples there are, the less their scatter is believed.
    shrinkage = 0.1 + 100 / (scatter.samples - scatter.palms + 1)
    axes = _discriminant_axes(fit_ensemble(scatter, Recipe(shrinkage=shrinkage)), scatter.between)
    # The first axes hold most of the variance; a random turn shares it out among the bits.
    turn = np.linalg.qr(np.random.default_rng(0).normal(size=(SKETCH_BITS, SKETCH_BITS))).Q
    return Projection.of(axes @ turn, scatter.mean)


def _discriminant_axes(form: Matrix, between: Matrix) -> Matrix:
    """Return (d, 256): in the ensemble's metric, the axes along which palms differ most."""
    # Features that no member drew make the form singular.
    metric = np.linalg.cholesky(form / form.diagonal().mean() + 1e-6 * np.eye(len(form)))
    # Palms that are yet to be enrolled differ in ways that those so far do not.
    between = between + 0.05 * between.diagonal().mean() * np.eye(len(between))
    metric, between = metric.astype(np.float32), between.astype(np.float32)
    variances, axes = eigh(metric.T @ between @ metric, driver="evd")
    # Turned down a little, the widest axes no longer decide every bit between them.
    weights = variances[-SKETCH_BITS:].clip(min=1e-6 * variances[-1] + 1e-30) ** -0.2
    strongest: Matrix = metric @ (axes[:, -SKETCH_BITS:] * weights)
    return strongest


def _random(dimensions: int) -> Projection:
    matrix = np.random.RandomState(0).normal(size=(dimensions, SKETCH_BITS))
    return Projection.of(matrix, np.zeros(dimensions))
