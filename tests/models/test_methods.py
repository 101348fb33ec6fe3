"""What must hold for every method on the tables. `knn` stands for the baselines that impute."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from studies import MAIN, choose, clinic_table, embedded, options, toy_people, train, write_clinic

from demdx.models import METHODS
from demdx.models.fit import fit_model
from demdx.models.transformer.model import Transformer
from demdx.selection.plan import Plan
from demdx.storage import write_table

pytestmark = pytest.mark.usefixtures("study_folder")
every_method = pytest.mark.parametrize(
    "method", ["transformer", "catboost", "logistic", "knn", "dsi"]
)


def small_study(method, **more):
    external = write_clinic(clinic_table(20, seed=1), name="other") | {"role": "external"}
    cohorts = {"x": write_clinic(clinic_table(100)), "other": external}
    quick = {"epochs": 20, "width": 32}
    return choose({"cohorts": cohorts, "models": [method], "transformer": quick} | more)


@every_method
def test_held_out_people_play_no_part_in_a_fit(method):
    study = small_study(method)
    people = pd.read_parquet(MAIN.participants)
    inputs = [variable.name for variable in Plan.read(MAIN.plan).variables]
    labels = people.filter(like="label_").columns

    def fingerprint(fit, spoilt):
        """Everything that the fit writes and that does not describe the held-out people."""
        table = people.copy()
        table.loc[spoilt, inputs] += 7
        table.loc[spoilt, labels] = 1 - table.loc[spoilt, labels].fillna(0)
        write_table(table, MAIN.participants)
        fit_model(MAIN.folder, method, fit, study.model_settings(method), 0, "cpu")
        files = (path for path in MAIN.fit(method, fit).rglob("*.*") if path.stem != "predictions")
        return {path.name: path.read_bytes() for path in files}

    nobody, external = people["cohort"] == "", people["cohort"] == "other"
    fold = people["fold"].fillna(-1)
    untouched = fingerprint("fold-3", nobody)
    assert fingerprint("fold-3", (fold == 3) | external) == untouched
    assert fingerprint("fold-3", fold == 2) != untouched
    assert fingerprint("final", external) == fingerprint("final", nobody)


@every_method
@pytest.mark.parametrize(("folds", "name", "count"), [(1, "test", 20), (4, "cv", 100)])
def test_everyone_held_out_is_scored_once(method, folds, name, count):
    train(small_study(method, evaluation={"folds": folds}))
    scored = pd.read_parquet(MAIN.predictions(method))
    assert scored["set"].value_counts().to_dict() == {name: count, "other": 20}
    assert not scored.duplicated(["cohort", "participant_id"]).any()
    np.testing.assert_allclose(scored["p_NC"] + scored["p_DE"], 1, atol=1e-6)
    assert scored[["p_MCI", "p_FTD"]].isna().all(axis=None)
    truth = scored.merge(pd.read_parquet(MAIN.participants), on=["cohort", "participant_id"])
    assert roc_auc_score(truth["label_DE"], truth["p_DE"]) > 0.8


@every_method
def test_dementia_alone_is_a_task(method):
    people = [toy_people(60, seed) for seed in range(3)]
    for some in people:
        some.labels[some.labels.columns.difference(["DE"])] = np.nan
    chances = METHODS[method].load().fit(*people[:2], options(method=method)).predict(people[2])
    assert list(chances.filter(regex="^(?!score_)")) == ["DE"]
    assert roc_auc_score(people[2].labels["DE"], chances["DE"]) > 0.9


def test_the_seed_fixes_the_transformer():
    def fitted(seed):
        model = Transformer.fit(toy_people(60, 0), toy_people(30, 1), options(seed, epochs=5))
        return model.predict(toy_people(9, 2)).to_numpy().tolist()

    assert fitted(0) == fitted(0) != fitted(1)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_the_best_validation_epoch_is_kept(preset):
    train_people, validation = toy_people(60, 0), toy_people(30, 1)
    validation.table["score"] *= -1  # So that more training makes validation worse.
    long = Transformer.fit(train_people, validation, options(preset=preset, epochs=40, trees=False))
    epoch = long.description.best_epoch
    assert epoch < 30
    short = Transformer.fit(
        train_people, validation, options(preset=preset, epochs=epoch, trees=False)
    )
    pd.testing.assert_frame_equal(long.predict(validation), short.predict(validation))


def test_the_transformer_learns_from_any_number_of_scans(tmp_path):
    def scanned(seed):
        people, random = toy_people(60, seed), np.random.default_rng(seed)
        for person, ill in enumerate(people.labels["DE"]):
            for number in range(1 + person % 4):
                scan = random.normal(size=(32, 4, 4, 4)).astype(np.float32)
                scan[:8] += ill
                people.scans[person].append(embedded(scan, tmp_path, f"{seed}_{person}_{number}"))
        return replace(people, variables=[], table=people.table[[]])

    model, test = Transformer.fit(scanned(0), scanned(1), options(epochs=40)), scanned(2)
    assert roc_auc_score(test.labels["DE"], model.predict(test)["DE"]) > 0.95
    model.save(tmp_path)
    pd.testing.assert_frame_equal(Transformer.load(tmp_path).predict(test), model.predict(test))


@pytest.mark.parametrize("method", ["transformer", "catboost"])
def test_a_saved_model_predicts_the_same(method, tmp_path):
    kind, people = METHODS[method].load(), toy_people(30, 2)
    model = kind.fit(toy_people(60, 0), toy_people(30, 1), options(epochs=3))
    model.save(tmp_path)
    pd.testing.assert_frame_equal(kind.load(tmp_path).predict(people), model.predict(people))
