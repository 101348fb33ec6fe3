"""Finding the brain in a head, with deepbet."""

import warnings
from functools import cache

import numpy as np
import torch
from deepbet import BrainExtraction

from demdx.mri.load import UnusableScanError
from demdx.mri.volume import Box, Mask, Matrix, Volume, matrix, resample, rotation_of

NO_BRAIN = "No brain was found in the image."
NO_BRAIN_SIGNS = ("Not enough foreground", "argmax of an empty sequence")  # in deepbet's errors
HEAD_MARGIN_MM = 30
UPRIGHT_VIEW_MM = np.array([200, 250, 240])
UPRIGHT_CENTRE = np.array([0, -14, -8])  # in MNI millimetres


def brain_mask(head: Volume) -> Mask:
    """Strip a head whose axes run right, anterior, superior, wherever it lies in the image."""
    box = _head_box(head)
    mask = np.zeros(head.data.shape, bool)
    mask[box] = _deepbet(head.crop(box))
    return mask


def upright_brain_mask(head: Volume, to_template: Matrix) -> Mask:
    """Strip a tilted head in the upright pose that deepbet was trained on.

    Only the mask is carried back, so the image itself is still resampled once.
    """
    turn = rotation_of(to_template)
    centre = np.linalg.solve(to_template, [*UPRIGHT_CENTRE, 1])[:3]
    step = max(1.0, head.spacing.min())
    affine = matrix(turn.T * step, centre - turn.T @ UPRIGHT_VIEW_MM / 2)
    shape = tuple(int(size) for size in UPRIGHT_VIEW_MM / step)
    background = np.quantile(head.thin(4).data, 0.005)
    upright = resample(Volume(head.data - background, head.affine), np.eye(4), shape, affine)
    mask = Volume(_deepbet(upright).astype(np.float32), affine)
    return resample(mask, np.eye(4), head.data.shape, head.affine).data >= 0.5


def _head_box(head: Volume) -> Box:
    """Leave out wide empty margins, in which deepbet loses a head."""
    coarse = head.thin(4).data
    low, high = np.quantile(coarse, [0.005, 0.995])
    if low == high:
        raise UnusableScanError(NO_BRAIN)
    return head.box_around(head.data > low + 0.2 * (high - low), HEAD_MARGIN_MM)


def _deepbet(head: Volume) -> Mask:
    model = _model()
    try:
        # TorchScript would otherwise rewrite the network after its first use in a process.
        with torch.jit.optimized_execution(False):  # type: ignore[attr-defined]
            return np.asarray(model.postprocess(model.run_model(head.data) > 0.5))
    except (AssertionError, ValueError) as error:
        if any(sign in str(error) for sign in NO_BRAIN_SIGNS):
            raise UnusableScanError(NO_BRAIN) from error
        raise


@cache
def _model() -> BrainExtraction:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*torch.jit.load.*")
        return BrainExtraction(no_gpu=True)
