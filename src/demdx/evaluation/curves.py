"""The points of every curve that the report draws for a label, and confusion matrices."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from demdx.arrays import Floats, Marks
from demdx.evaluation.bins import bin_values
from demdx.evaluation.estimates import Row
from demdx.evaluation.questions import STAGES, Question, ask_all

CURVE_COLUMNS = ["label", "curve", "x", "y"]
CONFUSION_COLUMNS = ["label", "truth", "called", "people"]
RANKING_BINS, CALIBRATION_BINS = 60, 10
RISKS = np.linspace(0.02, 0.9, 23)
CUT_POINTS = np.linspace(0, 1, 21)


def curve_rows(people: pd.DataFrame, minimum: int) -> Iterator[Row]:
    for question in ask_all(people):
        if not question.obstacle(minimum):
            for name, points in curves(question, minimum).items():
                keys = {"label": question.label, "curve": name + question.suffix}
                yield from (keys | {"x": x, "y": y} for x, y in zip(*points, strict=True))


def curves(question: Question, minimum: int) -> dict[str, tuple[Floats, Floats]]:
    """Return each curve's x and y, at fixed risks or for bins of `minimum` people or more."""
    truth, score = question.truth, question.score
    rank = bin_values(-score, minimum, RANKING_BINS)
    true, called = np.bincount(rank, truth).cumsum(), np.bincount(rank).cumsum()
    recall, false_rate = true / question.positives, (called - true) / question.negatives
    band = bin_values(score, minimum, CALIBRATION_BINS)
    sizes = np.bincount(band)
    return {
        "roc": (np.append(0.0, false_rate), np.append(0.0, recall)),
        "precision_recall": (np.append(0.0, recall), np.append(true[0] / called[0], true / called)),
        "calibration": (np.bincount(band, score) / sizes, np.bincount(band, truth) / sizes),
        "decision": (RISKS, net_benefit(truth, score)),
        "treat_all": (RISKS, net_benefit(truth, np.ones(len(truth)))),
        "ppv": _predictive(truth, score >= CUT_POINTS[:, None], minimum),
        "npv": _predictive(~truth, score < CUT_POINTS[:, None], minimum),
    }


def net_benefit(truth: Marks, score: Floats) -> Floats:
    """True positives for each person, less false ones weighted by the odds of each of `RISKS`."""
    called = score >= RISKS[:, None]
    true, false = (called & truth).mean(axis=1), (called & ~truth).mean(axis=1)
    return np.asarray(true - false * RISKS / (1 - RISKS))


def confusion_rows(people: pd.DataFrame) -> Iterator[Row]:
    """Count each label at its threshold, and as `stage` the likeliest against the true one."""
    for question in ask_all(people):
        if not question.obstacle() and not np.isnan(question.threshold).any():
            sides = (question.truth, question.score >= question.threshold)
            truth, called = (np.where(side, "positive", "negative") for side in sides)
            name = question.label + question.suffix
            yield from _counts(name, truth, called, ["positive", "negative"])
    chances = people[[f"p_{stage}" for stage in STAGES.labels]].set_axis(STAGES.labels, axis=1)
    chances = chances[people["stage"].notna()].dropna(axis=1, how="all").dropna()
    if len(chances.columns) > 1:
        truth_of = people.loc[chances.index, "stage"]
        stages = [s for s in STAGES.labels if s in chances or (truth_of == s).any()]
        yield from _counts("stage", truth_of, chances.idxmax(axis=1), stages)


def _predictive(right: Marks, called: Marks, minimum: int) -> tuple[Floats, Floats]:
    """The share of calls that are right, at each of `CUT_POINTS` that calls enough people."""
    enough = called.sum(axis=1) >= minimum
    return CUT_POINTS[enough], (called & right)[enough].sum(axis=1) / called[enough].sum(axis=1)


def _counts(label: str, truth: ArrayLike, called: ArrayLike, classes: list[str]) -> Iterator[Row]:
    for actual in classes:
        for call in classes:
            count = int(((np.asarray(truth) == actual) & (np.asarray(called) == call)).sum())
            yield {"label": label, "truth": actual, "called": call, "people": count}
