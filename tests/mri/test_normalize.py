import numpy as np
import pytest
from mri.scan_helpers import turn
from scipy import ndimage

from demdx.mri.normalize import extract_brain, normalize
from demdx.mri.status import UnusableScanError
from demdx.mri.template import load_template
from demdx.mri.volume import Volume

AFFINE = np.diag([4.0, 4, 4, 1])
MASK = np.pad(np.ones((20, 20, 20), bool), 5)
HEAD = (MASK * np.random.default_rng(0).uniform(0, 100, MASK.shape)).astype(np.float32)


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-6, 0), (30, -1024), (1, 500)])
def test_the_scale_ignores_units_and_a_hot_voxel(gain, offset):
    head = HEAD.copy()
    head[15, 15, 15] = 1e6
    brain = extract_brain(Volume(head * gain + offset, AFFINE), MASK)
    assert np.abs(brain.data - np.minimum(head / 100, 1)).max() < 0.005


def test_a_mask_over_background_is_no_brain():
    with pytest.raises(UnusableScanError, match="No brain"):
        extract_brain(Volume(HEAD, AFFINE), ~MASK)


@pytest.mark.parametrize("shift", [(-60, -60, -60), (10, -150, 20)], ids=["inside", "on-the-edge"])
def test_the_whole_brain_is_resampled_as_scipy_does(shift):
    transform, grid = turn([20, -30, 10], shift), load_template()
    indices = np.linalg.inv(transform @ AFFINE) @ grid.affine
    image, share = (
        ndimage.affine_transform(data, indices, output_shape=grid.data.shape, order=1)
        for data in (HEAD, MASK.astype(float))
    )
    result = normalize(Volume(HEAD, AFFINE), MASK, transform)
    clear = np.abs(share - 0.5) > 1e-3
    assert np.array_equal(result.mask[clear], share[clear] > 0.5)
    image *= result.mask
    assert np.abs(result.image - image / image.max()).max() < 1e-4
