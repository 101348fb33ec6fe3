"""Metrics and their intervals, against scikit-learn, SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from scipy.special import expit, logit
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve

from demdx.evaluation.bins import bin_points, bin_values
from demdx.evaluation.bootstrap import resample
from demdx.evaluation.curves import RISKS, curves
from demdx.evaluation.estimates import Estimate, Estimator
from demdx.evaluation.measures import _accumulate, areas, decisions_and_calibration
from demdx.evaluation.questions import Question
from demdx.evaluation.subgroups import pair_rows
from demdx.evaluation.thresholds import youden
from demdx.tables.task import DIAGNOSIS

OF_SCORES = {
    "auroc": sk.roc_auc_score,
    "aupr": sk.average_precision_score,
    "brier": sk.brier_score_loss,
}
OF_CALLS = {
    "accuracy": sk.accuracy_score,
    "balanced_accuracy": sk.balanced_accuracy_score,
    "sensitivity": sk.recall_score,
    "specificity": lambda *both, **more: sk.recall_score(*both, pos_label=0, **more),
    "ppv": sk.precision_score,
    "npv": lambda *both, **more: sk.precision_score(*both, pos_label=0, **more),
    "f1": sk.f1_score,
    "mcc": sk.matthews_corrcoef,
}
tied_people = st.lists(
    st.tuples(st.integers(0, 1), st.integers(0, 5), st.integers(0, 3)), max_size=30
)


def question(truth, score, threshold=0.5):
    return Question(
        "DE", "", np.arange(len(truth)), truth == 1, score, np.full(len(truth), threshold)
    )


def scored(count=400, seed=0, noise=1.0):
    """Three stages and three causes, with tied scores."""
    random = np.random.default_rng(seed)
    stages = np.eye(3)[random.choice(3, count, p=[0.3, 0.2, 0.5])]
    truth = np.hstack([stages, stages[:, 2:] * (random.random((count, 3)) < [0.6, 0.3, 0.4])])
    chances = expit(truth - 0.5 + random.normal(0, noise, truth.shape)).round(2).clip(0.01, 0.99)
    chances[:, 3:] *= chances[:, 2:3]
    names = ["NC", "MCI", "DE", "AD", "LBD", "VD"]
    parts = (
        pd.DataFrame(v, columns=names).add_prefix(k)
        for k, v in (("label_", truth), ("p_", chances))
    )
    return pd.concat(parts, axis=1)


def table(rows):
    return pd.DataFrame(rows).set_index(["label", "metric"])


@given(tied_people)
def test_a_resample_scores_as_scikit_learn_does_at_the_samples_prevalence(rows):
    truth, level, drawn = np.array([(0, 1, 1), (1, 4, 1), *rows], float).T
    asked, sizes = question(truth, level / 5, 0.6), np.bincount(truth.astype(int))
    ours = {}
    for make in (areas, decisions_and_calibration):
        ours |= make(asked, len(truth))(drawn[:, None])
    weights = drawn * (sizes / np.bincount(truth.astype(int), drawn))[truth.astype(int)]
    for functions, answer in ((OF_SCORES, level / 5), (OF_CALLS, level >= 3)):
        for name, function in functions.items():
            expected = function(truth, answer, sample_weight=weights)
            assert ours[name][0] == pytest.approx(expected, abs=1e-9), name


@given(tied_people)
def test_the_threshold_has_the_best_youden_index(rows):
    truth, score, _ = np.array([(0, 1, 1), (1, 4, 1), *rows], float).T
    false, true, _ = sk.roc_curve(truth, score)
    called = score >= youden(question(truth, score))
    assert called[truth == 1].mean() - called[truth == 0].mean() == pytest.approx(max(true - false))


@given(st.lists(st.integers(0, 30), min_size=5, max_size=200), st.integers(1, 5))
def test_bins_keep_order_and_ties_and_are_never_small(values, minimum):
    values = np.array(values, float)
    bins = bin_values(values, minimum, most=8)
    assert np.bincount(bins).min() >= minimum
    assert bins.max() < 8
    assert (np.diff(bins[np.argsort(values)]) >= 0).all()
    assert pd.Series(bins).groupby(values).nunique().max() == 1
    sizes = [len(part) for part in bin_points(np.column_stack([values, -values]), minimum)]
    assert (min(sizes) >= minimum, max(sizes) < 2 * minimum, sum(sizes)) == (
        True,
        True,
        len(values),
    )


@pytest.mark.parametrize("gaps", [False, True])
def test_means_match_scikit_learn(gaps):
    people = scored()
    if gaps:
        people.loc[::3, "label_VD"] = np.nan
    ours = table(Estimator(0, 11).score(people))
    ill = people[people["label_DE"] == 1]
    for family, suffix, some, names, scale in (
        ("stages", "", people, ["NC", "MCI", "DE"], 1),
        ("causes", "", people, ["AD", "LBD", "VD"], 1),
        ("causes", "_given_dementia", ill, ["AD", "LBD", "VD"], ill[["p_DE"]].to_numpy()),
    ):
        truth, score = (
            some[[start + name for name in names]].to_numpy() for start in ("label_", "p_")
        )
        score, known = score / scale, ~np.isnan(truth)
        for metric in ("auroc", "aupr"):
            area = OF_SCORES[metric]
            each = [area(t[k], s[k]) for t, s, k in zip(truth.T, score.T, known.T, strict=True)]
            expected = {
                "micro": area(truth[known], score[known]),
                "macro": np.mean(each),
                "weighted": np.average(each, weights=np.nansum(truth, axis=0)),
            }
            for kind, value in expected.items():
                row = ours.loc[f"{kind}_{family}", metric + suffix]
                assert (row["value"], row["labels"]) == (pytest.approx(value), ", ".join(names))
                if not gaps:
                    assert row["value"] == pytest.approx(area(truth, score, average=kind))


def test_a_pair_is_scored_by_the_product_of_its_causes():
    people = scored().reindex(
        columns=[f"{k}_{n}" for k in ("label", "p") for n in DIAGNOSIS.labels]
    )
    ill = people[people["label_DE"] == 1]
    row = table(pair_rows(people, Estimator(0, 11))).loc["AD+VD", "auroc_given_dementia"]
    both, chance = ill["label_AD"] * ill["label_VD"], ill["p_AD"] * ill["p_VD"] / ill["p_DE"] ** 2
    assert row["value"] == pytest.approx(sk.roc_auc_score(both, chance), abs=1e-3)  # Ties may part.
    assert row["positives"] == both.sum()


def test_the_calibration_slope_matches_statsmodels():
    people = scored(2000)
    fit = sm.Logit(people["label_DE"], sm.add_constant(logit(people["p_DE"]))).fit(
        disp=0, cov_type="HC0"
    )
    row = table(Estimator(0, 11, areas_only=False).score(people)).loc["DE", "calibration_slope"]
    assert row["value"] == pytest.approx(fit.params.iloc[1])
    assert [row["low"], row["high"]] == pytest.approx(fit.conf_int().iloc[1].tolist(), abs=0.015)


def test_curves_match_scikit_learn():
    random = np.random.default_rng(0)
    score = random.random(6000)
    truth = (random.random(6000) < score**2) * 1.0
    ours = curves(question(truth, score), minimum=11)
    observed, predicted = calibration_curve(truth, score, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(ours["calibration"], [predicted, observed])
    for name, area in (("roc", sk.roc_auc_score), ("precision_recall", sk.average_precision_score)):
        assert np.trapezoid(*ours[name][::-1]) == pytest.approx(area(truth, score), abs=0.005)
        assert len(ours[name][0]) <= 61
    (_, false), (_, true) = sk.confusion_matrix(truth, score >= RISKS[7], normalize="all")
    assert ours["decision"][1][7] == pytest.approx(true - false * RISKS[7] / (1 - RISKS[7]))


def test_a_reference_that_was_met_before_gives_the_same_contrast():
    ours, used = scored(200), Estimator(0, 11)
    for power in (2, 0, 2):
        theirs = ours.assign(p_DE=(ours["p_DE"] + ours["p_NC"] ** power) / 2)
        fresh = Estimator(0, 11).contrast(ours, theirs)
        pd.testing.assert_frame_equal(table(used.contrast(ours, theirs)), table(fresh))


@pytest.mark.parametrize("rows", [1, 2, 9, 10, 47])
def test_running_totals_are_numpys(rows):
    counts = np.random.default_rng(0).integers(9, size=(rows, 3)).astype(float)
    np.testing.assert_array_equal(_accumulate(counts.copy()), counts.cumsum(axis=0))


def test_a_contrast_is_paired_as_in_scipy():
    ours = scored(600)
    theirs = ours.assign(
        p_DE=expit(logit(ours["p_DE"]) + np.random.default_rng(1).normal(0, 0.3, 600))
    )
    theirs.loc[:49, "p_DE"], theirs["p_MCI"] = np.nan, np.nan
    rows = table(Estimator(0, 11).contrast(ours, theirs))
    assert rows.loc[("macro_stages", "auroc"), "labels"] == "NC, DE"

    def gap(truth, first, second, axis):
        ranks = stats.rankdata(first, axis=axis) - stats.rankdata(second, axis=axis)
        return (ranks * truth).sum(axis) / truth.sum(axis) / (1 - truth).sum(axis)

    samples = [
        column[50:].to_numpy() for column in (ours["label_DE"], ours["p_DE"], theirs["p_DE"])
    ]
    peer = stats.bootstrap(samples, gap, paired=True, n_resamples=4000, method="percentile", rng=0)
    row = rows.loc["DE", "auroc"]
    assert (row["n"], row["difference"]) == (550, pytest.approx(gap(*samples, 0)))
    ends = [row["difference_low"], row["difference_high"]]
    assert ends == pytest.approx(list(peer.confidence_interval), abs=0.002)
    assert stats.norm.isf(row["p"] / 2) == pytest.approx(
        abs(row["difference"]) / peer.standard_error, rel=0.1
    )


def test_what_cannot_be_computed_has_a_reason_and_no_number():
    people = scored().assign(label_LBD=0.0, p_VD=np.nan, threshold_NC=2.0, p_MCI=0.2)
    rows = table(Estimator(0, 11, areas_only=False).score(people))
    reasons = {
        ("LBD", "auroc"): "no positives",
        ("VD", "aupr"): "not covered by the model",
        ("DE", "f1"): "no threshold",
        ("NC", "ppv"): "one side of the threshold",
        ("MCI", "calibration_slope"): "do not overlap",
    }
    assert all(words in rows.loc[key, "note"] for key, words in reasons.items())
    assert (rows["value"].isna() == rows["note"].notna()).all()
    assert rows.loc[("macro_causes", "auroc"), "labels"] == "AD"


@pytest.mark.parametrize("found", [0, 7, 12])
def test_a_sensitivity_has_wilsons_interval(found):
    asked = question(np.arange(30) < 12, np.linspace(0, 1, 30))
    row = Estimate(asked, "sensitivity", np.array([found / 12])).row("DE")
    expected = stats.binomtest(found, 12).proportion_ci(method="wilson")
    assert (row["low"], row["high"]) == pytest.approx(expected, abs=1e-4)


def test_calibration_in_the_large_has_the_spread_of_a_mean_of_residuals():
    random = np.random.default_rng(0)
    chance = random.uniform(0.1, 0.5, 800)
    truth = 1.0 * (random.random(800) < chance + 0.1)
    (found,) = resample([decisions_and_calibration(question(truth, chance), 800)], 800, 0)
    values = found["calibration_in_the_large"]
    assert values[0] == pytest.approx(chance.mean() - truth.mean(), abs=1e-6)
    assert values[1:].std() == pytest.approx(stats.sem(chance - truth), rel=0.1)


def test_intervals_cover_the_truth():
    """Positives' logits are N(1/2, 1) and negatives' N(-1/2, 1), which is calibrated."""
    normal, truth = stats.norm, np.repeat([1.0, 0.0], 100)

    def mean_in_positives(function):
        return integrate.quad(lambda x: function(x) * normal.pdf(x - 0.5), -8, 9)[0]

    right = normal.cdf(0.5)
    expected = dict.fromkeys(OF_CALLS, right) | {
        "mcc": 2 * right - 1,
        "auroc": normal.cdf(0.5**0.5),
        "aupr": mean_in_positives(lambda x: 1 / (1 + normal.sf(x + 0.5) / normal.sf(x - 0.5))),
        "brier": mean_in_positives(lambda x: expit(-x) ** 2),
        "calibration_slope": 1,
    }
    random, covered = np.random.default_rng(0), dict.fromkeys(expected, 0)
    for seed in range(1000):
        asked = question(truth, expit(random.normal(truth - 0.5)))
        first, second = resample(
            [areas(asked, 200), decisions_and_calibration(asked, 200)], 200, seed
        )
        del second["calibration_in_the_large"]  # It is about the prevalence, which is fixed here.
        for name, values in (first | second).items():
            row = Estimate(asked, name, values).row("DE")
            covered[name] += row["low"] <= expected[name] <= row["high"]
    print({name: int(count) for name, count in covered.items()})
    assert all(920 <= count <= 980 for count in covered.values()), covered
