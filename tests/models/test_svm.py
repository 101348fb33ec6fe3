"""Klöppel's machines on simulated maps, and their parts against scikit-learn and the formulas."""

from dataclasses import replace

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
from grey_people import grey_people
from phantom import Phantom
from scipy import ndimage
from scipy.special import logit
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, DotProduct
from sklearn.metrics import roc_auc_score
from studies import options

from demdx.errors import InputError
from demdx.models.svm import kernels, learning
from demdx.models.svm.adjustment import LINEAR, Process
from demdx.models.svm.model import Svm
from demdx.models.svm.pairs import couple
from demdx.mri.load import read_result
from demdx.tables.task import CONVERSION

KINDS = ["NC", "AD", "FTD", "LBD"]


@pytest.fixture(scope="module")
def phantom():
    return Phantom.at(8)


@pytest.fixture(scope="module")
def cohort(phantom, tmp_path_factory):
    folder = tmp_path_factory.mktemp("maps")
    return [grey_people(phantom, KINDS * 15, folder, seed) for seed in (0, 1)]


@pytest.fixture(scope="module")
def model(cohort):
    return fit(cohort[0])


def fit(train, **settings):
    return Svm.fit(train, train, options(method="svm", **settings))


def test_unseen_people_are_told_apart(model, cohort):
    chances = model.predict(people := cohort[1])
    assert min(roc_auc_score(people.labels[kind], chances[kind]) for kind in KINDS) > 0.9
    np.testing.assert_allclose(chances[KINDS].sum(axis=1), 1, atol=1e-6)
    np.testing.assert_allclose(chances["DE"], 1 - chances["NC"], atol=1e-6)
    either = people.labels["AD"] + people.labels["FTD"] == 1
    assert roc_auc_score(people.labels["FTD"][either], chances["score_FTD_vs_AD"][either]) > 0.9


def test_shuffled_labels_give_chance(cohort):
    def shuffled(people, seed):
        labels = people.labels.sample(frac=1, random_state=seed).reset_index(drop=True)
        return replace(people, labels=labels)

    people = shuffled(cohort[1], 1)
    chances = fit(shuffled(cohort[0], 0)).predict(people)
    areas = [roc_auc_score(people.labels[kind], chances[kind]) for kind in KINDS]
    assert np.mean(areas) == pytest.approx(0.5, abs=0.12)
    assert chances[KINDS].max(axis=1).mean() < 0.45


def test_a_saved_model_is_maps_that_peak_where_grey_matter_was_lost(
    model, cohort, phantom, tmp_path
):
    model.save(tmp_path)
    for kind in KINDS[1:]:
        weights = nib.load(tmp_path / f"weights_{kind}_vs_NC.nii.gz").get_fdata()
        assert phantom.regions[kind].flat[abs(weights).argmax()]
        assert weights[phantom.regions[kind]].mean() < 0
    assert np.load(tmp_path / "corrections.npy").shape == (65, 3, 65, 6)
    assert Svm.load(tmp_path).predict(cohort[1]).equals(model.predict(cohort[1]))


def test_the_maps_and_the_grid_give_what_the_kernels_gave(cohort, monkeypatch):
    odds, fit_pair = [], learning.fit_pair

    def recording(kernel, *more):
        machine = fit_pair(kernel, *more)
        odds.append(kernel @ machine.weights + machine.offset)
        assert kernel.diagonal().mean() == pytest.approx(3)
        return machine

    monkeypatch.setattr(learning, "fit_pair", recording)
    monkeypatch.setattr(Process, "likeliest", lambda *_: Process(curved=1, length=1))
    scores = fit(cohort[0]).predict(cohort[0]).filter(like="score_")
    np.testing.assert_allclose(logit(scores), np.transpose(odds), atol=0.05)


def test_an_effect_that_is_only_age_is_removed(phantom, tmp_path):
    def confounded(seed):
        ill = np.arange(120) % 2
        ages = np.random.default_rng(seed + 9).normal(62 + 18 * ill, 7)
        return grey_people(phantom, np.where(ill, "AD", "NC"), tmp_path, seed, (0, 0), ages)

    def area(train, test):
        return roc_auc_score(test.labels["DE"], fit(train).predict(test)["DE"])

    train, test = confounded(0), confounded(1)
    assert area(train.showing(np.array([False, True, True])), test) > 0.9
    assert area(train, test) == pytest.approx(0.5, abs=0.12)


