"""A head's result, sound and spoiled in known ways."""

import numpy as np
from scipy import ndimage

from demdx.mri.check import check
from demdx.mri.normalize import extract_brain, normalize
from demdx.mri.register import register
from demdx.mri.volume import Volume, matrix

SOUND = ("sound", "edge out of view", "5 mm slices")
CENTRE = np.array([0, -22, 10])  # Of the template's brain.


def judged(head, mask, to_template=None):
    brain = extract_brain(head, mask)
    return check(normalize(brain, mask, register(brain) if to_template is None else to_template))


def variants(head, mask, direction):
    """Yield each kind with its result. A spoiled image or mask is registered anew."""
    axis, sign = direction % 3, 1 if direction < 3 else -1
    sound = judged(head, mask)
    yield "sound", sound

    for kind, linear, shift in (
        ("upside down", np.diag([-1, 1, -1] if sign > 0 else [1, -1, -1]), 0),
        ("shifted by 10 mm", np.eye(3), np.eye(3)[axis] * 10 * sign),
        ("15% larger", np.eye(3) * 1.15, 0),
        ("15% smaller", np.eye(3) * 0.85, 0),
    ):
        wrong = matrix(linear, CENTRE - linear @ CENTRE + shift)
        yield kind, judged(head, mask, wrong @ sound.brain.to_template)

    depth = np.indices(mask.shape)[axis] * sign
    for kind, share in (("edge out of view", 0.95), ("a third out of view", 2 / 3)):
        box = head.box_around(kept := depth < np.quantile(depth[mask], share), 0)
        yield kind, judged(head.crop(box), mask[box])
    yield "a third of the mask lost", judged(head, mask & kept)
    yield "skull left on", judged(head, ndimage.distance_transform_edt(~mask, head.spacing) <= 12)
    yield "whole head left on", judged(head, _whole(head))

    step = np.where(np.arange(3) == axis, round(5.01 / head.spacing[axis]), 1)
    box = tuple(slice(0, None, one) for one in step)
    thick = Volume(ndimage.uniform_filter(head.data, step), head.affine)
    yield "5 mm slices", judged(thick.crop(box), mask[box])


def _whole(head):
    bright = head.data > 0.1 * head.intensity_range()[1]
    return ndimage.binary_fill_holes(ndimage.binary_closing(bright, iterations=3))
