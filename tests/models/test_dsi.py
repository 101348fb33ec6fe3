"""The Disease State Index against sums done by hand, its definition, and logistic regression."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from indexed import clinic, diagnosed, fit
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from studies import MAIN, choose, toy_people

from demdx.errors import InputError
from demdx.models.dsi.curves import KNOTS, MINIMUM, Curves, bin_starts
from demdx.models.dsi.index import stack
from demdx.models.dsi.model import Dsi
from demdx.models.fit import fit_model, gather_predictions
from demdx.selection.plan import Plan
from demdx.tables.task import CONVERSION

ROOT = Path(__file__).parents[2]


def test_the_example_in_the_manual():
    page = (ROOT / "docs/methods/tolonen.md").read_text("utf-8")

    def rows(start):
        found = re.findall(rf"^\| ({start}) \|([\d. |]+)\|$", page, re.MULTILINE)
        assert len(found) == 3
        return {name: np.array(cells.split("|"), float) for name, cells in found}

    counts = rows(r"\w+")
    ratings = np.array([np.repeat([0, 1, 2] * 2, own.astype(int)) for own in counts.values()])
    columns = {"ratings/mta": ratings[:, :20].ravel(), "ratings/gca": ratings[:, 20:].ravel()}
    model = fit(diagnosed(np.repeat(list(counts), 20), columns))
    person = diagnosed(["NC"], {"ratings/mta": [1], "ratings/gca": [2]})
    outline, readings = model.index.outline, model.index.read(person)
    group = outline.tree.children[0]
    curves = model.index.curves[group.name]
    fitness = curves.fitness_of(stack(group, readings)[:, 0])
    for pair, expected in rows(r"\w+ against \w+").items():
        first, second = map(outline.diagnoses.index, pair.split(" against "))
        place = outline.pairs.index(sorted([first, second]))
        ours = np.append(fitness[:, place], model.index.pairwise(readings)[place])
        assert (ours if first < second else 1 - ours) == pytest.approx(expected[::2], abs=6e-4)
        assert curves.relevance[:, place] == pytest.approx(expected[1::2])
    totals = re.findall(r"(\w+) (0\.\d+)", page.partition("The totals are")[2].partition("\n")[0])
    expected = {f"score_{name}": float(total) for name, total in totals}
    scores = model.predict(person).filter(like="score_").iloc[0].to_dict()
    assert scores == pytest.approx(expected, abs=6e-4)


def by_definition(features, positive):
    """The index of everyone in features x people, from the people and not from curves."""
    total, weight = np.zeros((2, len(positive)))
    for values in features:
        known = ~np.isnan(values)
        turned = values * np.sign(roc_auc_score(positive[known], values[known]) - 0.5)
        missed = (turned[known & positive] < turned[:, None]).mean(axis=1)
        false_alarms = (turned[known & ~positive] > turned[:, None]).mean(axis=1)
        fitness = missed / (missed + false_alarms).clip(1e-9)
        relevance = max(0, 2 * roc_auc_score(positive[known], fitness[known] > 0.5) - 1)
        total, weight = total + known * relevance * fitness, weight + known * relevance
    return total / np.where(weight > 0, weight, np.nan)


def test_a_tree_with_gaps_follows_the_definition():
    random, ill = np.random.default_rng(0), np.arange(1500) % 3 == 0
    values = random.normal(np.outer([1, -0.5, 0.3, 0.8, -0.6], ill))
    values[1] = np.exp(values[1])
    values[random.random(values.shape) < 0.3] = np.nan
    names = ["tests/a", "tests/b", "tests/c", "csf/d", "csf/e"]
    people = diagnosed(np.where(ill, "AD", "NC"), dict(zip(names, values, strict=True)))
    expected = by_definition([by_definition(part, ill) for part in (values[:3], values[3:])], ill)
    ours = fit(people).predict(people)["score_AD"].to_numpy()
    np.testing.assert_array_equal(np.isnan(ours), np.isnan(expected))
    assert np.nanmean(abs(ours - expected)) < 0.01


@given(st.lists(st.integers(0, 60) | st.just(7), max_size=400))
def test_bins_are_few_and_large_and_keep_ties_together(values):
    ordered = np.sort(values).astype(np.float32)
    starts = bin_starts(ordered, KNOTS, MINIMUM)
    assert len(starts) <= KNOTS
    assert bool(starts) == (len(values) >= MINIMUM)
    assert (np.diff([*starts, len(values)]) >= MINIMUM).all()
    assert all(ordered[start - 1] < ordered[start] for start in starts[1:])


def test_codes_are_ordered_by_their_evidence_and_a_strange_one_is_a_gap():
    codes = np.repeat([[1, 2, 9, 1, 2, 9]], [10, 0, 10, 5, 10, 5], axis=1).astype(np.float32)
    members = np.repeat(np.eye(2, dtype=bool), 20, axis=1)
    curves = Curves.learn(codes, np.array([True]), np.array([[True]]), members)
    index = curves.index(np.array([[1, 2, 9, 3, 0, 12]], np.float32))[0]
    np.testing.assert_allclose(index, [2 / 3, 0, 2 / 3, np.nan, np.nan, np.nan], atol=1e-5)
    assert curves.relevance.item() == 0.5


def test_each_kind_of_measure_is_corrected_for_its_own_covariates_in_controls():
    people = clinic(600, 0)
    readings, table = fit(people).index.read(people), people.table
    controls = table[people.labels["NC"] == 1]
    removed = {
        "memory": ["NACCAGE", "SEX", "EDUC"],
        "amyloid": ["NACCAGE", "SEX"],
        "frontal": ["NACCAGE", "SEX", "ICV", "scanner"],
    }
    for name, covariates in removed.items():
        known = controls.dropna(subset=name)
        slopes = LinearRegression().fit(known[covariates], known[name]).coef_
        expected = table[name] - (table[covariates] - controls[covariates].mean()) @ slopes
        np.testing.assert_allclose(readings[name][0], expected, atol=1e-4)
    np.testing.assert_allclose(readings["fazekas"][0], table["fazekas"], atol=1e-6)
    assert "NACCAGE" not in readings


def test_structure_plays_no_part_in_pairs_with_vascular_dementia_and_lesions_do():
    people = clinic(600, 0)
    index = fit(people).index
    vascular = np.array([index.outline.diagnoses.index("VD") in p for p in index.outline.pairs])

    def used(name):
        only = people.showing(np.array([one.name == name for one in people.inputs]))
        return ~np.isnan(index.pairwise(index.read(only))).all(axis=1)

    assert used("frontal").any()
    assert not used("frontal")[vascular].any()
    assert used("wmh_ml")[vascular].all()


def test_probabilities_are_coherent_and_calibrated_even_from_one_weak_measure():
    model, people = fit(clinic(1500, 0), clinic(1000, 1)), clinic(3000, 2)
    chances = model.predict(people)
    np.testing.assert_allclose(chances[["NC", "MCI", "DE"]].sum(axis=1), 1)
    assert chances[["AD", "VD", "FTD"]].le(chances["DE"], axis=0).all(axis=None)
    for label in ("NC", "MCI", "DE", "AD", "VD", "FTD"):
        gaps = (chances[label] - people.labels[label]).groupby(pd.qcut(chances[label], 5)).mean()
        assert gaps.abs().mean() < 0.04, label
        assert roc_auc_score(people.labels[label], chances[label]) > 0.7, label
    guesses = model.predict(people.showing(np.array([v.name == "noise" for v in people.inputs])))
    assert guesses["score_NC"].max() > 0.8
    assert guesses["NC"].between(0.05, 0.55).all()
    unknown = model.predict(people.showing(np.zeros(len(people.inputs), bool)))
    labels = ["NC", "MCI", "DE", "AD", "VD", "FTD"]
    np.testing.assert_allclose(unknown[labels].iloc[0], people.labels[labels].mean(), atol=0.002)


@pytest.mark.parametrize(
    ("recorded", "settings", "labels", "indices"),
    [
        ("NC MCI DE AD LBD", {}, "NC MCI DE AD LBD", "NC MCI AD LBD"),
        ("NC MCI DE AD LBD", {"without": ["MCI"]}, "NC MCI DE AD LBD", "NC AD LBD"),
        ("NC MCI DE AD LBD", {"causes": ["AD", "FTD"]}, "NC MCI DE AD", "NC MCI AD OTHER"),
        ("NC MCI DE", {}, "NC MCI DE", "NC MCI DE"),
        ("NC DE", {}, "NC DE", "NC REST DE"),
        ("DE", {}, "DE", "REST DE"),
    ],
)
def test_a_cohort_has_the_indices_that_its_labels_support(recorded, settings, labels, indices):
    people = [toy_people(90, seed) for seed in range(3)]
    for some in people:
        some.labels[some.labels.columns.difference(recorded.split())] = np.nan
    chances = fit(*people[:2], **settings).predict(people[2])
    assert list(chances) == [*labels.split(), *(f"score_{name}" for name in indices.split())]
    assert roc_auc_score(people[2].labels["DE"], chances["DE"]) > 0.85


def test_dementia_alone_and_conversion_need_no_controls():
    people = clinic(600, 0)
    ill = people.take((people.labels["DE"] == 1).to_numpy())
    chances = fit(ill).predict(ill)
    assert chances["DE"].min() > 0.98
    assert roc_auc_score(ill.labels["AD"], chances["AD"]) > 0.85
    labels = pd.DataFrame({"STABLE": 1 - ill.labels["AD"], "CONVERTER": ill.labels["AD"]})
    followed = replace(ill, task=CONVERSION, labels=labels)
    chances = fit(followed).predict(followed)
    assert list(chances) == ["STABLE", "CONVERTER", "score_STABLE", "score_CONVERTER"]
    assert roc_auc_score(labels["CONVERTER"], chances["CONVERTER"]) > 0.85


def test_a_saved_model_holds_nobodys_value_and_scores_each_person_alone(tmp_path):
    people = clinic(60, 0)
    model = fit(people)
    model.save(tmp_path)
    loaded = Dsi.load(tmp_path)
    values = np.concatenate([*model.index.read(people)["noise"], people.table["fazekas"]])
    saved = np.concatenate([array.ravel() for array in loaded.index.arrays().values()])
    assert not np.isin(values.astype(np.float32), saved).any()
    alone = [loaded.predict(people.take(np.array([row]))) for row in range(10)]
    pd.testing.assert_frame_equal(pd.concat(alone, ignore_index=True), model.predict(people)[:10])


def test_too_little_to_learn_from_is_refused():
    with pytest.raises(InputError, match="needs two diagnoses with 5 training people"):
        fit(diagnosed(["NC"] * 9 + ["AD"] * 4, {"tests/a": range(13)}))
    with pytest.raises(InputError, match="has no measure"):
        fit(diagnosed(["NC", "AD"] * 9, {"history/NACCAGE": range(18)}))


def test_oasis1_with_thickness_is_within_reach_of_logistic_regression(shared, study_folder):
    """The baseline is scikit-learn's, tunes its penalty, and trains on validation people too."""
    mapping = ROOT / "config/examples/oasis1_thickness.yaml"
    choose({"cohorts": {"o": {"format": str(mapping), "tables": shared / "data/oasis"}}})
    people, plan = pd.read_parquet(MAIN.participants), Plan.read(MAIN.plan)
    assert sum(variable.group == "thickness" for variable in plan.variables) > 60
    for name in plan.fits:
        fit_model(MAIN.folder, "dsi", name, {}, 0, "cpu")
    gather_predictions(MAIN.folder, "dsi")
    ours = people.merge(pd.read_parquet(MAIN.predictions("dsi")), on="participant_id")["p_DE"]
    inputs, truth = people[[variable.name for variable in plan.variables]], people["label_DE"]
    tuned = GridSearchCV(LogisticRegression(), {"C": [0.01, 0.1, 1]}, cv=3, scoring="neg_log_loss")
    baseline = make_pipeline(SimpleImputer(), StandardScaler(), tuned)
    folds = PredefinedSplit(people["fold"])
    theirs = cross_val_predict(baseline, inputs, truth, cv=folds, method="predict_proba")[:, 1]
    print(f"AUROC: dsi {roc_auc_score(truth, ours):.3f}, tuned {roc_auc_score(truth, theirs):.3f}")
    assert roc_auc_score(truth, ours) > roc_auc_score(truth, theirs) - 0.05
