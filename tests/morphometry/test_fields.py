import numpy as np
import pytest
import torch
from nibabel.affines import apply_affine
from scipy import ndimage

from demdx.morphometry.brain import modulate
from demdx.morphometry.fields import Warp, blur, grid_affine, grid_shape
from demdx.morphometry.limits import LIMITS
from demdx.mri.limits import find_faults
from demdx.mri.volume import Volume

POINTS = apply_affine(grid_affine(2), np.moveaxis(np.indices(grid_shape(2)), 0, -1))


def warp_of(shifts):
    return Warp(torch.from_numpy(shifts).float().movedim(-1, 0).contiguous())


def swelling(strength):
    """A warp whose Jacobian at the origin is (1 + strength) cubed."""
    return warp_of(strength * POINTS * np.exp(-(POINTS**2).sum(-1, keepdims=True) / 2 / 20**2))


@pytest.mark.parametrize("seed", range(3))
def test_a_linear_warp_moves_points_and_volumes_as_its_matrix_does(seed):
    random = np.random.default_rng(seed)
    linear = np.eye(3) + random.uniform(-0.2, 0.2, (3, 3))
    warp = warp_of(POINTS @ linear.T - POINTS)
    points = random.uniform(-60, 60, (20, 3))
    assert np.allclose(warp.move(torch.tensor(points).float()), points @ linear.T, atol=1e-3)
    assert np.allclose(warp.jacobian(), np.linalg.det(linear), atol=1e-4)
    field = warp.as_volume()
    place = apply_affine(field.affine, (3, 5, 7))
    assert np.allclose(place + field.data[3, 5, 7], linear @ place, atol=1e-3)


@pytest.mark.parametrize("strength", [-0.6, 1.0])
def test_the_inverse_undoes_a_strong_warp(strength):
    warp = swelling(strength)
    points = torch.from_numpy(np.random.default_rng(0).uniform(-40, 40, (500, 3))).float()
    assert (warp.inverse().move(warp.move(points)) - points).norm(dim=1).max() < 0.2


def test_modulation_keeps_the_amount_of_a_tissue():
    ball = Volume(np.float32(np.linalg.norm(POINTS, axis=-1) < 25), grid_affine(2))
    modulated, jacobian = modulate(ball, swelling(0.5), size=0.8)
    amount = ball.data.sum() * ball.voxel_ml * 0.8
    assert modulated.data.sum() * modulated.voxel_ml == pytest.approx(amount, rel=0.01)
    assert jacobian.data[45, 63, 36] == pytest.approx(0.8 * 1.5**3, rel=0.02)


def test_a_folded_warp_is_a_fault():
    def faults(warp):
        return find_faults({"least_jacobian": float(warp.jacobian().min())}, LIMITS[:1])

    assert faults(swelling(-0.6)) == []
    assert "folds" in faults(swelling(-1.5))[0]


def test_blur_is_gaussian():
    noise = np.random.default_rng(0).random((20, 24, 22), np.float32)
    inner = np.s_[7:-7, 7:-7, 7:-7]
    blurred = blur(torch.from_numpy(noise)[None], 1.5)[0]
    assert np.allclose(blurred[inner], ndimage.gaussian_filter(noise, 1.5)[inner], atol=1e-4)
