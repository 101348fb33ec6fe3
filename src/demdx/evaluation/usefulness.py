"""Predictive values, and the test of clinical usefulness of Klöppel et al. (2015)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from demdx.arrays import Marks
from demdx.evaluation.bootstrap import wilson
from demdx.evaluation.estimates import Estimator, Row
from demdx.evaluation.questions import Question, ask
from demdx.evaluation.subgroups import QUALITIES, scan_quality
from demdx.tables.task import CONVERSION

SHARE = ["people", "value", "low", "high"]
USEFUL_COLUMNS = ["label", "metric", *SHARE, "cut_point", "share", "useful", "unaided"]
PREDICTIVE_COLUMNS = ["label", "metric", "group", *SHARE]
# The predictive value to exceed, and the share of people who must be called so surely.
NEEDED = {"ppv": (0.9, 0.15), "npv": (0.95, 0.25)}
# Ruling it in is ruling conversion out, which must not pass by the lower of the two limits.
MIRROR = CONVERSION.stages[0]
CONFIDENCES = {"Under 70% sure": 0.7, "70 to 90% sure": 0.9, "Over 90% sure": np.inf}


def useful_rows(people: pd.DataFrame, estimator: Estimator) -> Iterator[Row]:
    """Find the cut point that rules each label in, and out, for the most people."""
    for question in _questions(people, estimator):
        for metric, (value, share) in NEEDED.items():
            sign, right = (1, question.truth) if metric == "ppv" else (-1, ~question.truth)
            levels, level = np.unique(-sign * question.score, return_inverse=True)
            called, hits = np.bincount(level).cumsum(), np.bincount(level, right).cumsum()
            row = _keys(question, metric) | {"unaided": right.mean() > value, "useful": False}
            if len(met := np.flatnonzero((hits / called > value) & (called >= estimator.minimum))):
                reached = called[met[-1]] / len(right)
                row |= _share(right[level <= met[-1]]) | {
                    "cut_point": -sign * levels[met[-1] : met[-1] + 2].mean(),
                    "share": reached,
                    "useful": reached >= share,
                }
            yield row


def predictive_rows(people: pd.DataFrame, estimator: Estimator) -> Iterator[Row]:
    """Call a label where it is likelier than not, and score that by confidence and scan quality."""
    qualities = scan_quality(people).to_numpy()
    for question in _questions(people, estimator):
        called = question.score >= 0.5
        sureness = np.maximum(question.score, 1 - question.score)
        band = np.digitize(sureness, list(CONFIDENCES.values()))
        groups = {name: band == number for number, name in enumerate(CONFIDENCES)}
        if pd.notna(qualities).any():
            groups |= {name: qualities[question.rows] == name for name in QUALITIES}
        for metric, side in (("ppv", called), ("npv", ~called)):
            for name, members in groups.items():
                right = (called == question.truth)[side & members]
                figures = _share(right) if len(right) >= estimator.minimum else {}
                yield _keys(question, metric) | {"group": name, "people": len(right)} | figures


def _questions(people: pd.DataFrame, estimator: Estimator) -> list[Question]:
    asked = (question for family in estimator.families for question in ask(people, family))
    return [one for one in asked if one.label != MIRROR and not one.obstacle(estimator.minimum)]


def _keys(question: Question, metric: str) -> Row:
    return {"label": question.label, "metric": metric + question.suffix}


def _share(right: Marks) -> Row:
    return dict(zip(SHARE, (len(right), *wilson(float(right.mean()), len(right))), strict=True))
