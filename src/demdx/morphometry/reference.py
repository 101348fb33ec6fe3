"""The atlas's labels, and what they lead one to expect at each place of the template's space."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from demdx.morphometry.atlas import REGIONS, Region
from demdx.mri.template import load_checked, template_path
from demdx.mri.volume import Matrix, Volume, matrix

ATLAS = "atlases/atlas_neuromorphometrics.nii.gz"
SHA256 = "ae41b9eaa1e15c31ce94dbddfedaca9af8b54635f688b4144abac8920ed868aa"
MARGIN = 4  # Empty voxels put around the atlas, which is cropped to its labels.
SMOOTHING_MM = 8 / np.sqrt(8 * np.log(2))  # The Gaussian that is 8 mm wide at half its height.

Labels = NDArray[np.uint8]


@cache
def load_atlas() -> Volume:
    """Return the number of each voxel's region. Callers share it and must not write."""
    atlas = load_checked(template_path().parents[1] / ATLAS, SHA256)
    known = atlas.data * np.isin(atlas.data, numbers(lambda _: True))
    return Volume(np.pad(known, MARGIN), atlas.affine @ matrix(np.eye(3), -MARGIN))


def labels_on(shape: tuple[int, ...], affine: Matrix) -> Labels:
    atlas = load_atlas()
    to_atlas = np.linalg.inv(atlas.affine) @ affine
    labels = ndimage.affine_transform(atlas.data, to_atlas, output_shape=shape, order=0)
    return np.asarray(labels, np.uint8)


def numbers(wanted: Callable[[Region], bool]) -> list[int]:
    return [region.number for region in REGIONS.values() if wanted(region)]
