"""CatBoost's categories, and its TreeSHAP values."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import logit
from studies import options, toy_people

from demdx.models.boosting import CatBoost, Columns
from demdx.models.interface import People
from demdx.tables.dictionary import Variable
from demdx.tables.task import DIAGNOSIS


def people(seed):
    """Two of five codes, which lie between the others, make dementia likely."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {"code": random.choice([1.0, 2, 3, 4, 50], 100), "noise": random.random(100)}
    )
    ill = random.random(100) < np.where(table["code"].isin([2, 4]), 0.9, 0.1)
    labels = pd.DataFrame({"DE": ill * 1.0}).reindex(columns=DIAGNOSIS.labels)
    variables = [Variable("code", "history", "category"), Variable("noise", "tests")]
    return People(DIAGNOSIS, variables, table, labels, [[]] * 100)


@pytest.fixture(scope="module")
def model():
    return CatBoost.fit(people(0), people(1), options(method="catboost"))


def test_a_codes_size_means_nothing(model):
    unseen = pd.DataFrame({"code": [0, 2.01, 4.01, 99], "noise": 0.5})
    assert model.predict(replace(people(2).take(np.arange(4)), table=unseen))["DE"].nunique() == 1


def test_grades_keep_their_order_and_one_persons_level_is_not_saved():
    table = pd.DataFrame({"BILLS": [0, 1, 3, 3, np.nan], "town": [7, 7, 8, 9, np.nan]})
    variables = [Variable("BILLS", "faq", "category"), Variable("town", "extra", "category")]
    some = People(DIAGNOSIS, variables, table, table[[]], [[]] * 5)
    columns = Columns.learn(some)
    assert columns.levels == [None, 7]
    np.testing.assert_array_equal(columns.of(some).T, [[0, 1, 3, 3, np.nan], [1, 1, 0, 0, np.nan]])


def test_a_gap_that_training_never_saw_is_the_median_and_not_the_worst_score():
    train, validation = toy_people(61, 0), toy_people(30, 1)
    model = CatBoost.fit(train, validation, options(method="catboost"))
    scores = [np.nan, train.table["score"].median(), -9]
    table = pd.DataFrame({"score": scores, "marker": 0.0, "noise": 0.0})
    gap, median, worst = model.predict(replace(train.take(np.arange(3)), table=table))["DE"]
    assert gap == median < worst


def test_tree_shap_adds_up_to_the_log_odds_less_the_training_mean(model):
    shares = model.tree_shap(people(2), "DE")
    log_odds, usual = (logit(model.predict(people(seed))["DE"]) for seed in (2, 0))
    np.testing.assert_allclose(shares.sum(axis=1), log_odds - usual.mean(), atol=1e-6)
    assert shares["code"].abs().mean() > 3 * shares["noise"].abs().mean()
