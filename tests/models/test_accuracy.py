"""The default transformer against known optima, and against a baseline on real data."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.special import expit, softmax
from scipy.stats import norm
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies import MAIN, choose, options, toy_people, train

from demdx.errors import InputError
from demdx.models.interface import People
from demdx.models.transformer.model import Transformer
from demdx.selection.plan import Plan
from demdx.tables.dictionary import Variable
from demdx.tables.task import Task

TASK = Task(stages=("STABLE", "CONVERTER"), causes=())
LOG_ODDS = {
    "many weak inputs": lambda x: x.sum(axis=1) * 0.4,
    "thresholds": lambda x: 3.0 * (x[:, 0] > 0.5) + 3.0 * (x[:, 1] < -0.3) - 2,
    "an interaction": lambda x: 2.5 * x[:, 0] * (x[:, 1] > 0) - x[:, 0] + x[:, 1],
}


def drawn(log_odds, count, seed):
    """Return people with 20 inputs, and their true chances."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(count, 20))).add_prefix("x")
    chances = expit(log_odds(table.to_numpy()))
    ill = (random.random(count) < chances) * 1.0
    labels = pd.DataFrame({"STABLE": 1 - ill, "CONVERTER": ill})
    return People(TASK, [Variable(n, "a") for n in table], table, labels, [[]] * count), chances


@pytest.mark.parametrize("kind", LOG_ODDS)
def test_each_kind_of_table_is_learnt_nearly_as_well_as_can_be(kind):
    sizes = enumerate([1500, 500, 2000])
    (learn, _), (check, _), (test, best) = (drawn(LOG_ODDS[kind], n, seed) for seed, n in sizes)
    chances = Transformer.fit(learn, check, options(epochs=256)).predict(test)["CONVERTER"]
    truth = test.labels["CONVERTER"]
    assert roc_auc_score(truth, chances) > roc_auc_score(truth, best) - 0.03
    assert abs(chances - best).mean() < 0.09


@pytest.mark.parametrize("part", [{"trees": False}, {"learning_rate": 1e-9}])
def test_a_cause_with_no_sign_of_its_own_is_found_by_ruling_out_the_others(part):
    """The network alone learns this, and so does the blend beside an untrained one."""
    task, random = Task(stages=("NC", "DE"), causes=tuple("ABCDEF")), np.random.default_rng(0)
    has = np.eye(6)[random.integers(6, size=7000)]
    signs = 2 * has[:, 1:] + random.normal(size=(7000, 5))
    best = softmax(np.pad(2 * signs - 2, ((0, 0), (1, 0))), axis=1)
    table = pd.DataFrame(signs).add_prefix("x")
    labels = pd.DataFrame(has, columns=task.causes).assign(NC=0.0, DE=1.0)[list(task.labels)]
    people = People(task, [Variable(n, "a") for n in table], table, labels, [[]] * 7000)
    learn, check, test = map(people.take, np.split(np.arange(7000), [3000, 4000]))
    chances = Transformer.fit(learn, check, options(epochs=60, **part)).predict(test)["A"]
    plain = LogisticRegression().fit(learn.table, learn.labels["A"]).predict_proba(test.table)
    errors = [abs(one - best[4000:, 0]).mean() for one in (chances, plain[:, 1])]
    assert errors[0] < 0.7 * errors[1]


def test_chances_stay_calibrated_when_most_inputs_are_hidden():
    sizes = enumerate([1500, 500, 4000])
    learn, check, test = (drawn(LOG_ODDS["thresholds"], n, seed)[0] for seed, n in sizes)
    model = Transformer.fit(learn, check, options(epochs=40))
    chances = model.predict(test.showing(np.arange(21) == 0))["CONVERTER"]
    high, low = norm.cdf(-0.3) * expit([4, 1]) + norm.sf(-0.3) * expit([1, -2])
    assert abs(chances - np.where(test.table["x0"] > 0.5, high, low)).mean() < 0.09


