"""The evaluation steps on whole studies."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import (
    confusion_matrix,
    mutual_info_score,
    recall_score,
    roc_auc_score,
    roc_curve,
)
from studies import MAIN, choose, clinic_table, examine, train, write_clinic

from demdx import layout
from demdx.evaluation.comparisons import paired_rows
from demdx.evaluation.estimates import Estimator
from demdx.evaluation.hidden import cost_rows, scenarios
from demdx.evaluation.maps import write_map
from demdx.evaluation.scored import SCANNER
from demdx.evaluation.shortcuts import check_shortcuts
from demdx.layout import COMPARISONS, AnalysisFiles
from demdx.models.folds import Folds
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import read_scans, write_scans
from demdx.mri.status import write_status
from demdx.reports import confounding, summary
from demdx.reports.results import Results
from demdx.simulate.cohort import EXTERNAL, MEMORY_CLINICS, simulate_cohort
from demdx.storage import write_table
from demdx.tables.task import DIAGNOSIS

pytestmark = pytest.mark.usefixtures("study_folder")
FILES = AnalysisFiles.named("main")


def predicted(model):
    return pd.read_parquet(MAIN.participants).merge(pd.read_parquet(MAIN.predictions(model)))


def simulated(people, design, **settings):
    """Age is drawn afresh: in the simulation it is a real shortcut to FTD."""
    export, _ = simulate_cohort(design, people, seed=1)
    export["NACCAGE"] = np.random.default_rng(0).integers(50, 90, len(export))
    export.to_csv("s.csv", index=False)
    return choose({"cohorts": {"s": {"format": "nacc", "tables": "s.csv"}}} | settings)


def test_metrics_use_each_folds_own_validation_threshold():
    train(choose({"cohorts": {"x": write_clinic(clinic_table(200))}, "models": ["logistic"]}))
    metrics, people = pd.read_parquet(MAIN.metrics), predicted("logistic")
    metrics = metrics.set_index(["model", "set", "label", "metric"]).loc["logistic", "cv"]
    assert metrics.index.is_unique
    ill = people[people["label_DE"] == 1]
    assert metrics.loc[("AD", "auroc_given_dementia"), ["value", "n"]].tolist() == pytest.approx(
        [roc_auc_score(ill["label_AD"], ill["p_AD"] / ill["p_DE"]), 120]
    )
    chosen = pd.read_parquet(FILES.evaluation / "thresholds.parquet").query("label == 'DE'")
    for fold, threshold in enumerate(chosen["threshold"][:5]):
        check = pd.read_parquet(MAIN.fit("logistic", f"fold-{fold}") / "validation.parquet")
        truth = (
            people.set_index("participant_id").loc[check["participant_id"], "label_DE"].to_numpy()
        )
        false, true, _ = roc_curve(truth, check["p_DE"])
        called = (check["p_DE"] >= threshold).to_numpy()
        assert called[truth == 1].mean() - called[truth == 0].mean() == pytest.approx(
            max(true - false)
        )
    called = people["p_DE"] >= chosen["threshold"].to_numpy()[people["fold"].astype(int)]
    assert metrics.loc[("DE", "sensitivity"), "value"] == pytest.approx(
        recall_score(people["label_DE"], called)
    )
    counts = (
        pd.read_parquet(FILES.evaluation / "confusion.parquet").groupby("label")["people"].agg(list)
    )
    assert counts["DE"] == confusion_matrix(people["label_DE"], called).ravel().tolist()[::-1]
    assert (
        counts["stage"]
        == confusion_matrix(people["label_DE"], people["p_DE"] > 0.5).ravel().tolist()
    )


def test_subgroups_and_table_one_hold_what_scikit_learn_and_scipy_find():
    train(choose({"cohorts": {"x": write_clinic(clinic_table(200))}, "models": ["logistic"]}))
    people = predicted("logistic")
    groups = pd.read_parquet(FILES.evaluation / "subgroups.parquet").set_index(
        ["group", "label", "metric"]
    )
    for name, some in {
        "Female": people.query("SEX == 2"),
        "65 to 74": people.query("65 <= NACCAGE < 75"),
    }.items():
        assert groups.loc[(name, "DE", "auroc"), "value"] == pytest.approx(
            roc_auc_score(some["label_DE"], some["p_DE"])
        )
    first = (
        pd.read_parquet(FILES.evaluation / "characteristics.parquet")
        .groupby("characteristic")["p"]
        .first()
    )
    ages = [some for _, some in people.groupby("label_DE")["NACCAGE"]]
    assert first["Age, years"] == pytest.approx(stats.f_oneway(*ages).pvalue)
    assert first["Female"] == pytest.approx(
        stats.chi2_contingency(pd.crosstab(people["SEX"], people["label_DE"])).pvalue
    )


def test_inputs_are_hidden_without_retraining_but_catboost_retrains_on_the_subsets():
    config = {
        "cohorts": {"x": write_clinic(clinic_table(250))},
        "models": ["logistic", "catboost"],
        "evaluation": {"folds": 1, "shapley_people": 0},
    }
    train(study := choose(config))
    examine(study)
    whole = {model: predicted(model) for model in study.models}
    for model, people in whole.items():
        costs = pd.read_parquet(FILES.probes(model) / "missing_data.parquet")
        costs = costs.query("label == 'DE' and metric == 'auroc'").set_index("removed")
        assert costs["reference"].tolist() == pytest.approx(
            [roc_auc_score(people["label_DE"], people["p_DE"])] * 8
        )
        assert (
            costs.loc["neuropsychology", "difference"] < -0.1 < costs.loc["history", "difference"]
        )
        assert costs.loc["0.9", "value"] < costs.loc["0.1", "value"] - 0.1
    row = pd.read_parquet(COMPARISONS).query("label == 'DE' and inputs == 'common subset'").iloc[0]
    train(choose(config | {"models": ["catboost"], "inputs": {"drop": ["csf"]}}))
    alone = predicted("catboost")
    assert row["reference"] == pytest.approx(roc_auc_score(alone["label_DE"], alone["p_DE"]))
    probed = pd.read_parquet(FILES.probes("catboost") / "subsets.parquet")
    np.testing.assert_allclose(probed["p_AD"], alone["p_AD"])


def test_mri_is_judged_among_scanned_people():
    train(choose({"cohorts": {"x": write_clinic(clinic_table(200))}, "models": ["logistic"]}))
    whole = predicted("logistic").assign(scanned=lambda table: table.index < 80)
    without = whole.assign(p_DE=whole["p_DE"].mask(whole["scanned"], 0.5), scanned=False)
    gain = roc_auc_score(whole["label_DE"][:80], whole["p_DE"][:80]) - 0.5
    people = replace(Folds.read(MAIN, None).people, scans=[["scan"]] * 80 + [[]] * 120)
    (scenario,) = (one for one in scenarios(people, 0) if one.removed == "mri")
    assert not any(people.showing(scenario.shown).scans)
    hidden = pd.DataFrame(cost_rows(scenario, without, whole, Estimator(0, 11)))
    retrained = pd.DataFrame(paired_rows(without[::-1][:190], whole, Estimator(0, 11)))
    assert hidden.query("label == 'DE'").iloc[0][["n", "difference"]].tolist() == pytest.approx(
        [80, -gain]
    )
    assert retrained.query("label == 'DE' and metric == 'auroc'")["n"].tolist() == [190, 70]


@pytest.mark.parametrize(("confounded", "flagged"), [(0.9, True), (0, False)])
def test_a_site_confound_is_flagged_and_a_clean_study_is_not(confounded, flagged):
    design = replace(EXTERNAL, confounded=confounded)
    train(study := simulated(1000, design, models=["logistic"]))
    check_shortcuts(MAIN.folder, 0, 11)
    doubts = [
        text
        for heading, text in summary.doubts(Results("main", study, study), False)
        if "shortcut" in heading
    ]
    assert ["site" in text and "DE (" in text for text in doubts] == [True] * flagged
    people = pd.read_parquet(MAIN.participants)
    classes = people[["label_NC", "label_DE"]].assign(ad=people["label_AD"]).astype(str).sum(axis=1)
    found = pd.read_parquet(FILES.shortcuts / "information.parquet").set_index("second")
    assert found.loc["site", "information"] == pytest.approx(
        mutual_info_score(classes, people["site"])
    )


def test_scans_that_show_the_scanner_are_mapped_and_flagged():
    table = clinic_table(150)
    listed = table.assign(participant_id=table["patient"], path=table["patient"] + ".nii")[:120]
    listed.assign(sequence="T1w")[["participant_id", "path", "sequence"]].to_csv(
        "s.tsv", sep="\t", index=False
    )
    for name in listed["path"]:
        Path(name).touch()
    cohort = write_clinic(table) | {"scans": "s.tsv"}
    study = choose({"cohorts": {"x": cohort}, "models": ["logistic"]})
    scans, random, rows = read_scans(layout.FOUND_SCANS), np.random.default_rng(0), []
    for scan in scans:
        ill = table["dx"][int(scan.participant_id)] != "control"
        path = ScanFiles(scan.id).embedding
        path.parent.mkdir(parents=True)
        np.save(path, random.normal(ill, size=(8, 4, 4, 4)))
        write_status(ScanFiles(scan.id).embedded, "ok")
        rows.append((scan.id, "ok", "Siemens" if ill else "GE", 3.0))
    write_scans(scans, layout.GOOD_SCANS)
    write_table(pd.DataFrame(rows, columns=["scan", "status", *SCANNER]), layout.QC)
    train(study)
    check_shortcuts(MAIN.folder, 0, 11, scans_used=True, embedded=True)
    results = Results("main", study, study)
    assert set(confounding.flagged(results).column("shortcut")) == {"cohort, site and scanner"}
    dots = pd.read_parquet(FILES.shortcuts / "map.parquet").query("by == 'scanner'")
    assert dots.groupby("group")["people"].sum().to_dict() == {"GE 3.0": 48, "Siemens 3.0": 72}
    assert results.shortcuts("map_information").one(second="scanner").adjusted > 0.3


def test_shuffled_labels_score_at_chance():
    study = simulated(
        1900,
        MEMORY_CLINICS,
        models=["transformer", "logistic"],
        transformer={"epochs": 8, "width": 32},
    )
    people = pd.read_parquet(MAIN.participants)
    labels = people.filter(like="label_").columns
    people[labels] = people[labels].sample(frac=1, random_state=0).to_numpy()
    write_table(people, MAIN.participants)
    train(study)
    rows = pd.read_parquet(MAIN.metrics).query("metric == 'auroc' and positives >= 50")
    means = (
        rows[rows["label"].isin(DIAGNOSIS.labels)].groupby("model")["value"].agg(["mean", "size"])
    )
    print(means)
    assert (means["size"] >= 8).all()
    assert means["mean"].tolist() == pytest.approx([0.5, 0.5], abs=0.05)


def test_a_map_shows_embeddings_that_gather_by_site(study_folder):
    random, site = np.random.default_rng(0), np.arange(125) // 60
    people = pd.DataFrame({"site": site.astype(str), "stage": random.choice(["NC", "DE"], 125)})
    people = people.assign(cohort="c", scanner=None, label_AD=1.0)
    vectors = random.normal(size=(125, 20)) + 3 * site[:, None]
    write_map(people, vectors.__getitem__, study_folder, Estimator(0, 11))
    found = pd.read_parquet("map_information.parquet").set_index("second")["adjusted"]
    assert found["site"] > 0.4 > 0.05 > found["diagnosis"]
    dots = pd.read_parquet("map.parquet").query("by == 'site'")
    assert dots.groupby("group")["people"].agg(["sum", "min"]).to_numpy().tolist() == [[60, 15]] * 2
