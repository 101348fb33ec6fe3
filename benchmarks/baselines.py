"""The baselines at NACC's size: time to fit and to predict, and imputation against its peer."""

import argparse
import resource
import time

import numpy as np
import pandas as pd
from sklearn.impute import KNNImputer
from sklearn.metrics import roc_auc_score

from benchmarks import compare, cpu_seconds
from demdx.models.baselines import RECIPES, Baseline
from demdx.models.features import NeighbourEncoder
from demdx.models.interface import FitOptions, People
from demdx.selection.inputs import InputSettings
from demdx.tables.dictionary import definitions
from demdx.tables.task import DIAGNOSIS

TESTED, IMPUTED = 2000, 100


def invent(count: int, seed: int):
    """The paper's 391 inputs, half of them missing, driven by the stage and by one cause."""
    paper, random = InputSettings(add=["caution"]), np.random.default_rng(seed)
    inputs = [d for d in definitions().values() if not paper.reason_against(d.variable)]
    stage, cause = random.integers(3, size=count), random.random(count) < 0.15
    effects = np.random.default_rng(0).normal(0, 0.03, (2, len(inputs)))
    levels = random.random((count, len(inputs))) + np.column_stack([stage, cause]) @ effects
    table = pd.DataFrame(
        {
            d.variable.name: np.quantile(
                d.codes or np.arange(d.low, d.high + 1), own, method="inverted_cdf"
            )
            for d, own in zip(inputs, levels.clip(0, 1).T, strict=True)
        }
    ).mask(random.random(levels.shape) < 0.5)
    labels = pd.DataFrame(np.eye(3)[stage], columns=DIAGNOSIS.stages)
    labels = labels.assign(FTD=labels["DE"] * cause).reindex(columns=DIAGNOSIS.labels)
    return People(DIAGNOSIS, [d.variable for d in inputs], table, labels, [[]] * count)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=27_000, help="three fifths of 45,000")
    parser.add_argument("methods", nargs="*", default=list(RECIPES))
    given = parser.parse_args()
    train, test = invent(given.people, 1), invent(TESTED, 2)
    for method in given.methods:
        start = time.process_time()
        model = Baseline.fit(train, train, FitOptions(method, 0, "cpu", {}, method))
        fitted = time.process_time()
        chances = model.predict(test)
        row = (time.process_time() - fitted) / TESTED
        print(
            f"{method}: {fitted - start:.0f} s to fit four labels, {row * 1e6:.0f} µs a person,"
            f" AUROC for dementia {roc_auc_score(test.labels['DE'], chances['DE']):.3f}",
            flush=True,
        )
    print(f"Peak memory {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.1f} GB")

    ours, some = NeighbourEncoder.learn(train, 0), test.take(np.arange(IMPUTED))
    known, gappy = (
        np.where(ours.encoder.known(p), ours.encoder.encode(p), np.nan) for p in (train, some)
    )
    peer = KNNImputer().fit(known)
    seconds = cpu_seconds(lambda: ours.encode(some)), cpu_seconds(lambda: peer.transform(gappy), 1)
    compare(f"Imputing {IMPUTED} people", seconds[0], "KNNImputer", seconds[1])


if __name__ == "__main__":
    main()
