"""Models' accuracy on the same folds of real tables, and on simulated studies.

A model is a name in `METHODS` that takes tables, or `paper` for the transformer's other preset.
With `+` after its name, a model trains on the validation people of a real table too, and has none
to stop by.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.tables.real import ASKED, folds, own_table, real_tables
from benchmarks.tables.simulated import simulate
from demdx.models import METHODS
from demdx.models.interface import FitOptions, People, Refitting

COMMON = 0.02  # The share of people above which a label's calibration is judged.


def fit_and_predict(name: str, train: People, validation: People, test: People, seed: int):
    """Return the test people's probabilities, and the CPU seconds that fitting took."""
    method, settings = ("transformer", {"preset": name}) if name == "paper" else (name, {})
    kind, start = METHODS[method].load(), time.process_time()
    options = FitOptions(name, seed, "cpu", settings, method)
    model = kind.fit(train, validation, options)
    if isinstance(model, Refitting):
        model = model.refit(train, validation, options)
    seconds = time.process_time() - start
    return model.predict(test), seconds


def score_real(name: str, people: People, seeds: list[int]) -> dict[str, float]:
    """Return the mean over folds of the AUROC, and the mean over repeats with folds pooled."""
    rows, truth = [], people.labels[ASKED].to_numpy()
    for seed in seeds:
        pooled, areas, seconds = np.zeros(len(people)), [], []
        for train, validation, test in folds(people, seed):
            if name.endswith("+"):
                train, validation = np.concatenate([train, validation]), validation[:0]
            parts = map(people.take, (train, validation, test))
            chances, took = fit_and_predict(name.rstrip("+"), *parts, seed)
            pooled[test] = chances[ASKED]
            areas.append(roc_auc_score(truth[test], pooled[test]))
            seconds.append(took)
        scores = {"auroc": np.mean(areas), "pooled": roc_auc_score(truth, pooled)}
        rows.append(scores | {"brier": np.mean((pooled - truth) ** 2), "seconds": np.mean(seconds)})
    return pd.DataFrame(rows).mean().to_dict()


def score_simulated(chances: pd.DataFrame, test: People) -> dict[str, float]:
    """Return the mean AUROCs, the causes' among people with dementia, and the worst calibration."""
    truth, task = test.labels, test.task
    ill = (truth["DE"] == 1).to_numpy()
    given = chances[ill].div(chances.loc[ill, "DE"].clip(lower=1e-12), axis=0)
    # `paper` has a sigmoid for each label, so its causes are scored in the better of two ways.
    causes = max(
        np.mean([roc_auc_score(truth.loc[ill, cause], scores[cause]) for cause in task.causes])
        for scores in (given, chances[ill])
    )
    common = truth.columns[truth.mean() > COMMON]
    return {
        "stages": np.mean([roc_auc_score(truth[stage], chances[stage]) for stage in task.stages]),
        "causes": causes,
        "calibration": max(calibration_error(chances[label], truth[label]) for label in common),
    }


def calibration_error(chances: pd.Series, truth: pd.Series) -> float:
    """Return the mean gap between predicted and observed shares, over tenths of the people."""
    gaps = (chances - truth).to_numpy()[np.argsort(chances.to_numpy())]
    return np.mean([abs(tenth.mean()) for tenth in np.array_split(gaps, 10)])


def simulated_rows(models: list[str], size: int, removed: float, seed: int):
    train, validation, test, best = simulate(size, removed, seed)
    yield {"model": "best possible"} | score_simulated(best, test)
    for name in (name for name in models if not name.endswith("+")):
        chances, seconds = fit_and_predict(name, train, validation, test, seed)
        yield {"model": name} | score_simulated(chances, test) | {"seconds": seconds}


def show(title: str, rows: list[dict]) -> None:
    table = pd.DataFrame(rows).groupby("model", sort=False).mean()
    print(f"\n{title}\n{table.round(3).to_string(na_rep='')}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--models", nargs="+", default=["transformer", "paper", "catboost", "logistic"])
    add("--data", type=Path, help="the folder that holds oasis/ and ds004504/")
    add("--table", nargs=2, metavar=("CSV", "ANSWER"), help="inputs, and a column of two values")
    add("--sizes", nargs="*", type=int, default=[300, 3000], help="of the simulated studies")
    add("--removed", nargs="+", type=float, default=[0, 0.5], help="shares of their inputs")
    add("--seeds", nargs="+", type=int, default=[100], help="one for each repeat")
    given = parser.parse_args()
    tables = real_tables(given.data) if given.data else {}
    if given.table:
        tables[given.table[0]] = own_table(*given.table)
    for title, people in tables.items():
        rows = [{"model": name} | score_real(name, people, given.seeds) for name in given.models]
        show(f"{title}: {len(people)} people, {len(people.variables)} inputs", rows)
    for size, removed in itertools.product(given.sizes, given.removed):
        repeats = (simulated_rows(given.models, size, removed, seed) for seed in given.seeds)
        title = f"Simulated: {size} people, {removed:.0%} of the inputs removed"
        show(title, list(itertools.chain(*repeats)))


if __name__ == "__main__":
    main()
