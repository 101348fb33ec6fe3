"""One test for each fault of the code published with Xue et al. 2024.

Two more are with their subjects: the embedding is taken where the pretrained weights end
(tests/mri/test_weights.py), and unreadable scans are reported (tests/workflow/test_scans.py).
"""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from studies import (
    MAIN,
    choose,
    clinic_table,
    embedded,
    options,
    read_cohort,
    toy_people,
    write_clinic,
)

from demdx.errors import InputError
from demdx.models.transformer.model import Transformer
from demdx.selection.plan import Plan
from demdx.tables.dictionary import Variable

pytestmark = pytest.mark.usefixtures("study_folder")
VALIDATION, TEST = toy_people(30, 1), toy_people(90, 2)
both_presets = pytest.mark.parametrize("preset", ["default", "paper"])


@pytest.fixture(scope="module")
def model():
    return Transformer.fit(toy_people(90, 0), VALIDATION, options())


def nacc(columns, *rows):
    lines = [f"p{n},2020,1,1,1,{row}\n" for n, row in enumerate(rows)]
    Path("n.csv").write_text(
        f"NACCID,VISITYR,VISITMO,VISITDAY,NACCUDSD,{columns}\n" + "".join(lines)
    )
    return {"format": "nacc", "tables": "n.csv"}


@both_presets
def test_fewer_people_than_a_batch_are_learnt_from(preset):
    fitted = Transformer.fit(
        toy_people(60, 0), VALIDATION, options(preset=preset, epochs=128, width=256)
    )
    chances = fitted.predict(TEST)
    assert roc_auc_score(TEST.labels["DE"], chances["DE"]) > 0.9
    assert roc_auc_score(TEST.labels["AD"], chances["AD"]) > 0.9


@both_presets
def test_a_label_that_nobody_in_a_batch_has_stays_finite(preset):
    train = toy_people(60, 0)
    train.labels["PRD"], train.labels.loc[2, "VD"] = 0.0, 1.0
    settings = options(preset=preset, batch_size=8, epochs=30, best_epoch="loss")
    chances = Transformer.fit(train, VALIDATION, settings).predict(TEST)
    assert list(chances) == ["NC", "MCI", "DE", "AD", "LBD", "VD", "PRD"]
    assert np.isfinite(chances).all(axis=None)
    assert chances["PRD"].mean() < 0.25


def test_an_empty_column_and_a_last_batch_of_one_do_no_harm(tmp_path):
    def with_empty(people, value):
        variables = [*people.variables, Variable("empty", "b")]
        return replace(people, variables=variables, table=people.table.assign(empty=value))

    train = with_empty(toy_people(129, 0), np.nan)
    train.scans[-1].append(embedded(np.random.default_rng(0).random((16, 4, 4, 4)), tmp_path, "a"))
    fitted = Transformer.fit(train, with_empty(VALIDATION, 1.0), options(epochs=30))
    chances = fitted.predict(with_empty(TEST, 5.0))
    pd.testing.assert_frame_equal(chances, fitted.predict(with_empty(TEST, np.nan)))
    assert roc_auc_score(TEST.labels["DE"], chances["DE"]) > 0.9


def test_a_saved_model_loads(model, tmp_path):
    model.save(tmp_path)
    pd.testing.assert_frame_equal(Transformer.load(tmp_path).predict(TEST), model.predict(TEST))


def test_a_misspelt_column_is_an_error():
    with pytest.raises(InputError, match="no column mmse"):
        read_cohort(write_clinic(clinic_table().rename(columns={"mmse": "mmes"})))


def test_missing_codes_are_no_scores_and_gaps_give_an_answer(model):
    visits = read_cohort(nacc("NACCMMSE", "-4", "96", "NaN", "0")).visits
    np.testing.assert_array_equal(visits["NACCMMSE"], [np.nan, np.nan, np.nan, 0])
    assert np.isfinite(model.predict(replace(TEST, table=TEST.table * np.nan))).all(axis=None)


def test_shapley_values_from_one_batch_add_up_to_the_prediction(model):
    """Hiding an input is exactly not having it, which is all that Shapley values need."""
    table, shares = TEST.table * np.nan, []
    start = previous = model.predict(replace(TEST, table=table))
    for name in TEST.table:
        table[name] = TEST.table[name]
        current = model.predict(replace(TEST, table=table.dropna(axis=1, how="all")))
        shares.append(current - previous)
        previous = current
    np.testing.assert_allclose(start, np.tile(start.iloc[0], (len(TEST), 1)), atol=1e-6)
    np.testing.assert_allclose(start + sum(shares), model.predict(TEST), atol=1e-6)
    assert (shares[2][TEST.table["noise"].isna()].abs() < 1e-6).all(axis=None)


def test_a_result_does_not_depend_on_who_else_is_scored(model):
    alone = model.predict(TEST.take(np.arange(len(TEST)) == 7))
    np.testing.assert_allclose(alone.iloc[0], model.predict(TEST).iloc[7], atol=1e-6)


def test_eight_years_of_smoking_are_kept():
    visits = read_cohort(nacc("SMOKYRS,EDUC,TOBAC30", "8,9,9")).visits
    np.testing.assert_array_equal(
        visits.loc[0, ["SMOKYRS", "EDUC", "TOBAC30"]].astype(float), [8, 9, np.nan]
    )


def test_stages_sum_to_one_and_no_cause_exceeds_dementia(model):
    chances = model.predict(TEST)
    np.testing.assert_allclose(chances[["NC", "MCI", "DE"]].sum(axis=1), 1, atol=1e-6)
    assert (chances[["AD", "LBD"]].max(axis=1) <= chances["DE"]).all()


def test_by_default_the_visit_is_not_chosen_by_its_diagnosis():
    choose({"cohorts": {"x": write_clinic(clinic_table(2).assign(patient="converter"))}})
    assert pd.read_parquet(MAIN.participants)["label_NC"].tolist() == [1]


def test_inputs_that_restate_the_diagnosis_are_off():
    choose({"cohorts": {"x": nacc("COGSTAT,NACCREAS,BIRTHYR,NACCADMD,EDUC", "4,2,1940,1,12")}})
    assert [variable.name for variable in Plan.read(MAIN.plan).variables] == ["EDUC", "NACCAGE"]


def test_being_unable_to_do_a_test_is_not_like_other_gaps():
    choose({"cohorts": {"x": nacc("TRAILB", "996", "995", "96")}})
    people = pd.read_parquet(MAIN.participants)
    np.testing.assert_array_equal(people["TRAILB_unable"], [1, np.nan, np.nan])
    assert "TRAILB_unable" in [variable.name for variable in Plan.read(MAIN.plan).variables]
