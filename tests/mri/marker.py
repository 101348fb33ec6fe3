"""A real head with a bright ball in its left hemisphere, stored and tilted in many ways."""

import itertools

import nibabel as nib
import numpy as np
from mri.scan_helpers import prepare, turn
from nibabel.affines import apply_affine, from_matvec
from nibabel.processing import resample_from_to
from scipy import ndimage

PLACE = np.array([-30, -15, 28])  # MNI millimetres
ORDERS = [
    np.transpose(order)
    for order in itertools.product(
        itertools.permutations(range(3)), itertools.product([1, -1], repeat=3)
    )
]


def marked(path, to_template):
    image = nib.load(path)
    places = apply_affine(to_template @ image.affine, np.moveaxis(np.indices(image.shape), 0, -1))
    data = image.get_fdata(dtype=np.float32)
    ball = np.clip((10 - np.linalg.norm(places - PLACE, axis=-1)) / 2, 0, 1)
    return nib.Nifti1Image((data + ball * np.quantile(data, 0.995)).astype("f4"), image.affine)


def tilted_in_the_header(image, degrees):
    return nib.Nifti1Image(image.dataobj, turn(degrees, [20, -30, 10]) @ image.affine)


def tilted_in_the_voxels(image, degrees):
    moved = tilted_in_the_header(image, degrees)
    centre = apply_affine(moved.affine, np.array(image.shape) / 2)
    return resample_from_to(moved, ((140,) * 3, from_matvec(np.eye(3) * 2, centre - 140)), 1)


def landing(image, folder):
    """Prepare the head, and return where the marker lies in the written image."""
    nib.save(image, folder / "marked.nii")
    files, status = prepare(folder / "marked.nii", folder)
    assert status["status"] == "ok", status["reason"]
    result = nib.load(files.image)
    bright = ndimage.gaussian_filter(result.get_fdata(dtype=np.float32), 2)
    blobs = ndimage.label(bright > 0.85 * bright.max())[0]
    return apply_affine(result.affine, ndimage.center_of_mass(blobs == blobs.flat[bright.argmax()]))
