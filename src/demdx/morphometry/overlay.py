"""Pictures of what was measured, drawn over the scan, for judging it by eye."""

import colorsys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from demdx.morphometry.atlas import REGIONS
from demdx.mri.picture import PLANES, three_planes
from demdx.mri.volume import Mask, Voxels

GOLDEN = 0.618  # This step in hue gives neighbouring numbers unlike colours.
TINT = 0.35
RED = (1, 0.25, 0.2)


def draw_regions(path: Path, image: Voxels, labels: NDArray[np.uint8]) -> None:
    """Tint each region but the white matter."""
    colours = np.array([colorsys.hsv_to_rgb(number * GOLDEN % 1, 0.9, 1) for number in range(256)])
    shown = three_planes(labels)
    tinted = np.isin(shown, [one.number for one in REGIONS.values() if one.tissue != "white"])
    _save(path, three_planes(image), colours[shown], TINT * tinted)


def draw_lesions(path: Path, image: Voxels, lesions: Mask) -> None:
    """Outline the lesions, in the three planes that hold most of them."""
    loads = (lesions.sum(axis=others) for others in ((1, 2), (0, 2), (0, 1)))
    planes = [int(load.argmax()) for load in loads] if lesions.any() else PLANES
    shown = three_planes(lesions, planes)
    _save(path, three_planes(image, planes), np.array(RED), ndimage.binary_dilation(shown) ^ shown)


def _save(
    path: Path, greys: Voxels, colours: NDArray[np.float64], opacity: NDArray[np.generic]
) -> None:
    weight = opacity[..., None].astype(float)
    blend = greys[..., None].clip(0, 1) * (1 - weight) + colours * weight
    Image.fromarray(np.round(255 * blend).astype(np.uint8)).save(path, format="PNG")
