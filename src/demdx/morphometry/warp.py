"""Nonlinear registration by diffeomorphic demons (Vercauteren et al., 2009), from coarse to fine.

Each round composes the warp with a smooth step that is shorter than a voxel, so it stays
invertible. The step vanishes where the images agree, so the warp settles instead of wandering.
"""

import torch
from torch import Tensor

from demdx.morphometry.fields import Warp, blur, gradient, into_box, pull, resize
from demdx.mri.volume import Volume

LEVELS = ((6, 30), (4, 30), (3, 20), (2, 20))  # spacing in mm, and rounds
# Gaussians, in voxels of each level.
IMAGE_BLUR, STEP_BLUR, WARP_BLUR = 0.4, 1.5, 0.5
NOISE = 0.02  # Fainter edges than this pull less.


def find_warp(brain: Volume, template: Volume) -> Warp:
    """Return the warp from `brain` to `template`. Both show each tissue at the same intensity."""
    images = torch.cat([into_box(brain), into_box(template)])
    shifts = torch.zeros(3, 1, 1, 1)
    for spacing, rounds in LEVELS:
        fixed, moving = blur(images, IMAGE_BLUR * spacing).split(1)
        fixed, shifts = resize(fixed, spacing), resize(shifts, spacing)
        for _ in range(rounds):
            step = _step(fixed[0], pull(moving, shifts)[0], spacing)
            shifts = blur(step + pull(shifts, step), WARP_BLUR)
    return Warp(shifts)


def _step(fixed: Tensor, moved: Tensor, spacing: float) -> Tensor:
    """Return a Gauss-Newton step on the squared difference, damped where that is large."""
    slope, difference = gradient(moved), fixed - moved
    stiffness = slope.square().sum(0) + (difference.square() + NOISE**2) / spacing**2
    return blur(difference * slope / blur(stiffness, STEP_BLUR), STEP_BLUR)
