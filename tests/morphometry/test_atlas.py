import subprocess
import sys

import numpy as np
import pytest
from nibabel.affines import from_matvec

from demdx.morphometry.atlas import REGIONS
from demdx.morphometry.reference import labels_on


@pytest.mark.parametrize(
    ("name", "place"),
    [
        ("hippocampus_left", (-28, -20, -16)),
        ("hippocampus_right", (28, -20, -16)),
        ("lateral_ventricle_left", (-8, 0, 20)),
        ("putamen_right", (26, 4, 0)),
        ("brain_stem", (0, -28, -30)),
    ],
)
def test_regions_lie_at_their_known_mni_coordinates(name, place):
    assert labels_on((1, 1, 1), from_matvec(np.eye(3), place)).item() == REGIONS[name].number


def test_every_region_is_present_and_on_its_own_side():
    labels = labels_on((91, 109, 91), from_matvec(np.diag([-2, 2, 2]), (90, -126, -72)))
    assert len(REGIONS) > 100
    assert set(np.unique(labels)) == {0, *(region.number for region in REGIONS.values())}
    for name, region in REGIONS.items():
        x = 90 - 2 * np.nonzero(labels == region.number)[0].mean()
        side = {"left": x < 0, "right": x > 0}.get(name.rpartition("_")[2], abs(x) < 2)
        assert side, name


def test_the_names_load_without_numpy():
    code = "import sys, demdx.morphometry.atlas; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
