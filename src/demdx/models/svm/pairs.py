"""A support vector machine for two diagnoses, and the coupling of every pair's probabilities."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.svm import SVC

from demdx.arrays import Floats, Marks
from demdx.models.calibration import Scaling

COSTS = np.exp([-4.0, -2, 0, 2])
SUREST = 1e-7


@dataclass(frozen=True)
class Machine:
    """The log odds of the pair's second diagnosis are `kernel @ weights + offset`."""

    cost: float
    weights: Floats  # One for each training person.
    offset: float


def fit_pair(
    kernel: Floats, folds: Sequence[tuple[Floats, Marks]], first: Marks, second: Marks
) -> Machine:
    """Choose the cost and Platt's sigmoid by cross-validation.

    Each of `folds` is a kernel that was adjusted without some people, and marks on those people.
    """
    either, tried = first | second, []
    classes = np.column_stack([first, second])[either]
    for cost in COSTS:
        scores = np.empty(len(kernel))
        for inner, unseen in folds:
            seen, asked = either & ~unseen, either & unseen
            machine = _machine(inner, seen, second, cost)
            scores[asked] = machine.decision_function(inner[np.ix_(asked, seen)])
        spread = scores[either].std() or 1
        logs = np.outer(scores[either] / spread, [0, 1])
        sigmoid = Scaling.fit(logs, classes)
        loss = -np.log(sigmoid.apply(logs)[classes]).sum()
        tried.append((loss, cost, sigmoid.slope / spread, np.diff(sigmoid.offsets)[0]))
    _, cost, slope, shift = min(tried)
    machine, weights = _machine(kernel, either, second, cost), np.zeros(len(kernel))
    weights[np.flatnonzero(either)[machine.support_]] = slope * machine.dual_coef_[0]
    return Machine(cost, weights, slope * machine.intercept_[0] + shift)


def couple(chances: Floats, count: int) -> Floats:
    """From each pair's probability of its second diagnosis to those of all `count` diagnoses.

    This is the second method of Wu, Lin and Weng (2004), which LIBSVM iterates, solved exactly.
    """
    first, second = np.transpose(list(itertools.combinations(range(count), 2)))
    chances = chances.clip(SUREST, 1 - SUREST)
    wins = np.zeros((len(chances), count, count))
    wins[:, second, first], wins[:, first, second] = chances, 1 - chances
    system = np.ones((len(chances), count + 1, count + 1))
    system[:, :-1, :-1] = np.eye(count) * (wins**2).sum(axis=1)[:, None] - wins * wins.mT
    system[:, -1, -1] = 0
    return np.linalg.solve(system, np.eye(count + 1)[-1])[:, :-1].clip(min=0)


def _machine(kernel: Floats, chosen: Marks, truth: Marks, cost: float) -> Any:
    return SVC(C=cost, kernel="precomputed").fit(kernel[np.ix_(chosen, chosen)], truth[chosen])
