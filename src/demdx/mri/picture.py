"""A small picture of a normalized brain, for judging the registration by eye."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy import ndimage

from demdx.mri.template import load_template
from demdx.mri.volume import Voxels

PLANES = (100, 108, 82)  # Template indices of x = -10, y = -18 and z = 10 mm.
OUTLINE = 255  # The palette's last entry is red, and the others are greys.
PALETTE = [round(grey * 255 / 254) for grey in range(255) for _ in "rgb"] + [255, 70, 50]


def save_picture(path: Path, image: Voxels) -> None:
    """Draw three planes with the template's outline. The person's left is on the left."""
    template = load_template().data
    height = max(image.shape[1:])
    panels = []
    for axis, index in enumerate(PLANES):
        panel = np.round(np.moveaxis(image, axis, 0)[index] * (OUTLINE - 1)).astype(np.uint8)
        brain = ndimage.binary_fill_holes(np.moveaxis(template, axis, 0)[index] > 0)
        panel[brain & ~ndimage.binary_erosion(brain)] = OUTLINE
        spare = (height - panel.shape[1]) // 2
        panels.append(np.pad(panel.T[::-1, ::-1], [(spare, spare), (0, 0)]))
    picture = Image.fromarray(np.hstack(panels))
    picture.putpalette(PALETTE)
    picture.save(path, format="PNG")
