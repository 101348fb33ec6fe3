"""A study with fusion, from its inner fits to its report, on coarse simulated heads."""

from dataclasses import replace
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
import torch
from phantom import Phantom
from studies import MAIN, choose, clinic_table, options, write_clinic

from demdx import layout
from demdx.evaluation.estimates import Estimator
from demdx.explain.fusion import probe
from demdx.explain.probe import Fitted
from demdx.layout import AnalysisFiles
from demdx.models.boosting import CatBoost
from demdx.models.cnn.model import Cnn
from demdx.models.fit import fit_model
from demdx.models.folds import Folds
from demdx.models.fusion.inner import fit_inner_cnn
from demdx.models.fusion.model import Fusion
from demdx.models.fusion.parts import PARTS, SCORES_FILE, parts_of
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import Scan, write_scans
from demdx.reports.charts import Gallery
from demdx.reports.methods.fusion import section
from demdx.reports.results import Results
from demdx.selection.plan import Plan

FIT, MINIMUM, PROBES = "fold-0", 5, AnalysisFiles.named("main").probes("fusion")
CNN = {"epochs": 8, "batch_size": 8}


def scanned_study(people, phantom, severity, **settings):
    """All but every tenth person have a scan. `ratings.csv` has the true atrophy of each."""
    study = choose({"cohorts": {"x": write_clinic(clinic_table(people))}} | settings)
    table, random = pd.read_parquet(MAIN.participants), np.random.default_rng(0)
    grades = severity * random.uniform(0.7, 1.3, people) * table["label_DE"]
    causes = table["label_AD"].map({1: "AD", 0: "FTD"})
    rows = {f"x/{row}_T1w": row for row in range(people) if row % 10}
    for scan, row in rows.items():
        phantom.write(ScanFiles(scan), row, {causes[row]: grades[row]})
    alike = {"cohort": "x", "participant_id": "", "sequence": "T1w", "source": "", "path": Path()}
    write_scans([Scan(id=scan, **alike) for scan in rows], layout.MEASURED_SCANS)
    plan = Plan.read(MAIN.plan).model_copy(update={"scans": rows})
    MAIN.plan.write_text(plan.model_dump_json())
    rated = table[["participant_id"]].assign(measure="<b>MTA", region="Temporal lobe")
    rated.assign(rating=grades * (causes == "AD")).to_csv("ratings.csv", index=False)
    return study


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    """Return the study, the fitted model, and the rows that each CNN was trained on."""
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("study"))
        evaluation = {"folds": 1, "minimum_group": MINIMUM}
        study = scanned_study(100, Phantom.at(8), 4, models=["fusion"], evaluation=evaluation)
        fit, seen = Cnn.fit, []
        patch.setattr(Cnn, "fit", lambda *given: seen.append(given[0].table.index) or fit(*given))
        fit_model(MAIN.folder, "cnn", FIT, CNN, 0, "cpu")
        for part in range(PARTS):
            fit_inner_cnn(MAIN.folder, FIT, part, CNN | {"epochs": 2}, 0, "cpu")
        fit_model(MAIN.folder, "fusion", FIT, {}, 0, "cpu", parts_of(MAIN, FIT))
        model = Fusion.load(MAIN.fit("fusion", FIT) / "model")
        fitted = Fitted(Folds.read(MAIN, "measure"), {FIT: model}, Path("ratings.csv"))
        probe(fitted, Estimator(0, MINIMUM), PROBES)
        yield study, model, seen


def test_each_training_person_is_scored_once_by_a_cnn_that_saw_only_other_training_people(finished):
    train, _ = Folds.read(MAIN, "measure").train_and_validation(FIT)
    scanned = set(train.table.index[train.present()[:, -1]])
    scored = [pd.read_parquet(part / SCORES_FILE)["row"] for part in parts_of(MAIN, FIT)[1:]]
    assert sorted(pd.concat(scored)) == sorted(scanned)
    for rows, seen in zip(scored, finished[2][1:], strict=True):
        assert set(seen) == scanned - set(rows)


def test_others_get_the_folds_cnn_or_without_a_scan_the_tables_alone(finished):
    folds = Folds.read(MAIN, "measure")
    test = folds.held_out(FIT)
    ours, cnn = (
        pd.read_parquet(MAIN.fit(m, FIT) / "predictions.parquet") for m in ("fusion", "cnn")
    )
    pd.testing.assert_frame_equal(ours.filter(like="score_"), cnn.filter(like="score_"))
    np.testing.assert_array_equal(finished[1].predict(test)["AD"], ours["p_AD"])
    tables = CatBoost.fit(*folds.train_and_validation(FIT), options(method="catboost"))
    same = np.isclose(tables.predict(test)["DE"], ours["p_DE"], rtol=1e-9)
    assert 0 < same.sum() < len(test)
    assert same.tolist() == [not scans for scans in test.scans]
    nobody = replace(test, scans=[[]] * len(test))
    np.testing.assert_array_equal(finished[1].predict(nobody)["DE"], tables.predict(test)["DE"])


def test_group_maps_sum_to_the_groups_score_and_regions_agree_with_the_truth(finished):
    cnn, test = finished[1].cnn, Folds.read(MAIN, "measure").held_out(FIT)
    ill = test.take((test.labels["DE"] == 1).to_numpy())
    scans = [own[0] for own in Folds.read(MAIN, "measure").people.scans if own]
    usual = torch.stack([cnn.description.grid.read(scan).float() for scan in scans]).mean(dim=0)
    change = cnn.scores(ill)["DEMO"].mean() - cnn.scorer.of_image(usual)[0].item()
    found = nib.load(PROBES / "deeplift_DEMO_DE.nii.gz").get_fdata().sum()
    assert found == pytest.approx(change, abs=1e-3)
    agreed = pd.read_parquet(PROBES / "deeplift_ratings.parquet").set_index("score")
    assert agreed.loc["DEMO", "statistic"] > 0
    assert agreed.loc["DEMO", "p"] < 0.05
    people = pd.read_parquet(PROBES / "deeplift.parquet").merge(pd.read_parquet(MAIN.participants))
    people = people[(people["score"] == "DEMO") & (people["label_DE"] == 1)]
    network = pd.read_parquet(PROBES / "deeplift_network.parquet")
    link = network.query("score == 'DEMO' and diagnosis == 'DE'").iloc[0]
    expected = np.corrcoef(people[link["region"]], people[link["other"]])[0, 1]
    assert link["correlation"] == pytest.approx(expected)


def test_the_report_shows_only_groups_that_are_large_enough(finished):
    study = finished[0]
    results = Results("main", study.every_analysis["main"], study)
    page = section(results, Gallery(Path(), "main", simulated=True), "fusion")
    sizes = (
        pd.read_parquet(PROBES / "deeplift_regions.parquet").groupby("diagnosis")["people"].max()
    )
    assert sorted(sizes.index) == ["AD", "DE", "NC"]  # Too few held-out people have FTD.
    assert page.count("<img") == len(list(PROBES.glob("*.nii.gz"))) == 3
    assert "&lt;b&gt;MTA" in page
    assert "DEMO score" in page
