"""Logistic regression on the tables: the baseline that every other method has to beat."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from demdx.models.interface import FitOptions, People
from demdx.tables.task import Task


@dataclass(frozen=True)
class Logistic:
    """One regression for each stage, and one for each cause among people with dementia."""

    task: Task
    stages: list[str]
    encoder: ColumnTransformer
    regressions: dict[str, Any]

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        seen = [v for v in train.variables if train.table[v.name].notna().any()]
        numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
        categories = OneHotEncoder(handle_unknown="ignore")
        encoder = ColumnTransformer(
            [
                ("numbers", numbers, [v.name for v in seen if v.kind == "number"]),
                ("categories", categories, [v.name for v in seen if v.kind == "category"]),
            ],
            sparse_threshold=0,
        )
        features = encoder.fit_transform(train.table).astype(np.float32)
        last_stage = train.labels[train.task.stages[-1]] == 1
        regressions = {}
        for label in train.covered_labels():
            truth = train.labels[label]
            rows = truth.notna() & (last_stage if label in train.task.causes else True)
            rows = rows if rows.any() else truth.notna()
            varied = truth[rows].nunique() == 2
            estimator = LogisticRegression(max_iter=1000) if varied else DummyClassifier()
            regressions[label] = estimator.fit(features[rows], truth[rows])
        return cls(train.task, train.possible_stages(), encoder, regressions)

    def predict(self, people: People) -> pd.DataFrame:
        features = self.encoder.transform(people.table)
        chances = pd.DataFrame(
            {name: _positive(r, features) for name, r in self.regressions.items()}
        )
        stages = chances.columns.intersection(list(self.task.stages))
        total = chances[stages].sum(axis=1)
        # Where a stage has no label, the others may leave room for it.
        total = total if len(stages) == len(self.stages) else total.clip(lower=1)
        chances[stages] = chances[stages].div(total, axis=0)
        for cause in chances.columns.intersection(list(self.task.causes)):
            chances[cause] *= chances[self.task.stages[-1]]
        return chances


def _positive(estimator: Any, features: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(estimator.predict_proba(features) @ estimator.classes_, float)
