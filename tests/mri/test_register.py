import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from mri.scan_helpers import millimetres_apart, turn
from scipy import stats

from demdx.mri.register import correlation_ratio, register
from demdx.mri.template import load_template
from demdx.mri.volume import Volume


def small_brain():
    return load_template().thin(2)


def test_the_correlation_ratio_is_the_effect_size_of_a_one_way_anova():
    random = np.random.default_rng(0)
    bins = random.choice([0, 3, 4, 15], 200)
    values = np.sin(bins) + random.normal(size=200)
    f = stats.f_oneway(*(values[bins == one] for one in np.unique(bins))).statistic
    ratio = correlation_ratio(torch.from_numpy(values), torch.from_numpy(bins))
    assert ratio.item() == pytest.approx(3 * f / (3 * f + 196))


@settings(max_examples=8)
@given(st.integers(0, 2**32 - 1))
def test_any_pose_size_and_shear_is_found(seed):
    random = np.random.default_rng(seed)
    shape = np.diag([*random.uniform(0.78, 1.05, 3), 1])
    shape[np.triu_indices(3, 1)] = random.uniform(-0.05, 0.05, 3)
    to_scan = turn(random.uniform(-104, 104, 3), random.uniform(-300, 300, 3)) @ shape
    brain = small_brain()
    found = register(Volume(brain.data, to_scan @ brain.affine))
    assert millimetres_apart(found, np.linalg.inv(to_scan)) < 0.3


def test_reversed_contrast_is_found():
    brain, to_scan = small_brain(), turn([30, -20, 25], [10, 0, 40])
    t2 = np.where(brain.data > 0, 1.3 * brain.data.max() - brain.data, 0)
    found = register(Volume(t2, to_scan @ brain.affine))
    assert millimetres_apart(found, np.linalg.inv(to_scan)) < 1


def test_a_brain_cut_off_by_the_field_of_view_is_not_stretched():
    slab = small_brain().crop(np.s_[:, :, 18:68])
    assert millimetres_apart(register(slab), np.eye(4)) < 1
