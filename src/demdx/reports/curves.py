"""Curves as the points of SVG lines, on a square of 100 by 100 with the origin at the top left."""

import numpy as np

from demdx.evaluation.ranking import Floats, Ranking


def roc_points(ranking: Ranking) -> str:
    return _points(ranking.false_positive_rate[0], ranking.sensitivity[0])


def precision_recall_points(ranking: Ranking) -> str:
    """Draw steps, so that the area under the line is the average precision."""
    recall, precision = ranking.sensitivity[0], ranking.precision[0, 1:]
    return _points(np.repeat(recall, 2)[1:-1], np.repeat(precision, 2))


def _points(x: Floats, y: Floats) -> str:
    """Round to half a unit and drop the repeats, which bounds the size whatever the sample's."""
    points = np.round(np.column_stack([x, 1 - y]) * 200) / 2
    moved = np.append(True, np.diff(points, axis=0).any(axis=1))
    return " ".join(f"{across:g},{down:g}" for across, down in points[moved])
