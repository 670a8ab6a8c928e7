"""Trains the network that looks over a pair's planes. Only this needs PyTorch."""

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits as surprise

from benchmarks.guard.examples import PLANE_UNIT
from palmary_models.features.lines import ORIENTATIONS
from palmary_models.matching.networks import CONVOLUTIONS, Convolution, Perceptron, Scrutiny

STEPS, BATCH, UNITS = 20_000, 128, 64
# Each place is also made to judge the pair alone, so that the evidence has to lie all over.
LOCAL_WEIGHT = 0.4


class Network(nn.Module):
    def __init__(self, planes, traits):
        super().__init__()
        self.layers = nn.Sequential()
        for filters, side, stride in CONVOLUTIONS:
            convolution = nn.Conv2d(planes, filters, side, stride, (side - 1) // 2, bias=False)
            self.layers.append(nn.Sequential(convolution, nn.BatchNorm2d(filters), nn.ReLU(True)))
            planes = filters
        self.local = nn.Conv2d(planes, 1, 1)
        self.head = nn.Sequential(nn.Linear(planes + traits, UNITS), nn.ReLU(), nn.Linear(UNITS, 1))

    def forward(self, maps, traits):
        """Return the verdicts (n, 1) on the pairs, and those (n, 64) of each place."""
        with torch.autocast("cpu", torch.bfloat16):
            maps = self.layers(maps.permute(0, 3, 1, 2))
            local = self.local(maps).flatten(1).float()
        return self.head(torch.cat([maps.float().mean((2, 3)), traits], 1)), local


def train(examples):
    traits, planes, alike, costs = examples
    mean, unit = traits.mean(axis=0), traits.std(axis=0)
    traits, truth = torch.tensor((traits - mean) / unit), torch.tensor(alike)[:, None].float()
    # Half of each batch is of one palm, and costly pairs come more often.
    chances = costs**0.7
    chances /= 2 * np.where(alike, chances[alike].sum(), chances[~alike].sum())
    batches = np.random.default_rng(0).choice(len(alike), (STEPS, BATCH), p=chances)

    torch.manual_seed(0)
    network = Network(planes.shape[-1], len(mean)).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.003, STEPS, pct_start=0.15)
    for step, batch in enumerate(batches):
        whole, local = network(_mirrored(torch.from_numpy(planes[batch]), step), traits[batch])
        loss = surprise(whole, truth[batch])
        loss += LOCAL_WEIGHT * surprise(local, truth[batch].expand_as(local))
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return _exported(network.eval().requires_grad_(False), mean, unit)


def _mirrored(levels, way):
    """Return planes (n, 32, 32, 22) in one of a square's eight positions. The lines turn too."""
    turns = np.arange(ORIENTATIONS)
    for axis in (1, 2):
        if way & axis:
            levels, turns = levels.flip(axis), -turns
    if way & 4:
        levels, turns = levels.transpose(1, 2), turns[ORIENTATIONS // 2 - np.arange(ORIENTATIONS)]
    turns, count = turns % ORIENTATIONS, levels.shape[-1]
    order = [*turns, *(turns + ORIENTATIONS), *range(2 * ORIENTATIONS, count)]
    return levels.bfloat16() @ (torch.eye(count)[:, order] / PLANE_UNIT).bfloat16()


def _exported(network, mean, unit):
    """Return the network in numpy, with every normalisation folded into the weights."""
    layers = []
    for convolution, normalisation, _ in network.layers:
        fused = nn.utils.fuse_conv_bn_eval(convolution, normalisation)
        filters = fused.weight.permute(2, 3, 1, 0).contiguous()
        layers.append(Convolution(filters.numpy(), fused.bias.numpy(), fused.stride[0]))
    inward, biases, outward, offset = (each.numpy() for each in network.head.parameters())
    inward[:, -len(unit) :] /= unit
    biases -= inward[:, -len(unit) :] @ mean
    return Scrutiny(tuple(layers), Perceptron(inward.T, biases, outward[0], offset[0]))
