import numpy as np
import pandas as pd
import pytest
from studies import read_cohort

from demdx.simulate.cohort import EXTERNAL, MEMORY_CLINICS, simulate_cohort
from demdx.tables.task import DIAGNOSIS


@pytest.mark.parametrize("design", [MEMORY_CLINICS, EXTERNAL], ids=["clinics", "external"])
def test_the_truth_is_the_posterior_of_the_exported_labels(design, tmp_path):
    export, truth = simulate_cohort(design, 4000, seed=3)
    export.to_csv(tmp_path / "n.csv", index=False)
    result = read_cohort({"format": "nacc", "tables": tmp_path / "n.csv"})
    assert result.exclusions.empty
    first = result.visits.drop_duplicates("participant_id", ignore_index=True)
    assert first["participant_id"].tolist() == truth["participant_id"].tolist()
    assert (first[["label_AD", "label_VD"]].sum(axis=1) == 2).sum() > 10
    assert 0.1 < first["NACCMMSE"].isna().mean() < 0.9
    for label in DIAGNOSIS.labels:
        p, seen = truth[f"p_{label}"], first[f"label_{label}"]
        if seen.isna().all():
            continue
        # A true posterior is calibrated in every band, to within sampling error.
        parts = pd.DataFrame({"error": seen - p, "variance": p * (1 - p)})
        bands = parts.groupby(np.digitize(p, [0.05, 0.3, 0.7])).sum()
        assert (bands["error"].abs() < 4 * np.sqrt(bands["variance"]) + 1).all(), label


def test_a_seed_gives_one_cohort():
    first, again, other = (simulate_cohort(EXTERNAL, 30, seed)[0] for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


def test_about_a_tenth_are_left_handed():
    hands = simulate_cohort(MEMORY_CLINICS, 2000, seed=0)[0]["HANDED"]
    assert 0.07 < (hands[hands.isin([1, 2, 3])] == 1).mean() < 0.17
