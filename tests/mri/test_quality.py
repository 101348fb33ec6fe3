import numpy as np
import pandas as pd
import pytest
from mri.scan_helpers import ixi_head, turn
from mri.spoiling import judged

from demdx.mri.duplicates import look_alikes
from demdx.mri.load import load_scan
from demdx.mri.quality import signal_to_noise, signature
from demdx.mri.resampling import resample
from demdx.mri.template import load_template
from demdx.mri.volume import Volume


def test_noise_is_measured_whatever_the_bias_field():
    ramp = np.linspace(80, 120, 40)[:, None, None]
    noisy = ramp + np.random.default_rng(0).normal(0, 5, (40, 41, 42))
    assert signal_to_noise(noisy) == pytest.approx(100 / 5, rel=0.05)


def test_a_brain_drowned_in_noise_or_without_contrast_is_rejected():
    brain = load_template().thin(2)
    mask, random = brain.data > 0, np.random.default_rng(0)
    noisy = np.abs(brain.data + random.normal(0, 4000, mask.shape))
    for data, measure in ((noisy, "snr"), (brain.data + 200_000, "contrast")):
        head = Volume((data * mask).astype(np.float32), brain.affine)
        assert [measure in fault for fault in judged(head, mask, np.eye(4)).faults] == [True]


def test_a_resampled_copy_looks_like_its_original_and_other_people_do_not(shared):
    def signed(name, pose=None):
        head = load_scan(ixi_head(shared, name)[0]).head
        labels = load_scan(next(shared.glob(f"data/ixi/labels/{name}*"))).head
        if pose is not None:
            head, labels = (resample(v, pose, v.data.shape, v.affine) for v in (head, labels))
        return signature(judged(head, labels.data > 0).brain)

    signatures = [signed("IXI546"), signed("IXI565"), signed("IXI546", turn([3, 4, 5], [1, 1, 1]))]
    qc = pd.DataFrame({"cohort": "x", "participant_id": list("abc"), "signature": signatures})
    assert look_alikes(qc) == {0: 2, 2: 0}
    assert look_alikes(qc.assign(participant_id=list("aba"))) == {}
