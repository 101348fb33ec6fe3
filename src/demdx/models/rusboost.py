"""RUSBoost (Seiffert et al., 2010) for two classes: AdaBoost.M2 on random balanced samples.

imbalanced-learn's judges each tree by its hard calls on everyone, and stops at the first that gets
half of them wrong. With a rare label and weak inputs that is the first tree, and nothing is learnt.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.tree import DecisionTreeClassifier

from demdx.arrays import Floats

ROUNDS, DEPTH, COLUMNS_TRIED = 100, 3, 100
MARGIN = 1e-6  # Keeps each tree's say finite and positive.


class RusBoost(BaseEstimator):  # type: ignore[misc]
    classes_ = np.array([0, 1])

    def __init__(self, random_state: int = 0) -> None:
        self.random_state = random_state

    def fit(self, features: Floats, labels: ArrayLike) -> Self:
        truth, random = np.asarray(labels), np.random.default_rng(self.random_state)
        columns, weights = features.astype(np.float32), np.ones(len(truth))
        few, many = sorted((np.flatnonzero(truth == one) for one in self.classes_), key=len)
        self.trees_: list[tuple[Any, float]] = []
        for seed in random.integers(2**31, size=ROUNDS):
            rows = np.append(few, random.choice(many, len(few), replace=False))
            tree = DecisionTreeClassifier(
                max_depth=DEPTH, max_features=COLUMNS_TRIED, random_state=seed
            ).fit(columns[rows], truth[rows], weights[rows])
            right = tree.predict_proba(columns, check_input=False)[np.arange(len(truth)), truth]
            loss = np.clip(np.average(1 - right, weights=weights), MARGIN, 0.5 - MARGIN)
            weights *= (loss / (1 - loss)) ** right
            weights /= weights.mean()
            self.trees_.append((tree, np.log((1 - loss) / loss)))
        return self

    def predict_proba(self, features: Floats) -> Floats:
        columns = features.astype(np.float32)
        votes = sum(
            say * tree.predict_proba(columns, check_input=False) for tree, say in self.trees_
        )
        return np.asarray(votes / sum(say for _, say in self.trees_))
