"""Logistic regression on the tables: the baseline that every other method has to beat."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
import sklearn
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from demdx.models.interface import FitOptions, People
from demdx.models.per_label import examples, make_coherent
from demdx.tables.task import Task

GAP = np.inf


@dataclass(frozen=True)
class Encoder:
    """Standardizes numbers, a gap being the median, and gives each level of a category a column.

    scikit-learn's encoders do the same too slowly for the millions of rows of Shapley values.
    """

    medians: "pd.Series[float]"
    scaler: StandardScaler | None
    levels: dict[str, NDArray[np.float64]]  # A gap is the level GAP.

    @classmethod
    def learn(cls, train: People) -> Self:
        seen = [v for v in train.variables if train.table[v.name].notna().any()]
        numbers = train.table[[v.name for v in seen if v.kind == "number"]]
        medians = numbers.median()
        scaler = StandardScaler().fit(numbers.fillna(medians)) if len(medians) else None
        categories = train.table[[v.name for v in seen if v.kind == "category"]].fillna(GAP)
        return cls(
            medians, scaler, {name: np.unique(categories[name]) for name in categories.columns}
        )

    def encode(self, people: People) -> NDArray[np.float32]:
        parts = []
        if self.scaler:
            numbers = people.table[self.medians.index].to_numpy(float)
            numbers = np.where(np.isnan(numbers), self.medians, numbers)
            parts.append(((numbers - self.scaler.mean_) / self.scaler.scale_).T)
        for name, levels in self.levels.items():
            codes = people.table[name].to_numpy(float)
            parts.append(np.where(np.isnan(codes), GAP, codes) == levels[:, None])
        return np.concatenate(parts, dtype=np.float32).T


@dataclass(frozen=True)
class Logistic:
    """One regression for each stage, and one for each cause among people with dementia."""

    task: Task
    stages: list[str]
    encoder: Encoder
    regressions: dict[str, Any]

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        encoder = Encoder.learn(train)
        features = encoder.encode(train)
        regressions = {}
        for label in train.covered_labels():
            truth, rows = train.labels[label], examples(train, label)
            varied = truth[rows].nunique() == 2
            estimator = LogisticRegression(max_iter=1000) if varied else DummyClassifier()
            regressions[label] = estimator.fit(features[rows], truth[rows])
        return cls(train.task, train.possible_stages(), encoder, regressions)

    def predict(self, people: People) -> pd.DataFrame:
        features = self.encoder.encode(people)
        with sklearn.config_context(assume_finite=True):
            chances = pd.DataFrame({k: _positive(r, features) for k, r in self.regressions.items()})
        return make_coherent(chances, self.task, self.stages)


def _positive(estimator: Any, features: NDArray[np.float32]) -> NDArray[np.float64]:
    return np.asarray(estimator.predict_proba(features).astype(float) @ estimator.classes_, float)
