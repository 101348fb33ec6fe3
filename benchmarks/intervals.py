"""Every interval for 10,000 people and 13 labels, against a loop over scikit-learn.

The loop is timed on a few resamples and scaled to 1,000. It computes only AUROC and AUPR, for each
label and micro-averaged, while demdx also gives the other ten metrics and causes given dementia.
"""

import sys

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.metrics import average_precision_score, roc_auc_score

from benchmarks import compare, cpu_seconds
from demdx.evaluation.bootstrap import RESAMPLES
from demdx.evaluation.estimates import Estimator
from demdx.evaluation.thresholds import choose_thresholds
from demdx.tables.task import DIAGNOSIS

PEOPLE, PEER_RESAMPLES = 10_000, 20
CAUSE_SHARES = (0.79, 0.09, 0.09, 0.006, 0.14, 0.007, 0.04, 0.13, 0.013, 0.06)


def main() -> None:
    random = np.random.default_rng(0)
    stages = np.eye(3)[random.choice(3, PEOPLE, p=[0.38, 0.17, 0.45])]
    truth = np.hstack([stages, stages[:, 2:] * (random.random((PEOPLE, 10)) < CAUSE_SHARES)])
    chances = expit(random.normal(2 * truth - 1))
    chances[:, 3:] *= chances[:, 2:3]
    labels, scores = (pd.DataFrame(part, columns=DIAGNOSIS.labels) for part in (truth, chances))
    people = labels.add_prefix("label_").join(scores.add_prefix("p_"))
    limits = {f"threshold_{''.join(key)}": v for key, v in choose_thresholds(people).items()}
    people, estimator = people.assign(**limits), Estimator(0, 11, areas_only=False)

    def loop() -> None:
        for _ in range(PEER_RESAMPLES):
            drawn = random.integers(PEOPLE, size=PEOPLE)
            for area in (roc_auc_score, average_precision_score):
                for columns in (*range(13), slice(0, 3), slice(3, 13)):
                    area(truth[drawn, columns].ravel(), chances[drawn, columns].ravel())

    ours = pd.DataFrame(estimator.score(people)).set_index(["label", "metric"])["value"]
    expected = roc_auc_score(truth[:, 3:], chances[:, 3:], average="micro")
    seconds = cpu_seconds(lambda: estimator.score(people))
    peer = cpu_seconds(loop, repeats=1) * RESAMPLES / PEER_RESAMPLES
    compare(f"{len(ours)} intervals for {PEOPLE:,} people", seconds, "scikit-learn", peer)
    sys.exit(bool(abs(ours["micro_causes", "auroc"] - expected) > 1e-9))


if __name__ == "__main__":
    main()
