"""The baselines' encoding and imputation against scikit-learn's, and their awkward cases."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.impute import KNNImputer, SimpleImputer
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from studies import options, toy_people

from demdx.models import features
from demdx.models.baselines import RECIPES, Baseline
from demdx.models.features import Encoder, NeighbourEncoder
from demdx.models.rusboost import RusBoost
from demdx.tables.task import Task


def fit(method, train, seed=0):
    return Baseline.fit(train, train, options(seed, method))


def test_the_encoding_is_scikit_learns():
    learn, people = toy_people(60, 0), toy_people(30, 1)
    learn.table.loc[:5, "marker"], people.table.loc[:3, "marker"] = np.nan, [np.nan, 7, 0, 1]
    peer = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["score", "noise"]),
        (OneHotEncoder(handle_unknown="ignore"), ["marker"]),
    )
    expected = peer.fit(learn.table).transform(people.table)
    np.testing.assert_allclose(Encoder.learn(learn).encode(people), expected, atol=1e-12)


def test_gaps_are_filled_as_by_scikit_learn_when_the_training_people_have_none(monkeypatch):
    monkeypatch.setattr(features, "ROWS_AT_ONCE", 7)
    learn, people = toy_people(60, 0), toy_people(30, 1)
    learn.table["noise"] = np.random.default_rng(5).normal(size=60)
    people.table.loc[::4, "marker"] = np.nan
    people.table.loc[0] = np.nan
    peer = make_column_transformer(
        (StandardScaler(), ["score", "noise"]),
        (OneHotEncoder(handle_unknown="ignore"), ["marker"]),
    ).fit(learn.table)
    gappy = peer.transform(people.table)
    gappy[people.table["marker"].isna(), 2:] = np.nan
    expected = KNNImputer().fit(peer.transform(learn.table)).transform(gappy)
    np.testing.assert_allclose(NeighbourEncoder.learn(learn, 0).encode(people), expected, atol=1e-9)


def test_logistic_regression_stops_at_its_optimum():
    model = fit("logistic", train := toy_people(90, 0))
    matrix, found = model.encoder.encode(train), model.estimators["DE"]
    errors = expit(matrix @ found.coef_[0] + found.intercept_) - train.labels["DE"]
    np.testing.assert_allclose(errors @ matrix + found.coef_[0], 0, atol=1e-6)


def test_the_support_vector_classifier_has_the_radial_kernel():
    model = fit("svc", train := toy_people(60, 0))
    matrix = model.encoder.encode(train)
    projected = model.projection.transform(matrix)
    expected = rbf_kernel(matrix, gamma=1 / (matrix.shape[1] * matrix.var()))
    np.testing.assert_allclose(projected @ projected.T, expected, atol=1e-6)


def test_rusboost_learns_a_rare_label_from_many_weak_inputs():
    random, truth = np.random.default_rng(0), np.arange(3000) % 20 == 0
    inputs = random.normal(0.5 * truth[:, None], size=(3000, 8))
    chances = RusBoost().fit(inputs[:1000], truth[:1000] * 1).predict_proba(inputs[1000:])[:, 1]
    best = roc_auc_score(truth[1000:], inputs[1000:].sum(axis=1))
    assert roc_auc_score(truth[1000:], chances) > best - 0.07
    assert recall_score(truth[1000:], chances > 0.5) > 0.5  # Balanced, though one in 20 has it.


def test_a_cut_off_rests_on_the_best_single_input():
    train, people = toy_people(90, 0), toy_people(30, 1)
    train.labels["NC"], train.labels["MCI"] = 1 - train.labels["DE"], np.nan
    chances = fit("cutoff", train).predict(people)
    assert chances["DE"].corr(people.table["score"], "spearman") == pytest.approx(-1)
    assert roc_auc_score(people.table["marker"], chances["AD"] / chances["DE"]) == 1


@pytest.mark.parametrize("method", RECIPES)
def test_any_task_is_learnt_and_a_rare_label_is_given_its_share(method):
    def renamed(seed):
        people = toy_people(60, seed)
        late = people.labels["DE"]
        labels = pd.DataFrame({"EARLY": 1 - late, "LATE": late, "RARE": late * (late.index < 6)})
        return replace(people, task=Task(("EARLY", "LATE"), ("RARE",)), labels=labels)

    people = renamed(1)
    chances = fit(method, renamed(0)).predict(people)
    assert roc_auc_score(people.labels["LATE"], chances["LATE"]) > 0.85
    np.testing.assert_allclose(chances["EARLY"] + chances["LATE"], 1)
    np.testing.assert_allclose(chances["RARE"], chances["LATE"] * 2 / 20)
    assert chances.equals(fit(method, renamed(0)).predict(people))


@pytest.mark.filterwarnings("ignore:invalid value encountered in divide")  # In PCA's summary.
@pytest.mark.parametrize("method", RECIPES)
def test_inputs_that_say_nothing_give_everyone_the_same(method):
    train = toy_people(30, 0)
    train.table[:] = 1.0
    chances = fit(method, train).predict(train)
    assert chances.notna().all(axis=None)
    np.testing.assert_allclose(chances.std(), 0, atol=1e-9)
