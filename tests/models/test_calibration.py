from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from studies import toy_people

from demdx.models.calibration import Calibration

COUNT = 20_000


def distorted(seed):
    """People, their true chances, and those chances made twice as bold and shifted."""
    random = np.random.default_rng(seed)
    stages, cause = random.normal(size=(COUNT, 3)), random.normal(size=COUNT)

    def chances(slope, shift):
        table = pd.DataFrame(
            softmax(slope * stages + [shift, 0, 0], 1), columns=["NC", "MCI", "DE"]
        )
        return table.assign(AD=table["DE"] * expit(slope * cause - shift))

    people, truth = toy_people(COUNT, seed), chances(1, 0)
    labels = people.labels.assign(LBD=np.nan)
    labels[["NC", "MCI", "DE"]] = random.multinomial(1, truth[["NC", "MCI", "DE"]]) * 1.0
    labels["AD"] = labels["DE"] * (random.random(COUNT) < expit(cause))
    return replace(people, labels=labels), truth, chances(2, 1)


@pytest.mark.parametrize("vague", [False, True])
def test_a_known_distortion_is_undone(vague):
    people, truth, chances = distorted(0)
    if vague:  # Half are known only to be impaired or not.
        rows = people.labels.index[::2]
        people.labels.loc[rows[people.labels.loc[rows, "NC"] == 0], ["MCI", "DE", "AD"]] = np.nan
    mended = Calibration.fit(chances, people).apply(chances)
    assert (chances - truth).abs().mean().min() > 0.05
    assert (mended - truth).abs().mean().max() < 0.01


def test_unscored_people_other_columns_and_an_unknown_stage_are_left_alone():
    people, _, chances = distorted(1)
    chances = chances[["NC", "DE"]].div(chances["NC"] + chances["DE"], axis=0).assign(score_x=3.0)
    chances.iloc[0, :2] = np.nan
    mended = Calibration.fit(chances, people).apply(chances)
    assert mended.iloc[0, :2].isna().all()
    assert (mended["score_x"] == 3).all()
    np.testing.assert_allclose((mended["NC"] + mended["DE"])[1:], 1)
