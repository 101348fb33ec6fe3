import numpy as np
import pandas as pd
import pytest
from scipy import stats

from demdx.morphometry.inputs import INTRACRANIAL, head_size, variables
from demdx.morphometry.norms import Norms
from demdx.tables.dictionary import Variable

HIPPOCAMPUS, LESIONS = "hippocampus_left_ml", "wmh_total_ml"


def controls(count, seed):
    random = np.random.default_rng(seed)
    age, sex = random.uniform(55, 90, count), random.integers(1, 3, count)
    size = random.normal(1700 - 150 * sex, 110)
    hippocampus = 3.8 * (size / 1500) ** 0.6 * np.exp(random.normal(-0.008 * (age - 70), 0.06))
    lesions = np.exp(random.normal(0.07 * (age - 60), 0.8))
    columns = {"NACCAGE": age, "SEX": sex, INTRACRANIAL: size}
    return pd.DataFrame(columns | {HIPPOCAMPUS: hippocampus, LESIONS: lesions})


@pytest.mark.parametrize("unknown", [[], ["SEX"], ["NACCAGE", "SEX", INTRACRANIAL]])
def test_a_percentile_is_that_of_a_regression_on_what_is_known(unknown):
    known, person = controls(45, 0), controls(1, 1).drop(columns=unknown)
    norms = Norms.model_validate_json(Norms.fit(known, variables(), 11).model_dump_json())
    # Textbook: the t statistic of a column that marks the new person alone.
    both = pd.concat([known, person]).dropna(axis=1)
    y = np.arcsinh(both[HIPPOCAMPUS] / (0.1 * known[HIPPOCAMPUS].mean()))
    x = np.column_stack([np.eye(46)[-1], np.ones(46), both.drop(columns=[HIPPOCAMPUS, LESIONS])])
    slopes, squares, rank, _ = np.linalg.lstsq(x, y)
    t = slopes[0] / np.sqrt(squares[0] / (46 - rank) * np.linalg.inv(x.T @ x)[0, 0])
    expected = 100 * stats.t.cdf(t, 46 - rank)
    assert norms.percentiles(person)[HIPPOCAMPUS][0] == pytest.approx(expected)


def test_new_controls_are_spread_evenly_at_every_age_though_lesion_loads_are_skewed():
    new = controls(4000, 1)
    places = Norms.fit(controls(600, 0), variables(), 11).percentiles(new)
    for _, some in places.groupby(new["NACCAGE"] > 72):
        for name in (HIPPOCAMPUS, LESIONS):
            shares = [(some[name] < cut).mean() for cut in (5, 50, 95)]
            assert shares == pytest.approx([0.05, 0.5, 0.95], abs=0.04)


def test_few_controls_give_no_norm_and_a_rare_sex_is_not_described():
    table = controls(30, 0).assign(SEX=[1] * 29 + [2], csf_ml=0.0)
    table.loc[10:, LESIONS] = np.nan
    norms = Norms.fit(table, variables(), 11)
    covariates = {one.variable.name: one.covariates for one in norms.norms}
    assert covariates == {INTRACRANIAL: ["NACCAGE"], HIPPOCAMPUS: ["NACCAGE", INTRACRANIAL]}
    assert norms.percentiles(table.drop(columns=HIPPOCAMPUS))[HIPPOCAMPUS].isna().all()


def test_each_source_of_volumes_brings_its_own_head_size():
    names = ["Hippocampus@a", "ICV@a", "Hippocampus@b", "ICV@b"]
    own = [Variable(name, "measurements", assay=True) for name in names]
    every = [*variables(), *own]
    assert [head_size(one, every) for one in (every[5], *own[::2])] == [INTRACRANIAL, *names[1::2]]
