"""The table of metrics: each model's predictions against the labels, with bootstrap intervals."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from demdx import layout
from demdx.evaluation.ranking import Floats, Ranking
from demdx.storage import write_table
from demdx.tables.task import DIAGNOSIS

RESAMPLES = 1000
CELLS_AT_ONCE = 200_000  # resamples x people
GIVEN_DEMENTIA = "_given_dementia"
COLUMNS = {
    **dict.fromkeys(["model", "set", "label", "metric"], "str"),
    **dict.fromkeys(["value", "low", "high"], "float"),
    **dict.fromkeys(["n", "positives"], "int"),
    "note": "str",
}


@dataclass(frozen=True)
class Question:
    """One label in one set of people, with a model's scores for those whose label is known."""

    set: str
    label: str
    suffix: str  # Of the metric's name: GIVEN_DEMENTIA, or nothing when everyone is scored.
    truth: Floats
    score: Floats

    @property
    def obstacle(self) -> str | None:
        """Why there can be no metric, if there cannot."""
        if not len(self.truth):
            return "not recorded"
        if np.isnan(self.score).any():
            return "not covered by the model"
        if self.truth.min() == self.truth.max():
            return "no negatives" if self.truth[0] else "no positives"
        return None


def evaluate(folder: Path, models: list[str], seed: int) -> None:
    """Write `metrics.parquet`."""
    files = layout.AnalysisFiles(folder)
    rows = [
        {"model": model, **row}
        for model in models
        for question in questions(files, model)
        if len(question.truth)
        for row in score(question, seed)
    ]
    write_table(pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS), files.metrics)


def questions(files: layout.AnalysisFiles, model: str) -> Iterator[Question]:
    """Ask of every label among everyone, and of every cause among people with dementia."""
    person = ["cohort", "participant_id"]
    columns = [*person, *(f"label_{label}" for label in DIAGNOSIS.labels)]
    labels = pd.read_parquet(files.participants, columns=columns)
    scored = pd.read_parquet(files.predictions(model)).merge(labels, on=person)
    for name, people in scored.groupby("set"):
        for label in DIAGNOSIS.labels:
            yield _question(str(name), label, "", people, people[f"p_{label}"])
        affected = people[people["label_DE"] == 1]
        for cause in DIAGNOSIS.causes:
            given = affected[f"p_{cause}"] / affected["p_DE"].clip(lower=1e-30)
            yield _question(str(name), cause, GIVEN_DEMENTIA, affected, given)


def score(question: Question, seed: int) -> Iterator[dict[str, Any]]:
    """Yield AUROC and AUPR with 95% percentile intervals, or with the reason for having none."""
    truth, obstacle = question.truth, question.obstacle
    figures = np.full((2, 3), np.nan)
    if obstacle is None:
        whole = Ranking.of(truth, question.score)
        resampled = (Ranking.of(truth, question.score, w) for w in _resamples(truth, seed))
        areas = np.hstack([(ranking.auroc(), ranking.aupr()) for ranking in resampled])
        figures = np.hstack(
            [(whole.auroc(), whole.aupr()), np.quantile(areas, [0.025, 0.975], 1).T]
        )
    for metric, (value, low, high) in zip(("auroc", "aupr"), figures, strict=True):
        yield {
            "set": question.set,
            "label": question.label,
            "metric": metric + question.suffix,
            "value": value,
            "low": low,
            "high": high,
            "n": len(truth),
            "positives": truth.sum(),
            "note": obstacle,
        }


def _question(
    name: str, label: str, suffix: str, people: pd.DataFrame, scores: "pd.Series[float]"
) -> Question:
    truth = people[f"label_{label}"].to_numpy(float)
    known = ~np.isnan(truth)
    return Question(name, label, suffix, truth[known], scores.to_numpy(float)[known])


def _resamples(truth: Floats, seed: int) -> Iterator[Floats]:
    """Draw people with replacement within each class, so that no resample lacks one."""
    random, people = np.random.default_rng(seed), len(truth)
    classes = [np.flatnonzero(truth == value) for value in (0, 1)]
    at_once = max(1, CELLS_AT_ONCE // people)
    for start in range(0, RESAMPLES, at_once):
        count = min(at_once, RESAMPLES - start)
        drawn = np.hstack([random.choice(members, (count, len(members))) for members in classes])
        cells = (drawn + people * np.arange(count)[:, None]).ravel()
        yield np.bincount(cells, minlength=count * people).reshape(count, people).astype(float)
