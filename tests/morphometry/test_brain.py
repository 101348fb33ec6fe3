import numpy as np
import pytest
import torch
from morphometry.changes import HIPPOCAMPI, VENTRICLES, biased, moved, shrunk
from mri.scan_helpers import ixi_head
from scipy import ndimage

from demdx.morphometry.atlas import REGIONS, TOTALS
from demdx.morphometry.bias import correct_bias
from demdx.morphometry.brain import measure_brain
from demdx.morphometry.tissue import GREY, classify
from demdx.mri.load import load_oriented, load_scan
from demdx.mri.normalize import extract_brain, normalize
from demdx.mri.register import register
from demdx.mri.status import UnusableScanError
from demdx.mri.strip import brain_mask
from demdx.mri.template import load_template
from demdx.mri.volume import Volume, matrix


def measure(head, mask):
    brain = extract_brain(head, mask)
    placed = normalize(brain, mask, register(brain))
    image = Volume(placed.image, load_template().affine)
    return measure_brain(image, placed.mask, placed.to_template), placed.to_template


@pytest.fixture(scope="module")
def real(shared):
    path = ixi_head(shared, "IXI252")[0]
    head = load_scan(path).head
    labels = load_oriented(path.parents[1] / "labels" / path.name.replace(".nii", "_DLMUSE.nii"))
    mask = brain_mask(head)
    return head, mask, labels.head, *measure(head, mask)


def test_a_real_head_agrees_with_its_labels(real):
    _, mask, labels, brain, to_template = real
    assert brain.faults == []
    assert brain.volumes["intracranial"] == pytest.approx(mask.sum() * labels.voxel_ml, rel=0.01)
    to_grid = np.linalg.inv(brain.corrected.affine) @ to_template @ labels.affine
    found = ndimage.affine_transform(brain.labels, to_grid, output_shape=mask.shape, order=0)
    targets = dict.fromkeys(HIPPOCAMPI, 0.84) | dict.fromkeys(VENTRICLES, 0.91)
    for name, least_dice in targets.items():
        ours, theirs = found == REGIONS[name].number, labels.data == REGIONS[name].number
        assert 2 * (ours & theirs).sum() / (ours.sum() + theirs.sum()) > least_dice
        assert brain.volumes[name] == pytest.approx(theirs.sum() * labels.voxel_ml, rel=0.15)
    for one in (brain.grey_matter, brain.smoothed_grey_matter):
        total = one.data.sum() * one.voxel_ml
        assert total == pytest.approx(brain.volumes["grey_matter"], rel=0.01)


def test_one_shrunk_hippocampus_shows_and_motion_and_bias_do_not(real):
    head, mask, labels, brain, _ = real
    smaller = shrunk(head, labels.data == REGIONS["hippocampus_left"].number)
    moved_mask = moved(Volume(np.float32(mask), head.affine), order=1).data >= 0.5
    changed, _ = measure(biased(moved(smaller)), moved_mask)
    ratios = {name: ml / brain.volumes[name] for name, ml in changed.volumes.items()}
    assert 0.75 < ratios["hippocampus_left"] < 0.85
    assert changed.mean_grey["hippocampus_left"] < 0.9 * brain.mean_grey["hippocampus_left"]
    for name in ("hippocampus_right", *VENTRICLES, *TOTALS):
        assert ratios[name] == pytest.approx(1, abs=0.03), name


def test_huge_ventricles_are_measured_and_an_impossible_size_is_a_fault():
    template = load_template()
    mask = ndimage.binary_fill_holes(template.data > 0)
    x, y, z = np.ogrid[90:-92:-1, -126:92, -72:110]
    hollow = ((abs(x) - 17) / 16) ** 2 + ((y + 8) / 44) ** 2 + ((z - 22) / 17) ** 2 < 1
    image = Volume(np.where(hollow, np.float32(2000), template.data), template.affine)
    brain = measure_brain(image, mask, matrix(np.eye(3) * 1.5))
    found = sum(brain.volumes[name] for name in VENTRICLES) * 1.5**3
    assert found == pytest.approx(hollow.sum() / 1000, rel=0.1)
    assert brain.measures["least_jacobian"] > 0.001
    assert "impossible for an adult (intracranial_ml" in brain.faults[0]


def test_a_scan_with_bright_fluid_is_refused():
    template = load_template()
    mask = template.data > 0
    inverted = Volume((12_000 - template.data) * mask, template.affine)
    with pytest.raises(UnusableScanError, match="T1"):
        measure_brain(inverted, mask, np.eye(4))


def test_a_bias_field_is_removed_whatever_the_lesions():
    random = np.random.default_rng(0)
    lesions = ndimage.gaussian_filter(random.normal(size=(60, 60, 60)), 4) > 0.015
    truth = np.float32(np.where(lesions, 0.7, 1) + random.normal(0, 0.02, lesions.shape))
    assert lesions.mean() > 0.1
    ball = np.linalg.norm(np.indices(truth.shape) - 29.5, axis=0) < 28
    corrected = correct_bias(biased(Volume(300 * truth, np.eye(4))), ball)
    assert np.abs(corrected.data / truth - 1)[ball].mean() < 0.01


def test_in_deep_white_matter_a_lesion_stays_white_and_a_cavity_is_fluid():
    places = torch.tensor([[-26.0, -10, 34]] * 3)
    csf, _, white = classify(np.float32([1, GREY, 0]), places).tissues()
    assert white[:2].min() > 0.95
    assert csf[2] > 0.8
