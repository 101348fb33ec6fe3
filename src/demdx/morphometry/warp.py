"""Nonlinear registration by diffeomorphic demons (Vercauteren et al., 2009), from coarse to fine.

Each round composes the warp with a smooth step that is shorter than a voxel, so it stays
invertible. The step vanishes where the images agree, so the warp settles instead of wandering.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor

from demdx.morphometry.fields import Warp, blur, gradient, grid_shape, into_box, pull, resize
from demdx.morphometry.tissue import GREY
from demdx.mri.volume import Volume


class Level(NamedTuple):
    spacing: float  # mm
    rounds: int
    step_blur: float  # Gaussians, in voxels
    warp_blur: float


# The first level sees fluid alone, which lets the ventricles grow to any size before other
# structures can settle inside them.
FLUID_LEVEL = Level(6, 50, 1.5, 0.5)
LEVELS = (Level(4, 20, 2, 0.5), Level(3, 20, 2, 0.45), Level(2, 20, 2.2, 0.38))
IMAGE_BLUR = 0.45  # in voxels of each level
NOISE = 0.02  # Fainter edges than this pull less.
STRAIN = 3  # The warp is relaxed where it changes volume by more than this factor.


def find_warp(brain: Volume, template: Volume, grey: Volume) -> Warp:
    """Return the warp from `brain` to `template`, which are both on the standard scale.

    `grey` marks the template's grey matter. Far from it, all that is brighter than grey matter
    counts alike, so that lesions in white matter draw neither cortex nor ventricles over them.
    """
    fixed, moving = into_box(brain), into_box(template)
    ceiling = GREY + (1 - GREY) * (6 * blur(into_box(grey), 2.5)).clamp(max=1)
    shifts = torch.zeros(3, 1, 1, 1)
    for level in (FLUID_LEVEL, *LEVELS):
        shifts, sigma = resize(shifts, level.spacing), IMAGE_BLUR * level.spacing
        top = ceiling.clamp(max=GREY) if level is FLUID_LEVEL else ceiling
        seen = blur(fixed.minimum(resize(pull(top, shifts), 1)), sigma, grid_shape(level.spacing))
        # Twice as fine, since it is read between its voxels.
        target = blur(moving.minimum(top), sigma, grid_shape(level.spacing / 2))
        shifts = _refine(seen, target, shifts, level)
    return Warp(shifts)


def _refine(fixed: Tensor, moving: Tensor, shifts: Tensor, level: Level) -> Tensor:
    for count in range(1, level.rounds + 1):
        step = _step(fixed, pull(moving, shifts), level)
        shifts = blur(step + pull(shifts, step), level.warp_blur)
        if count % 5 == 0:
            shifts = _relax(shifts)
    return shifts


def _step(fixed: Tensor, moved: Tensor, level: Level) -> Tensor:
    """Return a Gauss-Newton step on the squared difference, damped where that is large."""
    slope, difference = gradient(moved[0]), fixed - moved
    curvature = slope.square().sum(0) + (difference.square() + NOISE**2) / level.spacing**2
    return blur(2 * difference / blur(curvature, level.step_blur) * slope, level.step_blur)


def _relax(shifts: Tensor) -> Tensor:
    """Smooth the warp around the places where it is on its way to folding."""
    strain = Warp(shifts).jacobian().clamp(min=1e-3).log().abs() / math.log(STRAIN)
    share = (2 * blur((strain - 1).clamp(min=0), 2)).clamp(max=1)
    return shifts.lerp(blur(shifts, 2), share)
