"""Trains the network that reads a pair's traits."""

from functools import partial

import numpy as np
from sklearn.neural_network import MLPClassifier

from palmary_models.matching.networks import Perceptron

NETWORKS, UNITS = 4, 32


def train(examples):
    traits, _, alike, costs = examples
    mean, unit = traits.mean(axis=0), traits.std(axis=0)
    # Networks from different seeds agree on synthetic palms, and err in different ways beyond them.
    recipe = partial(MLPClassifier, [UNITS], alpha=0.4, batch_size=512, learning_rate_init=0.003)
    fitted = [
        recipe(tol=0.001, random_state=seed).fit((traits - mean) / unit, alike, costs)
        for seed in range(NETWORKS)
    ]
    inward = np.hstack([each.coefs_[0] for each in fitted]) / unit[:, None]
    biases = np.hstack([each.intercepts_[0] for each in fitted]) - mean @ inward
    outward = np.vstack([each.coefs_[1] for each in fitted]).ravel() / NETWORKS
    # The penalty leaves many units with nothing to say.
    said = np.maximum(traits @ inward + biases, 0) * outward
    live = said.std(axis=0) > 0.002
    offset = np.mean([each.intercepts_[1] for each in fitted]) + said[:, ~live].mean(axis=0).sum()
    return Perceptron(inward[:, live], biases[live], outward[live], np.float32(offset))
