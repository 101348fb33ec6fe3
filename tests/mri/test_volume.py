import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mri.scan_helpers import turn
from nibabel.affines import apply_affine
from scipy import ndimage

from demdx.mri.resampling import resample
from demdx.mri.volume import Volume, degrees_turned

seeds = st.integers(0, 2**32 - 1)


def random_affine(random):
    pose = turn(random.uniform(-100, 100, 3), random.uniform(-2, 2, 3))
    affine = pose @ np.diag([*random.uniform(0.7, 2, 3) * random.choice([-1, 1], 3), 1])
    affine[:3, 3] -= affine[:3, :3] @ [4, 4, 4]
    return affine


@given(seeds)
def test_resampling_equals_scipy(seed):
    random = np.random.default_rng(seed)
    volume = Volume(random.random((9, 8, 10), np.float32), random_affine(random))
    transform, grid = turn(random.uniform(-90, 90, 3), [1, 0, -1]), random_affine(random)
    indices = np.linalg.inv(transform @ volume.affine) @ grid
    expected = ndimage.affine_transform(
        volume.data, indices, output_shape=(19, 7, 8), order=1, mode="grid-constant"
    )
    assert expected.any()
    assert np.abs(resample(volume, transform, (19, 7, 8), grid).data - expected).max() < 1e-4


@given(seeds)
def test_cropping_and_thinning_leave_voxels_in_place(seed):
    random = np.random.default_rng(seed)
    volume = Volume(np.arange(720, dtype=np.float32).reshape(9, 8, 10), random_affine(random))
    part = volume.crop(tuple(slice(start, 8) for start in random.integers(0, 4, 3))).thin(2.5)
    last = np.array(part.data.shape) - 1
    original = np.unravel_index(int(part.data[-1, -1, -1]), volume.data.shape)
    assert apply_affine(part.affine, last) == pytest.approx(apply_affine(volume.affine, original))


@given(seeds, st.floats(1, 179))
def test_the_angle_turned_ignores_stretch(seed, degrees):
    random = np.random.default_rng(seed)
    axis, stretch = random.normal(size=3), np.diag([*random.uniform(0.7, 1.4, 3), 1])
    transform = stretch @ turn(axis / np.linalg.norm(axis) * degrees)
    assert degrees_turned(transform) == pytest.approx(degrees)
