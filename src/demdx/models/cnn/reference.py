"""The brains that DeepLIFT compares a scan with.

Within a study it is the mean of the study's scans. That is an image of its people, so a saved model
has the public template instead, given the contrast of the training scans.
"""

import numpy as np
import torch
from torch import Tensor

from demdx.models.cnn.scans import Grid
from demdx.models.cnn.workplace import Examples
from demdx.models.interface import People
from demdx.mri.resampling import resample
from demdx.mri.template import load_template

SHARES = np.linspace(0, 1, 33)


def mean_brain(grid: Grid, people: People) -> Tensor:
    scans, total = [scan for own in people.scans for scan in own], torch.zeros(1, *grid.shape)
    for scan in scans:
        total += grid.read(scan)
    return total / len(scans)


def typical_levels(examples: Examples) -> list[float]:
    """Return the quantiles of intensity within the brain, as means over the scans."""
    each = [_levels(examples.scans([place])) for place in range(len(examples))]
    return [round(float(level), 3) for level in np.mean(each, axis=0)]


def template_brain(grid: Grid, levels: list[float]) -> Tensor:
    stored = resample(load_template(), np.eye(4), grid.stored_shape, np.array(grid.stored_affine))
    brain = grid.scale(stored.data).float()
    return torch.tensor(np.interp(brain.numpy(), _levels(brain), levels)).float() * (brain > 0)


def _levels(brain: Tensor) -> list[float]:
    levels: list[float] = np.quantile(brain[brain > 0].float().numpy(), SHARES).tolist()
    return levels
