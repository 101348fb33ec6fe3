"""A study with `svm` and `cutoff`, from simulated maps to the report and the radar plot."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from grey_people import measured
from phantom import Phantom
from sklearn.metrics import recall_score, roc_auc_score
from studies import CLINIC_MAPPING, MAIN, choose, clinic_table, examine, train, write_clinic

from demdx import layout
from demdx.models.folder import ModelFolder
from demdx.models.folds import Folds
from demdx.morphometry.gather import gather_measurements
from demdx.morphometry.inputs import variables
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import read_scans, write_scans
from demdx.mri.status import write_status
from demdx.prediction.packing import pack_model
from demdx.reports.case import Case
from demdx.reports.methods.svm import panel
from demdx.reports.report import write_report

TABLE, SCANNED = clinic_table(100), 90
MAPPING = CLINIC_MAPPING + "  FTD: {column: dx, positive: [FTD], negative: [control, AD]}\n"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("study"))
        people = TABLE.set_index("patient", drop=False)[:SCANNED]
        paths = people["patient"] + ".nii"
        for path in paths:
            Path(path).touch()
        listed = {"participant_id": people["patient"], "path": paths, "sequence": "T1w"}
        pd.DataFrame(listed).to_csv("s.tsv", sep="\t", index=False)
        cohort = write_clinic(TABLE, mapping=MAPPING) | {"scans": "s.tsv"}
        evaluation = {"folds": 1, "minimum_group": 3, "shapley_people": 0}
        study = choose(
            {"cohorts": {"x": cohort}, "models": ["svm", "cutoff"], "evaluation": evaluation}
        )
        write_scans(scans := read_scans(layout.FOUND_SCANS), layout.GOOD_SCANS)
        phantom, random = Phantom.at(8), np.random.default_rng(0)
        for scan in scans:
            dx, age = people.loc[scan.participant_id, ["dx", "age"]]
            measured(phantom, ScanFiles(scan.id), random, {} if dx == "control" else {dx: 0.6}, age)
            write_status(ScanFiles(scan.id).status, "ok", checksum="c")
        gather_measurements()
        train(study)
        examine(study)
        write_report(study, scans_used=False)
        yield study


def test_the_report_has_the_maps_the_pairs_and_what_was_left_out(finished):
    page = (layout.REPORT / "index.html").read_text()
    assert page.count("<img") == 3
    assert "LBD is left out of every fit" in page
    assert "removed first: age, sex, head size" in page
    assert re.search(r"most for AD in: [^.]*(Hippocampus|Amygdala|Entorhinal)", page)
    scored = pd.read_parquet(MAIN.predictions("svm")).merge(pd.read_parquet(MAIN.participants))
    assert scored["p_AD"].isna().equals(scored["participant_id"].astype(int) >= SCANNED)
    ill = scored.query("label_DE == 1").dropna(subset="p_AD")
    area = roc_auc_score(ill["label_FTD"], ill["score_FTD_vs_AD"])
    row = rf"FTD against AD\s*</th>\s*<td>{ill['label_FTD'].sum():.0f}\b.*?{area:.3f}"
    assert re.search(row, page, re.DOTALL)


def test_a_tests_cut_off_comes_from_training_people_and_is_scored_on_others(finished):
    rows = pd.read_parquet(MAIN.folder / "probes/cutoff/cutoffs.parquet")
    found = rows.set_index(["label", "input"]).loc["DE", "NACCMMSE"]
    people = dict(list(pd.read_parquet(MAIN.participants).groupby("split")))

    def balanced(some, cutoff):
        return recall_score(some["label_DE"], some["NACCMMSE"] < cutoff, average="macro")

    best = max(balanced(people["train"], cutoff) for cutoff in range(32))
    assert balanced(people["train"], found["cutoff"]) == best
    assert not found["above"]
    test = people["test"]
    assert found["value"] == pytest.approx(roc_auc_score(test["label_DE"], -test["NACCMMSE"]))
    assert found[["sensitivity", "specificity"]].mean() == balanced(test, found["cutoff"])


def test_the_radar_plot_has_an_axis_for_each_diagnosis_and_two_for_lesions(finished):
    pack_model(MAIN.folder, "svm", 0, 3)
    folder = ModelFolder.open(MAIN.model("svm"))
    person = Folds.read(MAIN, "measure").people.take(np.array([1]))
    volumes = pd.Series(5.0, [variable.name for variable in variables()])
    volumes[["wmh_frontal_ml", "wmh_temporal_ml"]] = 0, 90

    def reaches(drawing):
        points = re.findall(r"<circle[^>]*translate\((.*?),(.*?)\)", drawing)
        return np.hypot(*np.array(points, float).T) / 100

    case = Case(folder, person, volumes)
    expected = [*case.answer[["NC", "AD", "FTD"]], 0, 1]
    np.testing.assert_allclose(reaches(panel(case)), expected, atol=0.005)
    bare = panel(
        Case(folder, person.showing(np.array([v.name != "NACCAGE" for v in person.inputs])))
    )
    assert (len(reaches(bare)), bare.count("no FLAIR</text>")) == (3, 2)
    assert "Without this person's age," in bare
