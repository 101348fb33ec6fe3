import numpy as np
import pytest
from mri.scan_helpers import ixi_head, millimetres_apart, turn
from scipy import ndimage

from demdx.mri.check import check
from demdx.mri.load import load_scan
from demdx.mri.normalize import extract_brain, normalize
from demdx.mri.prepare import strip_and_register
from demdx.mri.strip import brain_mask
from demdx.mri.template import load_template
from demdx.mri.volume import Volume

SAME = np.eye(4)


def judge(brain, to_template=SAME):
    return check(normalize(brain, brain.data > 0, to_template))


def moved(transform):
    """The template as a scan that `transform` registers exactly."""
    template = load_template()
    return Volume(template.data, np.linalg.inv(transform) @ template.affine)


def test_measures_of_a_perfect_fit():
    transform = np.diag([1.25, 1, 1.1, 1]) @ turn([0, 30, 0], [5, 6, 7])
    result = judge(moved(transform), transform)
    assert result.faults == []
    assert result.measures.pop("anatomy") > 0.8
    brain_ml = np.count_nonzero(load_template().data) / 1000 / 1.25 / 1.1
    expected = {"correlation": 1, "dice": 1, "stretch": 1.25, "rotation_degrees": 30}
    expected |= {"brain_ml": brain_ml, "coverage": 1, "size": 1, "offset_mm": 0, "skull": 0}
    found = {name: result.measures[name] for name in expected}
    assert found == pytest.approx(expected, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    ("transform", "measure"),
    [
        (np.diag([1.6, 1.6, 1.6, 1]), "brain_ml"),
        (np.diag([0.8, 0.8, 0.8, 1]), "brain_ml"),
        (np.diag([1, 1, 1.6, 1]), "stretch"),
        (turn([0, 180, 0]), "rotation_degrees"),
    ],
)
def test_a_perfect_fit_by_an_implausible_transform_is_rejected(transform, measure):
    (fault,) = judge(moved(transform), transform).faults
    assert measure in fault


@pytest.mark.parametrize("wrong", [turn([0, 0, 0], [0, 12, 0]), np.diag([1.15, 1.15, 1.15, 1])])
def test_a_wrong_registration_is_rejected(wrong):
    assert "outline" in judge(load_template(), wrong).faults[0]


def test_noise_in_the_shape_of_a_brain_is_rejected():
    brain = load_template().thin(2)
    noise = np.random.default_rng(0).uniform(1, 2, brain.data.shape).astype(np.float32)
    (fault,) = judge(Volume(noise * (brain.data > 0), brain.affine)).faults
    assert "anatomy" in fault


def test_a_result_off_the_grid_has_no_made_up_measures():
    result = judge(load_template(), turn([0, 0, 0], [500, 0, 0]))
    assert not {"correlation", "anatomy"} & set(result.measures)
    assert any("cannot be measured" in fault for fault in result.faults)


def test_the_upside_down_result_of_flirt_is_rejected_and_its_sound_one_is_not(shared):
    path, sound, correlation = ixi_head(shared, "IXI252")
    head = load_scan(path).head
    mask = brain_mask(head)
    brain = extract_brain(head, mask)
    failed = np.loadtxt(shared / "data/ixi/IXI252_failed_world_to_mni.txt")
    assert "outline" in check(normalize(brain, mask, failed)).faults[0]
    result = check(normalize(brain, mask, sound))
    assert result.faults == []
    assert result.measures["correlation"] == pytest.approx(correlation, abs=0.015)


def test_a_real_head_with_huge_ventricles_and_thin_cortex_passes(shared):
    path, flirt, _ = ixi_head(shared, "IXI334")
    head = load_scan(path).head
    labels = load_scan(next(shared.glob("data/ixi/labels/IXI334*"))).head.data
    ventricles, cortex = np.isin(labels, [49, 50, 51, 52]), labels >= 100
    enlarged = (ndimage.distance_transform_edt(~ventricles, 2) <= 11) & (labels > 0)
    assert enlarged.sum() * head.voxel_ml > 200
    lost = enlarged | (cortex & (head.data < np.median(head.data[cortex])))
    atrophied = np.where(lost, 0.6 * np.median(head.data[ventricles]), head.data)
    result = strip_and_register(Volume(atrophied, head.affine))
    assert result.faults == []
    assert millimetres_apart(result.brain.to_template, flirt) < 3
