"""Usefulness, naming one diagnosis and unequal coverage, against scikit-learn and by hand."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import (
    accuracy_score,
    cohen_kappa_score,
    f1_score,
    matthews_corrcoef,
    precision_score,
    recall_score,
    roc_auc_score,
)

from demdx.evaluation import differential, readers
from demdx.evaluation.comparisons import paired_rows, within_reach
from demdx.evaluation.curves import curves
from demdx.evaluation.estimates import Estimator
from demdx.evaluation.questions import STAGES, ask
from demdx.evaluation.usefulness import predictive_rows, useful_rows
from demdx.tables.task import EVERY_TASK

ESTIMATOR = Estimator(0, 5)
KINDS = ["NC", "MCI", "AD", "FTD", "VD"]


def scored(seed=0, kinds=KINDS, count=200):
    """People of the five `KINDS`, as a model that knows `kinds` scores them."""
    random, truth = np.random.default_rng(seed), np.resize(KINDS, count)
    labels = pd.get_dummies(truth, dtype=float)
    chances = np.exp(2 * labels + random.normal(size=labels.shape))[kinds]
    chances = chances.div(chances.sum(axis=1), axis=0)
    parts = [
        one.assign(DE=one.filter(KINDS[2:]).sum(axis=1))
        .reindex(columns=EVERY_TASK.labels)
        .add_prefix(prefix)
        for one, prefix in ((labels, "label_"), (chances, "p_"))
    ]
    return pd.concat(parts, axis=1).assign(
        cohort="c",
        participant_id=np.arange(count).astype(str),
        set="test",
        scanned=True,
        snr=np.arange(count),
        stage=np.where(np.isin(truth, KINDS[2:]), "DE", truth),
        primary_diagnosis=truth,
    )


def four_way(people, prefix):
    stage = people[[prefix + name for name in ("NC", "MCI", "DE")]].idxmax(axis=1)
    cause = np.where(people[prefix + "AD"] >= people[prefix + "DE"] / 2, "AD", "nADD")
    return np.where(stage == prefix + "DE", cause, stage.str.removeprefix(prefix))


def test_usefulness_by_hand():
    # From the top: 12 right, 1 wrong, 7 right, and then 20 negatives with one positive second.
    truth = [1] * 12 + [0] + [1] * 7 + [0, 0, 1] + [0] * 17
    people = pd.DataFrame({"label_CONVERTER": truth, "p_CONVERTER": np.linspace(0.975, 0, 40)})
    stable = (1 - people).set_axis(["label_STABLE", "p_STABLE"], axis=1)
    into, out = useful_rows(people.join(stable), ESTIMATOR)  # Only conversion is tested.
    assert [into[k] for k in ("people", "value", "share", "cut_point")] == pytest.approx(
        [21, 19 / 21, 21 / 40, 0.4625]
    )
    assert (out["people"], out["value"]) == (17, 1)  # With 20 it is 0.95, and not above.
    assert [(row["useful"], row["unaided"]) for row in (into, out)] == [(True, False)] * 2
    people["label_CONVERTER"] = [1] * 5 + [0, 0, 1] * 10 + [0] * 5
    assert [(r["share"], r["useful"]) for r in useful_rows(people, ESTIMATOR)] == [(1 / 8, 0)] * 2


def test_predictive_values_by_confidence_quality_and_cut_point():
    people = scored(count=300)
    rows = pd.DataFrame(predictive_rows(people, ESTIMATOR)).set_index(["label", "metric", "group"])
    truth, chance = people["label_DE"], people["p_DE"]
    for metric, group, chosen in (
        ("ppv", "70 to 90% sure", chance.between(0.7, 0.9)),
        ("npv", "70 to 90% sure", chance.between(0.1, 0.3)),
        ("ppv", "Noisiest scans", people["snr"] < 100),
        ("npv", "Cleanest scans", people["snr"] >= 200),
    ):
        expected = precision_score(truth[chosen], chance[chosen] > 0.5, pos_label=metric == "ppv")
        assert rows.loc[("DE", metric, group), "value"] == pytest.approx(expected)
    assert (rows["value"].isna() == (rows["people"] < 5)).all()
    lines = curves(ask(people, STAGES)[2], 5)
    for side, name in enumerate(("npv", "ppv")):
        expected = [precision_score(truth, chance >= x, pos_label=side) for x in lines[name][0]]
        np.testing.assert_allclose(lines[name][1], expected)


def test_naming_one_diagnosis_is_scored_as_by_scikit_learn():
    people = scored()
    rows = pd.DataFrame(differential.call_rows(people, ESTIMATOR)).set_index(["label", "metric"])
    truth, called = four_way(people, "label_"), four_way(people, "p_")
    expected = {
        "accuracy": accuracy_score(truth, called),
        "f1": f1_score(truth, called, average="macro"),
        "sensitivity": recall_score(truth, called, average="macro"),
        "specificity": np.mean([recall_score(truth != c, called != c) for c in set(truth)]),
        "mcc": np.mean([matthews_corrcoef(truth == c, called == c) for c in set(truth)]),
    }
    assert rows.loc[differential.BOTH, "value"].to_dict() == pytest.approx(expected)
    assert rows.xs("f1", level="metric")["n"].tolist() == [200, 120, 200]

    either = people[people["primary_diagnosis"].isin(["AD", "VD"])]
    subtypes = pd.DataFrame(differential.subtype_rows(people, ESTIMATOR))
    found = subtypes.set_index(["label", "metric"]).loc[("VD", "auroc_given_dementia"), "value"]
    assert found == pytest.approx(roc_auc_score(either["label_AD"], either.eval("p_AD / p_DE")))


def test_readers_and_the_model_name_diagnoses_for_the_same_people():
    people, cases = scored(), {"a": slice(0, 60), "b": slice(40, 120)}
    rated = {name: scored(n + 1)[rows] for n, (name, rows) in enumerate(cases.items())}
    ratings = pd.concat(rated, names=["reader"]).reset_index().assign(panel="p")
    ratings = ratings.filter(regex="^p_|reader|panel|cohort|_id").rename(
        columns=lambda name: name.replace("p_", "rated_")
    )
    assert not list(differential.reader_call_rows(ratings, people[120:], ESTIMATOR))  # None rated.
    rows = pd.DataFrame(differential.reader_call_rows(ratings, people, ESTIMATOR))
    found = rows.set_index(["label", "metric", "rater"]).loc[:, "value"][differential.BOTH]
    for rater, tables in (
        ("readers", rated.values()),
        ("model", [people[rows] for rows in cases.values()]),
    ):
        each = [accuracy_score(four_way(one, "label_"), four_way(one, "p_")) for one in tables]
        assert found["accuracy", rater] == pytest.approx(np.mean(each))
    tests = pd.DataFrame(readers.reader_tables(ratings, people, ESTIMATOR)["reader_tests"])
    kappa = tests.set_index(["label", "test"]).loc[("DE", readers.KAPPA_WITH_MODEL), "statistic"]
    each = [
        cohen_kappa_score(rated[n]["p_DE"] > 0.5, people["p_DE"][cases[n]] > 0.5) for n in cases
    ]
    assert kappa == pytest.approx(np.mean(each))


def test_a_method_that_knows_fewer_diagnoses_is_compared_where_it_can_answer():
    wide, narrow = scored(0), scored(1, ["NC", "AD", "FTD"])
    narrow.loc[:49, narrow.columns.str.startswith("p_")] = np.nan  # They have no scan.
    rows = pd.DataFrame(paired_rows(wide, within_reach(narrow), ESTIMATOR))
    rows = rows.set_index(["label", "metric"])
    shared = wide[50:].query("primary_diagnosis in ['NC', 'AD', 'FTD']")
    area = rows.loc["DE", "auroc"]
    assert area["n"] == len(shared) == 90
    assert area["value"] == pytest.approx(roc_auc_score(shared["label_DE"], shared["p_DE"]))
    assert rows.loc[("macro_stages", "auroc"), "labels"] == "NC, DE"
    assert rows.loc[("macro_causes", "auroc_given_dementia"), "labels"] == "AD, FTD"
    calls = pd.DataFrame(differential.call_rows(narrow, ESTIMATOR)).set_index("label")
    assert set(calls.loc[differential.STAGE, "labels"]) == {"NC, DE"}
    pooled = narrow.assign(p_AD=np.nan, p_FTD=np.nan)  # It knows dementia, of any cause.
    assert set(within_reach(pooled)["primary_diagnosis"]) == {"NC", "AD", "FTD", "VD"}
