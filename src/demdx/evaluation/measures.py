"""A question's metrics as functions of weights on people, for the bootstrap.

Every resample is rescaled to the sample's own numbers of positives and negatives. So one draw of
people serves all labels, and each interval holds for the prevalence that was seen.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, logit

from demdx.arrays import Floats, Marks
from demdx.evaluation.bootstrap import Statistic
from demdx.evaluation.questions import Question

AREAS = ("auroc", "aupr")
AT_THRESHOLD = (
    *("accuracy", "balanced_accuracy", "sensitivity", "specificity", "ppv", "npv", "f1", "mcc"),
)
CALIBRATION = ("brier", "calibration_slope", "calibration_in_the_large")
SUREST = 1e-12  # Probabilities are kept this far from 0 and 1, so that they have a logit.


def areas(question: Question, people: int) -> Statistic:
    """AUROC, a tie counting half, and AUPR as average precision.

    Both change only at the scores of positives, so people are summed into a bin for each of those.
    """
    truth, lowness = question.truth, -question.score
    levels = np.unique(lowness[truth])
    level = np.searchsorted(levels, lowness)  # The first that does not outscore the person.
    tied = ~truth & (levels[level.clip(max=len(levels) - 1)] == lowness)

    def bins(places: NDArray[np.intp], chosen: Marks, count: int) -> sparse.csr_array:
        cells = (places[chosen], question.rows[chosen])
        return sparse.csr_array((np.ones(len(cells[0])), cells), (count, people))

    tied_levels, tie = np.unique(level[tied], return_inverse=True)
    place_of_tie = np.zeros_like(level)
    place_of_tie[tied] = tie
    positives, negatives = bins(level, truth, len(levels)), bins(level, ~truth, len(levels) + 1)
    ties = bins(place_of_tie, tied, len(tied_levels))
    odds_against = question.negatives / question.positives

    def statistic(weights: Floats) -> dict[str, Floats]:
        gained = positives @ weights
        true, false = _accumulate(gained.copy()), _accumulate(negatives @ weights)
        all_true, all_false, false = true[-1], false[-1], false[:-1]
        lost = np.einsum("ij,ij->j", gained, false)
        lost -= np.einsum("ij,ij->j", gained[tied_levels], ties @ weights) / 2
        called = false * (odds_against * all_true / all_false) + true
        precision = true / called.clip(min=1e-30, out=called)
        return {
            "auroc": 1 - lost / (all_true * all_false),
            "aupr": np.einsum("ij,ij->j", gained, precision) / all_true,
        }

    return statistic


def _accumulate(rows: Floats) -> Floats:
    """Do `cumsum(axis=0)` in place, adding whole rows at once: NumPy's takes a number at a time."""
    size = math.isqrt(len(rows))
    for offset in range(1, size):
        rows[offset::size] += rows[offset - 1 : -1 : size]
    for start in range(size, len(rows), size):
        rows[start : start + size] += rows[start - 1]
    return rows


def decisions_and_calibration(question: Question, people: int) -> Statistic:
    """The metrics at the threshold, the Brier score and those of calibration."""
    truth, score = question.truth, question.score
    called = np.where(np.isnan(question.threshold), np.nan, score >= question.threshold)
    slope, influence = calibration_slope(question)
    parts = np.stack([np.ones(len(truth)), called, (score - truth) ** 2, influence, score - truth])
    by_class = np.zeros((2, len(parts), people))
    by_class[:, :, question.rows] = parts * truth, parts * ~truth
    sizes = np.array([question.positives, question.negatives])[:, None, None]

    def statistic(weights: Floats) -> dict[str, Floats]:
        totals = (by_class.reshape(-1, people) @ weights).reshape(2, len(parts), -1)
        _, calls, errors, pulls, _ = (totals * sizes / totals[:, :1]).swapaxes(0, 1)
        missed, cleared = sizes[:, 0] - calls
        return at_threshold(calls[0], calls[1], missed, cleared) | {
            "brier": errors.sum(axis=0) / len(truth),
            "calibration_slope": slope + pulls.sum(axis=0),
            # The observed share is what this is about, so it is left to vary.
            "calibration_in_the_large": totals[:, -1].sum(axis=0) / totals[:, 0].sum(axis=0),
        }

    return statistic


def at_threshold(tp: Floats, fp: Floats, fn: Floats, tn: Floats) -> dict[str, Floats]:
    """From true and false positives and negatives to the metrics in `AT_THRESHOLD`."""
    sensitivity, specificity = tp / (tp + fn), tn / (tn + fp)
    return {
        "accuracy": (tp + tn) / (tp + fp + fn + tn),
        "balanced_accuracy": (sensitivity + specificity) / 2,
        "sensitivity": sensitivity,
        "specificity": specificity,
        "ppv": tp / (tp + fp),
        "npv": tn / (tn + fn),
        "f1": 2 * tp / (2 * tp + fp + fn),
        "mcc": (tp * tn - fp * fn) / np.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)),
    }


def calibration_slope(question: Question) -> tuple[float, Floats]:
    """Regress the truth on the score's logit: 1 is calibrated, and less is overconfident.

    Also return each person's influence on the slope, by which a resample takes one Newton step from
    the sample's fit. There is no slope, and NaN is returned, unless the classes' scores overlap.
    """
    from sklearn.linear_model import LogisticRegression  # Slow to import, and not always needed.

    truth, odds = question.truth, logit(question.score.clip(SUREST, 1 - SUREST))
    if odds[truth].min() >= odds[~truth].max() or odds[truth].max() <= odds[~truth].min():
        return np.nan, np.zeros(len(truth))
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-9).fit(odds[:, None], truth)
    design = np.stack([np.ones(len(truth)), odds])
    fitted = expit(fit.decision_function(odds[:, None]))
    information = design * (fitted * (1 - fitted)) @ design.T
    influence = (np.linalg.pinv(information) @ (design * (truth - fitted)))[1]
    return float(fit.coef_[0, 0]), influence - influence.mean()


def why_undefined(question: Question, metric: str) -> str:
    """Say why a question that has both classes lacks this metric."""
    if metric == "calibration_slope":
        return "the classes' scores do not overlap"
    if np.isnan(question.threshold).any():
        return "no threshold, because the validation people lack a class"
    return "everyone is on one side of the threshold"
