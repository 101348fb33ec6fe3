"""The job itself, from a real person's files."""

import numpy as np
import pytest

from demdx.json_files import read_json
from demdx.morphometry.inputs import LESIONS, variables
from demdx.morphometry.measure import measure_scan
from demdx.mri.files import ScanFiles
from demdx.mri.load import load_scan, read_result
from demdx.mri.prepare import prepare_scan
from demdx.mri.resampling import resample
from demdx.mri.status import write_status


def test_a_real_t1_and_flair_give_every_variable_and_the_raters_lesions(shared, tmp_path):
    t1, flair = ScanFiles("a_T1w", tmp_path), ScanFiles("b_FLAIR", tmp_path)
    folder = shared / "data/ms/lesions"
    prepare_scan(t1.scan, folder / "patient26_T1.nii.gz", tmp_path)
    prepare_scan(flair.scan, folder / "patient26_FLAIR.nii.gz", tmp_path, t1=t1.scan)
    measure_scan(t1.scan, root=tmp_path)
    assert measure_scan(flair.scan, t1.scan, root=tmp_path) == [flair.lesions, flair.overlay]
    of_t1, of_flair = (read_json(one.measured)["values"] for one in (t1, flair))
    assert of_flair.keys() == set(LESIONS)
    assert of_t1.keys() | of_flair == {one.name for one in variables()}
    mask = read_result(t1.mask).data
    assert not read_result(t1.corrected).data[mask == 0].any()
    grey, white, csf = (read_result(t1.tissue(name)).data for name in ("GM", "WM", "CSF"))
    assert np.abs(grey + white + csf - mask).max() < 0.01
    share = of_t1["grey_matter_ml"] / of_t1["intracranial_ml"]
    assert grey.sum() / mask.sum() == pytest.approx(share, rel=0.002)
    assert np.median(read_result(t1.corrected).data[white > 0.9]) == pytest.approx(1, abs=0.03)

    gold = load_scan(folder / "patient26_GOLD.nii.gz").head
    back = np.linalg.inv(read_json(flair.status)["to_template"])
    found = resample(read_result(flair.lesions), back, gold.data.shape, gold.affine).data >= 0.5
    assert 2 * (found * gold.data).sum() / (found.sum() + gold.data.sum()) > 0.65
    assert of_flair["wmh_total_ml"] == pytest.approx(found.sum() * gold.voxel_ml, rel=0.05)


@pytest.mark.parametrize(
    ("t1", "aligned_to", "why"),
    [(None, None, "none that is ok"), ("a_T1w", None, "aligned"), ("a_T1w", "a_T1w", "measured")],
)
def test_a_flair_without_a_usable_t1_loses_its_old_results(tmp_path, t1, aligned_to, why):
    flair = ScanFiles("b_FLAIR", tmp_path)
    write_status(flair.status, "ok", to_template=np.eye(4).tolist(), aligned_to=aligned_to)
    write_status(ScanFiles("a_T1w", tmp_path).measured, "rejected", "The warp folds.")
    flair.lesions.touch()
    assert measure_scan(flair.scan, t1, root=tmp_path) == []
    outcome = read_json(flair.measured)
    assert (outcome["status"], outcome["values"]) == ("rejected", {})
    assert outcome["reason"].endswith(f"{why}.")
    assert not flair.lesions.exists()
