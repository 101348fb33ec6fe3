"""A small picture of a normalized brain, for judging the registration by eye."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from demdx.mri.template import load_template
from demdx.mri.volume import Voxels

PLANES = (100, 108, 82)  # Template indices of x = -10, y = -18 and z = 10 mm.
OUTLINE = 255  # The palette's last entry is red, and the others are greys.
PALETTE = [round(grey * 255 / 254) for grey in range(255) for _ in "rgb"] + [255, 70, 50]


def save_picture(path: Path, image: Voxels) -> None:
    """Draw three planes with the template's outline."""
    panel = np.round(three_planes(image) * (OUTLINE - 1)).astype(np.uint8)
    brain = ndimage.binary_fill_holes(three_planes(load_template().data) > 0)
    panel[brain & ~ndimage.binary_erosion(brain)] = OUTLINE
    picture = Image.fromarray(panel)
    picture.putpalette(PALETTE)
    picture.save(path, format="PNG")


def three_planes(image: NDArray[Any], planes: Sequence[int] = PLANES) -> NDArray[Any]:
    """Lay a plane across each axis side by side. The person's left is on the left."""
    height = max(image.shape[1:])
    panels = []
    for axis, index in enumerate(planes):
        panel = np.moveaxis(image, axis, 0)[index]
        spare = (height - panel.shape[1]) // 2
        panels.append(np.pad(panel.T[::-1, ::-1], [(spare, spare), (0, 0)]))
    return np.hstack(panels)
