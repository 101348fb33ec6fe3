import nibabel as nib
import numpy as np
import pytest

from demdx.errors import InputError
from demdx.mri import template


def test_the_template_is_on_the_fsl_grid():
    loaded = template.load_template()
    assert loaded.data.shape == (182, 218, 182)
    assert loaded.affine[:3].tolist() == [[-1, 0, 0, 90], [0, 1, 0, -126], [0, 0, 1, -72]]
    assert np.array_equal(loaded.data, nib.load(template.template_path()).get_fdata())


def test_a_damaged_template_is_refused(tmp_path, monkeypatch):
    damaged = tmp_path / "template.nii.gz"
    damaged.write_bytes(template.template_path().read_bytes()[:-1])
    monkeypatch.setattr(template, "template_path", lambda: damaged)
    with pytest.raises(InputError, match="SHA-256"):
        template.load_template.__wrapped__()
