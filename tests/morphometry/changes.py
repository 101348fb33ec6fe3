"""Changes to a head whose effect on its volumes is known."""

import numpy as np
from scipy import ndimage
from scipy.optimize import brentq
from scipy.spatial.transform import Rotation

from demdx.morphometry.brain import measure_brain
from demdx.mri.prepare import strip_and_register
from demdx.mri.template import load_template
from demdx.mri.volume import Volume

HIPPOCAMPI = ["hippocampus_left", "hippocampus_right"]
VENTRICLES = ["lateral_ventricle_left", "lateral_ventricle_right"]


def measure_head(head):
    """Return the measurement of a raw head, and its transform to the template."""
    placed = strip_and_register(head).brain
    image = Volume(placed.image, load_template().affine)
    return measure_brain(image, placed.mask, placed.to_template), placed.to_template


def moved(head, order=3):
    """Turn by 9 degrees and shift. Trilinear resampling, an `order` of 1, blurs as well."""
    turn = Rotation.from_rotvec([5, -6, 4], degrees=True).as_matrix()
    centre = np.array(head.data.shape) / 2
    offset = centre - turn @ centre + [1.3, -2.4, 0.6]
    return Volume(ndimage.affine_transform(head.data, turn, offset, order=order), head.affine)


def biased(head):
    """Multiply by a wave that runs obliquely through the head, from 0.7 to 1.3."""
    x, y, z = np.meshgrid(*(np.linspace(-1, 1, n) for n in head.data.shape), indexing="ij")
    field = 1 + 0.3 * np.sin(1.5 * x + y + 1.2 * z)
    return Volume((head.data * field).astype(np.float32), head.affine)


def shrunk(head, region, share=0.8, reach_mm=12):
    """Draw the head towards the centre of the mask `region`, until `share` of that is left."""
    places = np.indices(region.shape)
    away = places - np.argwhere(region).mean(axis=0)[:, None, None, None]
    inward = away * np.exp(-((away.T * head.spacing) ** 2).sum(axis=-1).T / (2 * reach_mm**2))

    def warped(data, strength, order):
        return ndimage.map_coordinates(data, places + strength * inward, order=order)

    strength = brentq(
        lambda s: warped(region * 1.0, s, 1).sum() / region.sum() - share, 0, 1, xtol=1e-3
    )
    return Volume(warped(head.data, strength, 3), head.affine)