def test_the_kernels_are_dot_products_of_voxels_smoothed_maps_and_regional_means(
    cohort, monkeypatch
):
    monkeypatch.setattr(kernels, "PEOPLE_AT_ONCE", 3)
    scans = cohort[0].scans[:7]
    grid = kernels.Grid.of(scans[0][0].grey_matter)
    images = np.array([read_result(own[0].grey_matter).data * grid.inside for own in scans], float)
    images -= images.mean(axis=0)
    numbers, (regions, sizes) = grid.volume(grid.regions).data, np.unique_counts(grid.regions)
    features = (
        images,
        ndimage.gaussian_filter(images, 1 / 2.3548, mode="constant", truncate=3, axes=(1, 2, 3)),
        np.array([ndimage.mean(one, numbers, regions) for one in images]) * sizes**0.5,
    )
    maps, _ = kernels.read_centred(grid, scans)
    for metric, some in zip(grid.metrics, features, strict=True):
        expected = some.reshape(7, -1) @ some.reshape(7, -1).T
        np.testing.assert_allclose(kernels.kernel(maps, metric), expected, rtol=1e-3, atol=1e-5)


def test_the_regression_is_scikit_learns_and_follows_a_curve():
    random = np.random.default_rng(0)
    places = random.uniform(-2, 2, (80, 3))
    curve = np.outer(places[:, 0] ** 2, random.normal(size=5000))
    noise = random.normal(size=(80, 5000))
    assert Process.likeliest(places, noise @ noise.T).curved <= 0.01
    process = Process.likeliest(places, (curve + noise) @ (curve + noise).T)
    residuals = process.remover(places, np.arange(60))
    assert (residuals @ curve).var() < 0.15 * curve.var()
    covariance = LINEAR * DotProduct(1) + process.curved * RBF(process.length)
    peer = GaussianProcessRegressor(covariance, alpha=1, optimizer=None).fit(
        places[:60], noise[:60]
    )
    np.testing.assert_allclose(residuals @ noise, noise - peer.predict(places), atol=1e-8)


@pytest.mark.parametrize("count", [2, 3, 5])
def test_coupling_recovers_probabilities_from_their_pairs(count):
    truth = np.random.default_rng(count).dirichlet(np.ones(count), 50)
    first, second = np.triu_indices(count, 1)
    paired = truth[:, second] / (truth[:, first] + truth[:, second])
    np.testing.assert_allclose(couple(paired, count), truth, atol=1e-9)


def test_diagnoses_with_too_few_people_are_left_out(cohort, caplog):
    people = cohort[0]
    few = people.take(((people.labels["LBD"] == 0) | (people.labels.index < 16)).to_numpy())
    caplog.set_level("INFO")
    model = fit(few)
    assert model.description.left_out == ["LBD"]
    assert "leaves out LBD: too few" in caplog.text
    assert list(model.predict(people).filter(regex="^[A-Z]")) == ["NC", "DE", "AD", "FTD"]
    with pytest.raises(InputError, match="two diagnoses"):
        fit(few, fewest=16)


def converting(people):
    labels = people.labels[["NC", "DE"]].set_axis(CONVERSION.labels, axis=1)
    return replace(people, task=CONVERSION, labels=labels)


def test_conversion_to_alzheimers_dementia_is_learnt(cohort):
    train, test = (converting(p.take(p.primary.isin(["NC", "AD"]).to_numpy())) for p in cohort)
    chances = fit(train).predict(test)
    assert list(chances) == ["STABLE", "CONVERTER", "score_CONVERTER_vs_STABLE"]
    assert roc_auc_score(test.labels["CONVERTER"], chances["CONVERTER"]) > 0.9


def test_without_causes_dementia_is_one_diagnosis(cohort):
    pooled = fit(cohort[0], causes=[]).predict(cohort[1])
    assert list(pooled) == ["NC", "DE", "score_DE_vs_NC"]
    np.testing.assert_allclose(pooled, fit(converting(cohort[0])).predict(converting(cohort[1])))


def test_a_scan_is_read_once_and_nobody_is_scored_without_one(model, cohort, monkeypatch):
    people = cohort[1].take(np.array([0, 1, 0]))
    whole = model.predict(people)
    monkeypatch.setattr(kernels, "read_result", None)
    shown = np.array([[True, True, False], [True, True, True], [False, False, True]])
    chances = model.predict(people.showing(shown))
    assert chances.notna().all(axis=1).tolist() == [False, True, True]
    pd.testing.assert_series_equal(chances.iloc[1], whole.iloc[1])
    assert model.predict(people.showing(np.zeros(3, bool))).isna().all(axis=None)
