"""The atlas's labels in the template's space."""

from functools import cache

import nibabel as nib
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from demdx.morphometry.atlas import REGIONS
from demdx.mri.template import template_path
from demdx.mri.volume import Matrix, Volume

ATLAS = "atlases/atlas_neuromorphometrics.nii.gz"
SHA256 = "ae41b9eaa1e15c31ce94dbddfedaca9af8b54635f688b4144abac8920ed868aa"


def labels_on(shape: tuple[int, ...], affine: Matrix) -> NDArray[np.uint8]:
    atlas = _atlas()
    to_atlas = np.linalg.inv(atlas.affine) @ affine
    labels = ndimage.affine_transform(atlas.data, to_atlas, output_shape=shape, order=0)
    return np.asarray(labels, np.uint8)


@cache
def _atlas() -> Volume:
    image = nib.Nifti1Image.from_filename(template_path().parents[1] / ATLAS)
    atlas = Volume(np.asarray(image.dataobj, np.float32), image.header.get_best_affine())
    known = np.isin(atlas.data, [region.number for region in REGIONS.values()])
    return Volume(atlas.data * known, atlas.affine)
