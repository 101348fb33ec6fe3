"""Finding the brain in a head, with deepbet."""

import warnings
from contextlib import suppress
from functools import cache

import numpy as np
import torch
from deepbet import BrainExtraction
from deepbet.utils import normalize
from scipy.spatial.transform import Rotation

from demdx.mri.normalize import NO_BRAIN, extract_brain
from demdx.mri.register import register_roughly
from demdx.mri.resampling import resample
from demdx.mri.status import UnusableScanError
from demdx.mri.volume import Box, Mask, Matrix, Volume, matrix, rotation_of

NO_BRAIN_SIGNS = ("Not enough foreground", "argmax of an empty sequence")  # in deepbet's errors
HEAD_MARGIN_MM = 30
VIEW_MM = np.array([200, 250, 240])  # An upright field of view like those deepbet learnt from,
VIEW_CENTRE = (0, -14, -8)  # and its centre in MNI millimetres.
ROUGH_SHAPE = (128, 128, 128)  # What deepbet's small network takes.
TRIAL_TURNS = 50 * np.vstack([np.zeros(3), np.eye(3), -np.eye(3)])  # degrees about each axis


def brain_mask(head: Volume) -> Mask:
    """Strip a head whose axes run right, anterior, superior, wherever it lies in the image."""
    box = _head_box(head)
    mask = np.zeros(head.data.shape, bool)
    mask[box] = _deepbet(head.crop(box))
    return mask


def upright_brain_mask(head: Volume, to_template: Matrix) -> Mask:
    """Strip a head after turning it upright, as `to_template` does.

    Only the mask is carried back, so the image itself is still resampled once.
    """
    shape = tuple(int(size) for size in VIEW_MM / max(1, head.spacing.min()))
    view = _view(head, rotation_of(to_template), _centre(to_template), shape)
    mask = Volume(_deepbet(view).astype(np.float32), view.affine)
    return resample(mask, np.eye(4), head.data.shape, head.affine).data >= 0.5


def find_pose(head: Volume, guess: Matrix) -> Matrix:
    """Return a rough transform to the template for a head too steeply tilted to strip.

    deepbet's small network looks from several sides at the place where `guess` puts the brain.
    The view whose brain fits the template best gives the pose.
    """
    fits = [(0.0, guess)]
    for turn in Rotation.from_rotvec(TRIAL_TURNS, degrees=True).as_matrix():
        view = _view(head, turn, _centre(guess), ROUGH_SHAPE)
        with suppress(UnusableScanError):
            fits.append(register_roughly(extract_brain(view, _rough_mask(view))))
    return max(fits, key=lambda fit: fit[0])[1]


def _centre(to_template: Matrix) -> Matrix:
    return np.asarray(np.linalg.solve(to_template, [*VIEW_CENTRE, 1])[:3])


def _view(head: Volume, turn: Matrix, centre: Matrix, shape: tuple[int, ...]) -> Volume:
    """Resample the head around `centre`, on a grid in which it appears turned by `turn`."""
    affine = matrix(turn.T * VIEW_MM / shape, centre - turn.T @ VIEW_MM / 2)
    above_background = Volume(head.data - head.intensity_range()[0], head.affine)
    return resample(above_background, np.eye(4), shape, affine)


def _head_box(head: Volume) -> Box:
    """Leave out wide empty margins, in which deepbet loses a head."""
    low, high = head.intensity_range()
    if low == high:
        raise UnusableScanError(NO_BRAIN)
    return head.box_around(head.data > low + 0.2 * (high - low), HEAD_MARGIN_MM)


# Left to itself, TorchScript rewrites a network after its first use, and so changes its results.
_unoptimized = torch.jit.optimized_execution  # type: ignore[attr-defined]


def _deepbet(head: Volume) -> Mask:
    model = _model()
    try:
        with _unoptimized(False):
            return np.asarray(model.postprocess(model.run_model(head.data) > 0.5))
    except (AssertionError, ValueError) as error:
        if any(sign in str(error) for sign in NO_BRAIN_SIGNS):
            raise UnusableScanError(NO_BRAIN) from error
        raise


def _rough_mask(view: Volume) -> Mask:
    voxels = normalize(torch.from_numpy(view.data), *view.intensity_range())
    with _unoptimized(False), torch.no_grad():
        return np.asarray(_model().bbox_model(voxels[None, None])[0, 1].numpy() > 0.5)


@cache
def _model() -> BrainExtraction:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", message=".*torch.jit.load.*")
        return BrainExtraction(no_gpu=True)
