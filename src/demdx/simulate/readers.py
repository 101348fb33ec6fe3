"""Invented clinicians, whose confidence is the best possible prediction with noise."""

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from demdx import layout
from demdx.simulate.cohort import EXTERNAL
from demdx.tables.task import DIAGNOSIS

READERS, CASES = 8, 300
NOISE = 3  # In log-odds.


def simulate_readers(seed: int) -> None:
    """Have every reader rate the first people of the external cohort."""
    truth = pd.read_parquet(layout.SIMULATED_TRUTH).set_index("participant_id")
    cases = truth[truth.index.str.startswith(EXTERNAL.prefix)].head(CASES)
    best = cases.filter(regex="^p_").set_axis(DIAGNOSIS.labels, axis=1)
    odds, random = logit(best.clip(0.01, 0.99)), np.random.default_rng(seed)
    ratings = {
        f"simulated {number}": (100 * expit(odds + random.normal(0, NOISE, odds.shape))).round()
        for number in range(1, READERS + 1)
    }
    pd.concat(ratings, names=["reader"]).to_csv(layout.SIMULATED_READERS)