def test_a_person_of_whom_nothing_is_known_gets_the_prevalence():
    """As with the MMSE, the well score alike, so halfway between the two means looks ill."""
    people, _ = drawn(lambda x: 0 * x[:, 0], 600, 0)
    ill = people.labels["CONVERTER"]
    people.table["x0"] = people.table["x0"] * (0.3 + 3 * ill) - 4 * ill
    learn, check = map(people.take, np.split(np.arange(600), [500]))
    model = Transformer.fit(learn, check, options(epochs=1))
    assert model.predict(learn.blank())["CONVERTER"][0] == pytest.approx(ill[:500].mean(), abs=0.03)


def test_many_people_get_the_same_answers_on_several_threads():
    model = Transformer.fit(toy_people(90, 0), toy_people(30, 1), options(epochs=5))
    people, before = toy_people(7000, 2), torch.get_num_threads()
    alone = [model.predict(people.take(rows)) for rows in np.split(np.arange(7000), 7)]
    torch.set_num_threads(3)
    try:
        together = model.predict(people)
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)
    np.testing.assert_allclose(together, pd.concat(alone), atol=1e-6)


def test_no_value_of_one_person_is_kept():
    learn = toy_people(101, 0)
    learn.table["noise"] = np.where(np.arange(101) < 2, 1234.5, np.nan)
    learn.table.loc[0, "marker"] = 98765
    model = Transformer.fit(learn, toy_people(30, 1), options(epochs=20))
    encoding, parts = model.description.encoding, model.parts
    assert (model.used_inputs(), encoding.categories) == (["score", "marker"], {"marker": [0, 1]})
    mean, spread = encoding.numbers["score"]
    kept = np.concatenate([parts.linear.shapes.ravel(), parts.blend.trees.cuts]) * spread + mean
    values = np.sort(learn.table["score"])
    telling = np.concatenate([values, (values[1:] + values[:-1]) / 2])
    assert abs(kept[:, None] - telling).min() > 2e-6
    with pytest.raises(InputError, match="no input that 5 training people share"):
        Transformer.fit(learn.showing(np.arange(4) == 2), learn, options())


def test_a_refit_learns_from_the_validation_people_of_small_studies_only():
    learn, check, test = toy_people(12, 0), toy_people(150, 1), toy_people(90, 2)
    learn = replace(learn, table=learn.table.assign(marker=np.nan))
    model = Transformer.fit(learn, check, options(epochs=20))
    ill = test.labels["DE"] == 1
    areas = [
        roc_auc_score(test.labels["AD"][ill], one.predict(test).eval("AD / DE")[ill])
        for one in (model, model.refit(learn, check, options()))
    ]
    assert areas[0] < 0.75 < 0.99 < areas[1]
    large = Transformer.fit(learn, check, options(epochs=1, refit_under=12))
    assert large.refit(learn, check, options()) is large


def test_oasis1_dementia_is_as_good_as_logistic_regression(shared, study_folder):
    """The baseline is scikit-learn's, and trains on all four folds that are not tested."""
    cohort = {"format": "oasis1", "tables": shared / "data/oasis/oasis_cross-sectional.csv"}
    train(choose({"cohorts": {"o": cohort}, "people": {"include": {"NACCAGE": {"min": 60}}}}))
    people = pd.read_parquet(MAIN.participants).merge(
        pd.read_parquet(MAIN.predictions("transformer"))
    )
    inputs = [variable.name for variable in Plan.read(MAIN.plan).variables]
    assert len(people) == 198
    assert not any("CDR" in name for name in inputs)
    baseline = make_pipeline(SimpleImputer(), StandardScaler(), LogisticRegression())
    folds, truth = PredefinedSplit(people["fold"]), people["label_DE"]
    theirs = cross_val_score(baseline, people[inputs], truth, cv=folds, scoring="roc_auc")
    ours = [roc_auc_score(fold["label_DE"], fold["p_DE"]) for _, fold in people.groupby("fold")]
    assert np.mean(ours) > np.mean(theirs) - 0.01
