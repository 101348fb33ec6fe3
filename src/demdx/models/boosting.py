"""CatBoost on the tables: gradient-boosted trees, which take missing values as they come."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, Pool
from pydantic import BaseModel
from scipy.special import expit

from demdx.arrays import Floats, Singles
from demdx.models.interface import FitOptions, Orders, People
from demdx.models.oblivious import Forest
from demdx.models.per_label import examples, make_coherent
from demdx.models.saving import Saved
from demdx.tables.task import Task

PATIENCE = 50  # Trees without a better validation loss, after which no more are grown.
GRADED_GROUPS = ("faq", "genetics", "updrs")  # Their categories run from none to most.


class Columns(BaseModel, frozen=True):
    """What the trees split on: each number, and whether a category is at each of its levels.

    CatBoost's own categories would save a count of the labels at each level, however rare.
    """

    names: list[str]  # The variable of each column.
    levels: list[float | None]
    # Medians for the columns that had no gap to learn from: trees take one for the lowest value.
    stand_ins: list[float | None]

    @classmethod
    def learn(cls, train: People) -> Self:
        names: list[str] = []
        levels: list[float | None] = []
        for variable in train.variables:
            counts = train.table[variable.name].value_counts()
            if variable.kind == "category" and variable.group not in GRADED_GROUPS:
                shared = counts.index[counts > 1].tolist()
                own = shared[:1] if len(counts) == 2 else shared
            else:
                own = [None] if len(counts) else []
            names += [variable.name] * len(own)
            levels += own
        values = cls(names=names, levels=levels, stand_ins=[None] * len(names)).of(train)
        medians = [None if np.isnan(one) else one for one in np.median(values, axis=0).tolist()]
        return cls(names=names, levels=levels, stand_ins=medians)

    def of(self, people: People) -> Singles:
        values = people.table.reindex(columns=self.names).to_numpy(np.float32)
        levels, stand_ins = np.array([self.levels, self.stand_ins], np.float32)
        known = np.where(np.isnan(levels), values, values == levels)
        return np.where(np.isnan(values), stand_ins, known)


class Description(Saved, frozen=True):
    """All of a saved model but its trees."""

    format_version: Literal[1] = 1
    method: Literal["catboost"] = "catboost"
    task: Task
    covered_labels: list[str]
    possible_stages: list[str]
    columns: Columns
    shares: dict[str, float]  # The prediction for each label that there was nothing to learn for.


@dataclass(frozen=True)
class CatBoost:
    description: Description
    trees: dict[str, CatBoostClassifier]

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        columns, trees, shares = Columns.learn(train), {}, {}
        for label in train.covered_labels():
            learn, check = (some.take(examples(some, label)) for some in (train, validation))
            varied = (pd.DataFrame(columns.of(learn)).nunique() > 1).any()
            if learn.labels[label].nunique() == 2 and varied:
                trees[label] = _grow(learn, check, columns, label, options.seed)
            else:
                shares[label] = learn.labels[label].mean()
        description = Description(
            task=train.task,
            covered_labels=train.covered_labels(),
            possible_stages=train.possible_stages(),
            columns=columns,
            shares=shares,
        )
        return cls(description, trees)

    def predict(self, people: People) -> pd.DataFrame:
        about = self.description
        chances = pd.DataFrame(about.shares, range(len(people)), about.covered_labels, float)
        pool = Pool(about.columns.of(people), thread_count=1) if self.trees else None
        for label, trees in self.trees.items():
            chances[label] = trees.predict_proba(pool, thread_count=1)[:, 1]
        return pd.DataFrame(self._coherent(chances.to_numpy(copy=True)), columns=chances.columns)

    def predict_along(self, people: People, orders: Sequence[Orders]) -> Iterator[Floats]:
        about, names = self.description, self.description.columns.names
        values = about.columns.of(people)
        inputs = pd.Index([variable.name for variable in people.inputs]).get_indexer(
            pd.Index(names)
        )
        blank = np.array(about.columns.stand_ins, np.float32)
        shares = pd.Series(about.shares).reindex(about.covered_labels).to_numpy(float)
        paths = self._forest.along(blank, values, inputs, orders) if self.trees else None
        for steps in orders:
            chances = np.full((len(steps), steps.shape[1] + 1, len(shares)), shares, np.float64)
            if paths:
                chances[..., np.isnan(shares)] = expit(next(paths))
            yield self._coherent(chances)

    def tree_shap(self, people: People, label: str) -> pd.DataFrame:
        """Share out the trees' log odds, less their mean, as people x variables.

        The log odds of a cause are those given dementia. A label without trees has no columns.
        """
        if label not in self.trees:
            return pd.DataFrame(index=people.table.index)
        columns = self.description.columns
        pool = Pool(columns.of(people), thread_count=1)
        values = self.trees[label].get_feature_importance(pool, "ShapValues", thread_count=1)
        by_column = pd.DataFrame(values[:, :-1].T, columns.names, people.table.index)
        return by_column.groupby(level=0, sort=False).sum().T

    def save(self, folder: Path) -> None:
        self.description.save(folder)
        for label, trees in self.trees.items():
            trees.save_model(str(folder / f"{label}.cbm"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        about = Description.load(folder)
        grown = [label for label in about.covered_labels if label not in about.shares]
        paths = {label: str(folder / f"{label}.cbm") for label in grown}
        return cls(about, {label: CatBoostClassifier().load_model(p) for label, p in paths.items()})

    @cached_property
    def _forest(self) -> Forest:
        return Forest.of(list(self.trees.values()), len(self.description.columns.names))

    def _coherent(self, chances: Floats) -> Floats:
        about = self.description
        return make_coherent(chances, about.covered_labels, about.task, about.possible_stages)


def _grow(
    train: People, validation: People, columns: Columns, label: str, seed: int
) -> CatBoostClassifier:
    learn, check = ((columns.of(p), p.labels[label].to_numpy()) for p in (train, validation))
    trees = CatBoostClassifier(
        random_seed=seed, thread_count=1, logging_level="Silent", allow_writing_files=False
    )
    usable = validation.labels[label].nunique() == 2
    trees.fit(*learn, eval_set=check if usable else None, early_stopping_rounds=PATIENCE)
    notes = trees.get_metadata()
    for key in set(notes.keys()) - {"params", "class_params"}:  # Times, and a random name.
        del notes[key]
    return trees
