"""Simulated measurements shrink where they say, by as much as they say."""

import nibabel as nib
import numpy as np
import pytest
from phantom import Phantom

from demdx.morphometry.atlas import REGIONS
from demdx.morphometry.reference import labels_on
from demdx.mri.files import ScanFiles


def test_a_disease_shrinks_its_own_region_and_age_shrinks_grey_matter(tmp_path):
    phantom = Phantom.at(6)

    def grey(name, atrophy, age):
        phantom.write(scan := ScanFiles(f"{name}_T1w", tmp_path), 0, atrophy, age)
        return nib.load(scan.grey_matter).get_fdata()

    healthy, ill, old = grey("a", {}, 70), grey("b", {"AD": 1}, 70), grey("c", {}, 90)
    region = phantom.regions["AD"]
    assert ill[region].sum() / healthy[region].sum() == pytest.approx(np.exp(-0.35), rel=1e-4)
    assert np.array_equal(ill[~region], healthy[~region])
    assert 0.9 < old.sum() / healthy.sum() < 0.96
    atlas = labels_on(region.shape, phantom.affine)
    for side in ("left", "right"):
        assert region[atlas == REGIONS[f"hippocampus_{side}"].number].mean() > 0.8
