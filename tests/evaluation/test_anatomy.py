"""From the scans' measured statuses, or FreeSurfer's tables, to inputs, norms and the report."""

from pathlib import Path
from types import SimpleNamespace

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from phantom import Phantom
from scipy import stats
from studies import CLINIC_MAPPING, MAIN, choose, clinic_table, write_clinic

from demdx import layout
from demdx.errors import InputError
from demdx.evaluation.anatomy import compare_anatomy
from demdx.evaluation.voxelwise import map_paths, regress
from demdx.models.folds import Folds
from demdx.models.norms import Measured
from demdx.morphometry.gather import gather_measurements
from demdx.morphometry.norms import NORMS_FILE
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import read_scans, write_scans
from demdx.mri.status import write_status
from demdx.reports.measurements import section
from demdx.reports.percentiles import panel
from demdx.reports.results import Results

pytestmark = pytest.mark.usefixtures("study_folder")

TABLE = clinic_table(70)
ASKED = {"inputs": {"add": ["measurements"]}, "models": ["logistic"], "evaluation": {"folds": 1}}
HIPPOCAMPUS, LESIONS = "hippocampus_left_ml", "wmh_total_ml"
FREESURFER = """\
join:
  - file: aseg.txt
    id: {column: "Measure:volume", pattern: 'sub-(\\w+)'}
    extra: {measurements: ["*"]}
  - file: lh.thickness.txt
    id: {column: lh.aparc.thickness, pattern: 'sub-(\\w+)'}
    extra: {measurements: ["*"]}
"""


def listed(rows, **settings):
    """Choose a study with these people's scans, and take them all to be good."""
    scans = pd.DataFrame(rows, columns=["participant_id", "sequence"])
    scans["path"] = [f"{number}.nii" for number in scans.index]
    for path in scans["path"]:
        Path(path).touch()
    scans.to_csv("s.tsv", sep="\t", index=False)
    study = choose(ASKED | settings | {"cohorts": {"x": write_clinic(TABLE) | {"scans": "s.tsv"}}})
    found = sorted(read_scans(layout.FOUND_SCANS), key=lambda scan: int(scan.path.stem))
    write_scans(found, layout.GOOD_SCANS)
    for scan in found:
        write_status(ScanFiles(scan.id).status, "ok", checksum="c")
    return study, [ScanFiles(scan.id) for scan in found]


def test_a_person_gets_the_mean_of_their_scans_and_null_for_what_none_measures():
    people = ["0000", "0000", "0000", "0001", "0002"]
    _, scans = listed(zip(people, ["T1w", "T1w", "FLAIR", "T1w", "T1w"], strict=True))
    given = [{HIPPOCAMPUS: 3}, {HIPPOCAMPUS: 4}, {LESIONS: 0}, {HIPPOCAMPUS: 2}]
    for scan, values in zip(scans, given, strict=False):
        write_status(scan.measured, "ok", values=values)
    write_status(scans[-1].measured, "rejected", "The warp folds.")
    gather_measurements()
    inputs = Folds.read(MAIN, None).people.table[[HIPPOCAMPUS, LESIONS]][:4]
    np.testing.assert_array_equal(inputs, [[3.5, 0], [2, np.nan], *[[np.nan] * 2] * 2])
    regions = pd.read_parquet(layout.REGIONS)
    assert regions["volume_ml"].tolist() == [3, 4, 0, 2]
    assert regions["region"].tolist()[1:3] == ["hippocampus_left", "wmh_total"]
    assert pd.read_parquet(layout.MEASUREMENTS)["reason"].iloc[-1] == "The warp folds."
    assert [len(some) for some in Folds.read(MAIN, "measure").people.scans[:3]] == [2, 1, 0]


@pytest.mark.parametrize("stage", ["embed", "measure"])
def test_a_crash_costs_one_scan_unless_most_crash(stage):
    _, scans = listed([(person, "T1w") for person in TABLE["patient"][:3]], inputs={})

    def usable(*statuses):
        for scan, status in zip(scans, statuses, strict=True):
            write_status(scan.embedded if stage == "embed" else scan.measured, status, "Crashed.")
        if stage == "measure":
            gather_measurements()
        return [len(some) for some in Folds.read(MAIN, stage).people.scans[:3]]

    assert usable("ok", "failed", "ok") == [1, 0, 1]
    with pytest.raises(InputError, match=r"2 of the 3 scans could not be .*Crashed"):
        usable("failed", "failed", "ok")


