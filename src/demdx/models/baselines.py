"""The comparison baselines: libraries' estimators on the tables, one for each label."""

import logging
import math
import warnings
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self, cast

import numpy as np
import pandas as pd
import sklearn
from numpy.typing import NDArray
from scipy.special import expit, logit
from scipy.stats import rankdata
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_selection import SelectKBest
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from demdx.arrays import Floats
from demdx.models.features import Encoder, NeighbourEncoder
from demdx.models.interface import FitOptions, Orders, People
from demdx.models.per_label import examples, make_coherent
from demdx.models.rusboost import RusBoost
from demdx.tables.task import Task

log = logging.getLogger(__name__)

FEWEST = 3  # People in each class. With fewer, a label's prediction is its share.
LEAST_CHANCE = 1e-12  # Trees and neighbours may rule out every stage, which could not sum to 1.
FEW_PEOPLE = 3000
LANDMARKS, COMPONENTS, MLP_EXAMPLES = 1000, 32, 400_000


@dataclass(frozen=True)
class Recipe:
    estimator: Callable[[int], Any]  # From the number of people that it will learn from.
    by_neighbours: bool = True  # Whether gaps are filled as in Qiu et al., or with medians.
    # From the training matrix to a change of columns that all labels share.
    projection: Callable[[Floats], Any] = lambda _: FunctionTransformer()


def _logistic(few_people: bool = False) -> Any:
    """Newton's method reaches the optimum itself, so rounding does not move the predictions.

    With few people for the columns, it is quicker to find each step without forming the Hessian.
    """
    if few_people:
        return LogisticRegression(solver="newton-cg", tol=1e-10)
    return LogisticRegression(solver="newton-cholesky", tol=1e-8)


def _distance_from_chance(features: Floats, truth: NDArray[np.int_]) -> Floats:
    """Score each column by its AUROC, in whichever direction is better."""
    ranks = rankdata(features, axis=0)
    return np.asarray(abs(ranks[truth == 1].mean(axis=0) - ranks[truth == 0].mean(axis=0)))


def _radial_basis(features: Floats) -> Any:
    """`SVC`'s kernel, exactly up to LANDMARKS people. `SVC` takes hours on tens of thousands."""
    gamma = 1 / (features.shape[1] * (features.var() or 1))
    return Nystroem(gamma=gamma, n_components=min(LANDMARKS, len(features)))


RECIPES = {
    "logistic": Recipe(lambda people: _logistic(people < FEW_PEOPLE), by_neighbours=False),
    "cutoff": Recipe(
        lambda _: make_pipeline(SelectKBest(_distance_from_chance, k=1), _logistic()),
        by_neighbours=False,
    ),
    "xgboost": Recipe(lambda _: XGBClassifier(n_jobs=1)),
    "forest": Recipe(lambda _: RandomForestClassifier()),
    "tree": Recipe(lambda people: DecisionTreeClassifier(min_samples_leaf=math.isqrt(people))),
    "mlp": Recipe(lambda people: MLPClassifier(max_iter=min(200, 1 + MLP_EXAMPLES // people))),
    "knn": Recipe(
        lambda people: KNeighborsClassifier(math.isqrt(people), algorithm="brute"),
        projection=lambda features: PCA(min(COMPONENTS, *features.shape)),
    ),
    "svc": Recipe(
        lambda _: CalibratedClassifierCV(LinearSVC(loss="hinge"), cv=FEWEST, ensemble=False),
        projection=_radial_basis,
    ),
    "rusboost": Recipe(lambda _: RusBoost()),
}


@dataclass(frozen=True)
class Baseline:
    """One estimator for each stage, and one for each cause among people with dementia."""

    task: Task
    stages: list[str]
    encoder: Encoder | NeighbourEncoder
    projection: Any
    estimators: dict[str, Any]

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        recipe, seed = RECIPES[options.method], options.seed
        encoder = (
            NeighbourEncoder.learn(train, seed) if recipe.by_neighbours else Encoder.learn(train)
        )
        features = encoder.encode(train)
        projection = _seeded(recipe.projection(features), seed)
        features, estimators = projection.fit_transform(features), {}
        for label in train.covered_labels():
            rows = examples(train, label)
            truth = train.labels[label][rows].astype(int)
            estimator = _seeded(recipe.estimator(len(truth)), seed)
            estimators[label] = _fitted(estimator, features[rows], truth, options.name)
        return cls(train.task, train.possible_stages(), encoder, projection, estimators)

    def predict(self, people: People) -> pd.DataFrame:
        with sklearn.config_context(assume_finite=True):
            features = self.projection.transform(self.encoder.encode(people))
            chances = {
                label: estimator.predict_proba(features).astype(float) @ estimator.classes_
                for label, estimator in self.estimators.items()
            }
        return pd.DataFrame(self._coherent(np.array([*chances.values()]).T), columns=list(chances))

    def _coherent(self, chances: Floats) -> Floats:
        labels = list(self.estimators)
        return make_coherent(chances.clip(LEAST_CHANCE), labels, self.task, self.stages)


class Logistic(Baseline):
    """Its log odds are a sum over the inputs, which is a fast route to Shapley values."""

    def predict_along(self, people: People, orders: Sequence[Orders]) -> Iterator[Floats]:
        encoder, inputs = cast(Encoder, self.encoder), [one.name for one in people.inputs]
        blank = encoder.encode(people.blank())[0]
        lines = [_line(estimator, len(blank)) for estimator in self.estimators.values()]
        weights, intercepts = (np.array(part).T for part in zip(*lines, strict=True))
        places = pd.Index(inputs).get_indexer(encoder.variables)
        for change, steps in zip(encoder.encode(people) - blank, orders, strict=True):
            gains = np.zeros((len(inputs), len(lines)))
            np.add.at(gains, places, change[:, None] * weights)
            sums = np.pad(gains[steps].cumsum(axis=1), [(0, 0), (1, 0), (0, 0)])
            yield self._coherent(expit(intercepts + blank @ weights + sums))


def _line(estimator: Any, columns: int) -> tuple[Floats, float]:
    """Return the weights and the intercept of the log odds."""
    if isinstance(estimator, DummyClassifier):
        return np.zeros(columns), logit(estimator.class_prior_ @ estimator.classes_)
    return estimator.coef_[0], estimator.intercept_[0]


def _seeded(estimator: Any, seed: int) -> Any:
    names = (name for name in estimator.get_params() if name.endswith("random_state"))
    return estimator.set_params(**dict.fromkeys(names, seed))


def _fitted(estimator: Any, features: Floats, truth: "pd.Series[int]", fit: str) -> Any:
    if np.bincount(truth, minlength=2).min() < FEWEST:
        log.info("%s: too few people to learn %s, so all are given its share.", fit, truth.name)
        estimator = DummyClassifier()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return estimator.fit(features, truth)
