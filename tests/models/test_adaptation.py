import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from clinics import (
    NOT_ASKED,
    calibration_error,
    mean_over_labels,
    parent_model,
    scored,
    shifted_clinic,
)
from sklearn.metrics import log_loss
from studies import MAIN, choose, examine, toy_people, train

from demdx.errors import InputError
from demdx.explain.shapley import explain
from demdx.layout import AnalysisFiles
from demdx.models.adaptation import adapt
from demdx.models.borrowed import Borrowed
from demdx.models.folder import ModelFolder
from demdx.models.folds import Folds
from demdx.models.interface import FitOptions
from demdx.models.transformer.model import Transformer
from demdx.prediction.packing import pack_model
from demdx.reports.report import write_report
from demdx.settings import load_study

SMALL = {
    "inputs": {
        "only": ["NACCAGE", "SEX", "neuropsychology", "updrs", "cerebrovascular", "npiq", "faq"]
    }
}


@pytest.fixture(scope="module")
def parent(tmp_path_factory):
    settings = {"transformer": {"epochs": 12, "width": 64}}
    return parent_model(tmp_path_factory.mktemp("parent"), 3000, **SMALL, **settings)


def study_of(parent, adapt, people=400, **more):
    models = [{"from": str(parent), "adapt": adapt}]
    settings = {"transformer": {"epochs": 12, "width": 64}, "evaluation": {"shapley_people": 4}}
    return {"cohorts": shifted_clinic(people, 1), "models": models} | SMALL | settings | more


def test_an_untouched_model_scores_everyone_and_its_inputs_are_checked(study_folder, parent):
    study = choose(study_of(parent, "none"))
    train(study)
    examine(study)
    table = scored("big-untouched")
    assert table["set"].tolist() == ["clinic"] * 400
    thresholds = pd.read_parquet(AnalysisFiles.named("main").evaluation / "thresholds.parquet")
    theirs = ModelFolder.open(parent).manifest.thresholds
    assert thresholds.set_index("label")["threshold"].to_dict() == theirs
    shift = pd.read_parquet(AnalysisFiles.named("main").probes("big-untouched") / "shift.parquet")
    assert set(shift.query("known == 0 and known_there > 0.5")["input"]) == set(NOT_ASKED)
    # Scores are lower in this clinic, where more have dementia, but only these have shifted.
    flagged = set(shift.query("shifted and shift > 0.3")["input"])
    assert {"ANIMALS", "VEG"} <= flagged
    assert shift["shifted"].mean() < 0.15
    page = write_report(study, scans_used=False)[0].read_text()
    assert "Missing in clinic" in page
    assert "Nobody was trained on" in page


def test_recalibration_repairs_and_finetuning_beats_both_others(study_folder, parent):
    models = [{"from": str(parent), "adapt": how} for how in ("recalibrate", "finetune")]
    study = choose(study_of(parent, "none", models=models))
    assert study.models == ["big-recalibrated", "big-untouched", "transformer", "big-finetuned"]
    train(study)
    errors = {model: mean_over_labels(calibration_error, model) for model in study.models}
    losses = {model: mean_over_labels(log_loss, model) for model in study.models}
    assert errors["big-recalibrated"] < 0.045 < 0.08 < errors["big-untouched"]
    assert losses["big-finetuned"] < min(losses["big-untouched"], losses["transformer"])

    for model in ("big-recalibrated", "big-finetuned"):
        pack_model(MAIN.folder, model, 0, 11, parent=study.parents[model])
        saved = ModelFolder.open(shutil.copytree(MAIN.model(model), study_folder / model))
        assert ModelFolder.open(parent).digest in saved.manifest.parent
        assert saved.manifest.simulated
        assert "simulated people from big" in saved.manifest.parent
        assert saved.manifest.who == "people"  # These were not packed as simulated.
        folds = Folds.read(MAIN, None, parent=study.parents[model])
        validation = pd.read_parquet(MAIN.fit(model, "final") / "validation.parquet")
        chances = saved.model.predict(folds.train_and_validation("final")[1])
        np.testing.assert_allclose(chances["AD"], validation["p_AD"], atol=1e-6)


def without_mci(people):
    kept = people.take((people.labels["MCI"] == 0).to_numpy())
    return replace(kept, labels=kept.labels.assign(MCI=np.nan))


@pytest.mark.parametrize("how", ["recalibrate", "finetune"])
@pytest.mark.parametrize("lacking", ["parent", "clinic"])
def test_a_stage_that_only_one_side_has_is_added_or_dropped(how, lacking):
    theirs, ours, fresh = (toy_people(600, seed) for seed in range(3))
    if lacking == "parent":
        theirs = without_mci(theirs)
    else:
        ours, fresh = without_mci(ours), without_mci(fresh)
    options = FitOptions("", 0, "cpu", {"epochs": 2, "width": 8})
    model = adapt(Transformer.fit(theirs, theirs, options), how, ours, ours, options)
    chances, truth = model.predict(fresh), fresh.labels.fillna(0)
    for stage in fresh.task.stages:
        assert calibration_error(truth[stage].to_numpy(), chances[stage].to_numpy()) < 0.05
    told = explain(model, fresh.take(np.arange(1)), 2, 0)
    total = told.baseline + told.values[0].sum(axis=0)
    np.testing.assert_allclose(total, chances.loc[0, told.labels], atol=1e-5)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"task": "conversion"}, "not for the task of conversion"),
        ({"crosswalk": False}, "needs `crosswalk: true`"),
        ({"models": [{"from": "."}]}, r"at models\.0.*not a model folder"),
        ({"models": [{"from": ".", "adapts": "none"}]}, "Did you mean 'adapt'"),
        ({"models": [{"from": "results/big"}]}, "Copy it out of `results`"),
    ],
)
def test_a_model_that_does_not_suit_the_study_is_refused(study_folder, parent, change, message):
    shutil.copytree(parent, "results/big")
    with pytest.raises(InputError, match=message):
        load_study(study_of(parent, "none", people=5, **change), "config.yaml")


def test_folders_of_one_name_must_be_told_apart(study_folder, parent):
    models = [{"from": str(parent)}, {"from": str(shutil.copytree(parent, "other/big"))}]
    with pytest.raises(InputError, match="Give each a `name`"):
        load_study(study_of(parent, "none", people=5, models=models), "config.yaml")
    assert Borrowed(**models[1], name="other").models().keys() == {"other-untouched"}