def test_the_voxelwise_model_of_two_groups_is_students_test():
    voxels = np.random.default_rng(0).normal(50, 1, (17, 40))
    ill = np.arange(17) < 7
    found = regress(np.column_stack([ill, np.ones(17), np.zeros(17)]), voxels)
    np.testing.assert_allclose(found.p[0], stats.ttest_ind(voxels[ill], voxels[~ill]).pvalue)


def test_the_report_finds_planted_atrophy_and_leaves_out_small_groups():
    study, scans = listed([(person, "T1w") for person in TABLE["patient"]])
    phantom, random = Phantom.at(8), np.random.default_rng(0)
    for seed, (scan, person) in enumerate(zip(scans, TABLE.itertuples(), strict=True)):
        ill = person.dx == "AD"
        phantom.write(scan, seed, {"AD": ill}, person.age)
        volume = random.normal(4 - 0.02 * (person.age - 70) - 0.6 * ill, 0.15)
        write_status(scan.measured, "ok", values={HIPPOCAMPUS: volume})
    gather_measurements()
    compare_anatomy(MAIN.folder, from_scans=True, minimum=11)
    effects, found = (nib.load(p).get_fdata() for p in map_paths(MAIN.anatomy, "volume", "AD"))
    planted = phantom.regions["AD"]
    assert found[planted & (effects != 0)].all()
    assert (effects[planted] <= 0).all()
    assert found[~planted].sum() < 0.2 * found.sum()
    page = section(Results("main", study, study), simulated=True)
    assert "28 people against 28 controls" in page
    assert "Dementia (DE): 14 people" in page
    assert page.count("<img") == 4
    z = pd.read_parquet(MAIN.anatomy / "deviations.parquet").set_index("diagnosis")["z"]
    assert z["AD"] < -2
    assert abs(z["NC"]) < 0.5

    compare_anatomy(MAIN.folder, from_scans=True, minimum=29)
    page = section(Results("main", study, study), simulated=True)
    assert "<img" not in page
    assert "too few" in page


def test_freesurfers_tables_stand_in_and_only_training_controls_make_the_norms():
    """The layouts are those of asegstats2table and aparcstats2table."""
    random = np.random.default_rng(0)
    size, subjects = random.normal(1.5e6, 1e5, len(TABLE)).round(6), "sub-" + TABLE["patient"]
    aseg = {
        "Measure:volume": subjects,
        "Left-Hippocampus": random.normal(size / 400, 100).round(1),
        "5th-Ventricle": 0.0,
        "EstimatedTotalIntraCranialVol": size,
    }
    thickness = {"lh.aparc.thickness": subjects, "lh_G&S_subcentral_thickness": 2.513, "eTIV": size}
    pd.DataFrame(aseg).to_csv("aseg.txt", sep="\t", index=False)
    pd.DataFrame(thickness).to_csv("lh.thickness.txt", sep="\t", index=False)
    choose(ASKED | {"cohorts": {"x": write_clinic(TABLE, mapping=CLINIC_MAPPING + FREESURFER)}})
    folds = Folds.read(MAIN, None)
    assert folds.people.table["Left-Hippocampus"].tolist() == list(aseg["Left-Hippocampus"])
    assert set(folds.people.table["lh_G&S_subcentral_thickness"]) == {2.513}

    norms = Measured.of(folds, from_scans=False).norms(10)
    norm = next(one for one in norms.norms if one.variable.name == "Left-Hippocampus")
    controls = (TABLE["dx"] == "control") & (folds.table["split"] == "train")
    assert norm.people == controls.sum()
    assert norm.mean[-2] == pytest.approx(size[controls].mean())

    Path(NORMS_FILE).write_text(norms.model_dump_json())
    person = SimpleNamespace(table=folds.people.table[:1].assign(**{"Left-Hippocampus": 2000.0}))
    folder = SimpleNamespace(path=Path.cwd())
    page = panel(SimpleNamespace(folder=folder, person=person, measurements=pd.Series(dtype=float)))
    assert "<th>Left-Hippocampus</th><td>2,000</td>" in page
    assert "&lt;1<" in page
