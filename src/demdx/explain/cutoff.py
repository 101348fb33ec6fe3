"""Every single test as a classifier, as in Qiu et al.: its cut-off, and how it does on others."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from demdx.evaluation.bootstrap import interval, resample
from demdx.evaluation.estimates import Estimator, Row, tabulate
from demdx.evaluation.measures import areas
from demdx.evaluation.questions import Question
from demdx.evaluation.thresholds import youden
from demdx.explain.probe import Fitted
from demdx.models.folds import Folds
from demdx.models.per_label import examples
from demdx.storage import write_table
from demdx.tables.dictionary import Variable

COLUMNS = ["label", "cutoff", "above", "value", "low", "high", "sensitivity", "specificity"]
COUNTS = ["positives", "negatives"]


def probe(fitted: Fitted, estimator: Estimator, out: Path) -> None:
    """Write `cutoffs.parquet`, for the study's own people and each input that is a number."""
    folds, task = fitted.folds, fitted.folds.people.task
    wanted = [task.stages[0], task.stages[-1], task.causes[0]] if task.causes else task.stages[-1:]
    rows = [row for label in wanted for row in _rows(folds, label, estimator)]
    write_table(tabulate(rows, ["input", "title"], COLUMNS + COUNTS), out / "cutoffs.parquet")


def _rows(folds: Folds, label: str, estimator: Estimator) -> Iterator[Row]:
    known, sets = examples(folds.people, label), [folds.sets(fit) for fit in folds.plan.fits]
    parts = [((one == "train") & known, one.isin(["test", "cv"]) & known) for one in sets]
    found: list[tuple[Variable, Question, float, float]] = []
    for variable in (one for one in folds.people.variables if one.kind == "number"):
        values, truth = folds.people.table[variable.name], folds.people.labels[label]
        splits = [[_question(values[side], truth) for side in part] for part in parts]
        if any(train.obstacle() for train, _ in splits):
            continue
        tested = []
        for train, test in splits:  # The last fit's cut-off is the one to show.
            ranks = pd.Series(train.score).rank()
            sign = 1 if ranks[train.truth].mean() >= ranks.mean() else -1
            cutoff = youden(replace(train, score=sign * train.score))
            limits = np.full(len(test.rows), cutoff)
            tested.append(replace(test, score=sign * test.score, threshold=limits))
        if not (pooled := Question.pooled(label, tested)).obstacle(estimator.minimum):
            found.append((variable, pooled, sign * cutoff, sign))
    count = len(folds.people)
    results = resample([areas(one[1], count) for one in found], count, estimator.seed)
    for (variable, asked, cutoff, side), result in zip(found, results, strict=True):
        right = (asked.score >= asked.threshold) == asked.truth
        rates = right[asked.truth].mean(), right[~asked.truth].mean()
        cells = label, cutoff, side > 0, *interval(result["auroc"]), *rates
        row = dict(zip(COLUMNS + COUNTS, (*cells, asked.positives, asked.negatives), strict=True))
        yield row | {"input": variable.name, "title": variable.title}


def _question(values: "pd.Series[float]", truth: "pd.Series[float]") -> Question:
    rows = (values := values.dropna()).index.to_numpy()
    return Question(
        "", "", rows, truth.to_numpy()[rows] == 1, np.asarray(values, float), np.empty(0)
    )
