"""The default transformer against a known optimum, and against a baseline on real data."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies import MAIN, choose, train

from demdx import layout
from demdx.models.fit import fit_model
from demdx.selection.plan import Plan
from demdx.simulate.study import simulate_tables

pytestmark = pytest.mark.usefixtures("study_folder")


def test_simulated_stages_come_close_to_the_best_possible():
    simulate_tables(people=2000, external=1000, seed=5)
    cohort = {"format": "nacc", "tables": layout.SIMULATED_NACC}
    train(choose({"cohorts": {"sim": cohort}, "transformer": {"epochs": 40}}))
    people = pd.read_parquet(MAIN.participants).set_index("participant_id")
    ours = pd.read_parquet(MAIN.predictions("transformer")).set_index("participant_id")
    best = pd.read_parquet(layout.SIMULATED_TRUTH).set_index("participant_id").loc[ours.index]
    for label in ("NC", "MCI", "DE", "AD"):
        truth = people.loc[ours.index, f"label_{label}"]
        gap = roc_auc_score(truth, best[f"p_{label}"]) - roc_auc_score(truth, ours[f"p_{label}"])
        assert -0.02 < gap < 0.06, label


def test_oasis1_dementia_is_within_reach_of_logistic_regression(shared):
    """The baseline is scikit-learn's, and trains on all four folds that are not tested."""
    cohort = {"format": "oasis1", "tables": shared / "data/oasis/oasis_cross-sectional.csv"}
    baseline = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression())
    ours, theirs = [], []
    for seed in range(3):
        config = {"cohorts": {"o": cohort}, "people": {"include": {"NACCAGE": {"min": 60}}}}
        choose(config | {"seed": seed})
        people, plan = pd.read_parquet(MAIN.participants), Plan.read(MAIN.plan)
        inputs = [variable.name for variable in plan.variables]
        assert len(people) == 198
        assert not any("CDR" in name for name in inputs)
        folds, truth = PredefinedSplit(people["fold"]), people["label_DE"]
        theirs += list(
            cross_val_score(baseline, people[inputs], truth, cv=folds, scoring="roc_auc")
        )
        for fold in range(5):
            fit_model(MAIN.folder, "transformer", f"fold-{fold}", {}, seed, "cpu")
            scored = pd.read_parquet(
                MAIN.fit("transformer", f"fold-{fold}") / "predictions.parquet"
            )
            ours.append(roc_auc_score(truth[people["fold"] == fold], scored["p_DE"]))
    print(f"Mean AUROC: transformer {np.mean(ours):.3f}, logistic regression {np.mean(theirs):.3f}")
    assert np.mean(ours) > np.mean(theirs) - 0.03
