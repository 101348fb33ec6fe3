"""The one way to draw a map in the template's space: as colour over slices of the template."""

import base64
import io
from pathlib import Path

import nibabel as nib
import numpy as np
from markupsafe import Markup
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage

from demdx.mri.template import template_path
from demdx.reports.pages import render

Source = Path | nib.Nifti1Image
HEIGHTS_MM = (-30, -18, -4, 10, 26, 44)
BELOW, ABOVE = np.array([0, 114, 178]), np.array([213, 94, 0])  # The charts' blue and vermilion.


def brain_map(source: Source, limit: float, caption: str, outlined: Path | None = None) -> Markup:
    """Draw a signed map, in full colour at `limit` either way, with a line around `outlined`."""
    template = _slices(template_path())
    values = np.nan_to_num(_slices(source) / limit).clip(-1, 1)[..., None]
    brain = ndimage.binary_fill_holes(template > 0)
    grey = np.where(brain, 70 + 170 * template / template.max(), 255)[..., None]
    weight = 0.9 * np.abs(values)
    picture = grey * (1 - weight) + np.where(values < 0, BELOW, ABOVE) * weight
    if outlined:
        inside = _slices(outlined) >= 0.5
        picture[inside & ~ndimage.binary_erosion(inside)] = 0
    file = io.BytesIO()
    Image.fromarray(picture.round().astype(np.uint8)).save(file, format="PNG")
    return render(
        "brain_map.html",
        picture=base64.b64encode(file.getvalue()).decode(),
        caption=caption,
        limit=limit,
        heights=HEIGHTS_MM,
    )


def _slices(source: Source) -> NDArray[np.float64]:
    """Lay axial slices side by side, a pixel a millimetre. The person's left is on the left."""
    image = nib.Nifti1Image.from_filename(source) if isinstance(source, Path) else source
    y, z, x = np.meshgrid(np.arange(78, -113, -1), HEIGHTS_MM, np.arange(-77, 78), indexing="ij")
    points = nib.affines.apply_affine(np.linalg.inv(image.affine), np.stack([x, y, z], axis=-1))
    values = ndimage.map_coordinates(image.get_fdata(), np.moveaxis(points, -1, 0), order=1)
    return np.asarray(values.reshape(len(values), -1))
