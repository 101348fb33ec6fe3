import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import average_precision_score, roc_auc_score
from studies import MAIN, choose, clinic_table, train, write_clinic

from demdx.evaluation.metrics import Question, score
from demdx.evaluation.ranking import Ranking


@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 5), st.integers(0, 3)), max_size=30))
def test_areas_match_scikit_learn_with_ties_and_weights(rows):
    truth, scores, weights = np.array([(0, 2, 1), (1, 3, 1), *rows], float).T
    ranking = Ranking.of(truth, scores, weights[None])
    drawn = [np.repeat(column, weights.astype(int)) for column in (truth, scores)]
    assert ranking.auroc()[0] == pytest.approx(roc_auc_score(*drawn))
    assert ranking.aupr()[0] == pytest.approx(average_precision_score(*drawn))


def test_the_interval_has_the_width_that_delong_gives():
    random = np.random.default_rng(0)
    truth = np.repeat([0.0, 1.0], 300)
    scores = random.normal(truth)
    wins = scores[300:, None] > scores[:300]
    error = np.sqrt((wins.mean(axis=0).var() + wins.mean(axis=1).var()) / 300)
    auroc, _ = score(Question("test", "DE", "", truth, scores), seed=0)
    assert auroc["low"] == pytest.approx(wins.mean() - 1.96 * error, abs=0.005)
    assert auroc["high"] == pytest.approx(wins.mean() + 1.96 * error, abs=0.005)


def test_one_class_gives_a_reason_and_no_number():
    auroc, aupr = score(Question("test", "PRD", "", np.zeros(5), np.arange(5.0)), seed=0)
    assert np.isnan([auroc["value"], aupr["value"]]).all()
    assert auroc["note"] == "no positives"


def test_the_table_scores_causes_both_ways(study_folder):
    train(choose({"cohorts": {"x": write_clinic(clinic_table(100))}, "models": ["logistic"]}))
    metrics = pd.read_parquet(MAIN.metrics).set_index(["label", "metric"])
    people = pd.read_parquet(MAIN.participants).merge(pd.read_parquet(MAIN.predictions("logistic")))
    ill = people[people["label_DE"] == 1]
    assert set(metrics.index.get_level_values("label")) == {"NC", "DE", "AD"}
    assert metrics.loc[("AD", "auroc"), ["value", "n"]].tolist() == pytest.approx(
        [roc_auc_score(people["label_AD"], people["p_AD"]), 100]
    )
    assert metrics.loc[("AD", "aupr_given_dementia"), ["value", "n"]].tolist() == pytest.approx(
        [average_precision_score(ill["label_AD"], ill["p_AD"] / ill["p_DE"]), 60]
    )
