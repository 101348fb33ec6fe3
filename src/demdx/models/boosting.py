"""CatBoost on the tables: gradient-boosted trees, which take missing values as they come."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
from catboost import CatBoostClassifier, Pool
from numpy.typing import NDArray
from pydantic import BaseModel

from demdx.models.interface import FitOptions, People
from demdx.models.per_label import examples, make_coherent
from demdx.tables.task import Task

PATIENCE = 50  # Trees without a better validation loss, after which no more are grown.


class Description(BaseModel, frozen=True):
    """All of a saved model but its trees."""

    format_version: Literal[1] = 1
    method: Literal["catboost"] = "catboost"
    task: Task
    covered_labels: list[str]
    possible_stages: list[str]
    inputs: list[str]
    shares: dict[str, float]  # The prediction for each label that there was nothing to learn for.


@dataclass(frozen=True)
class CatBoost:
    description: Description
    trees: dict[str, CatBoostClassifier]

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        inputs, trees, shares = list(train.table.dropna(axis=1, how="all").columns), {}, {}
        for label in train.covered_labels():
            learn, check = (some.take(examples(some, label)) for some in (train, validation))
            if learn.labels[label].nunique() == 2 and (learn.table.nunique() > 1).any():
                trees[label] = _grow(learn, check, inputs, label, options.seed)
            else:
                shares[label] = learn.labels[label].mean()
        description = Description(
            task=train.task,
            covered_labels=train.covered_labels(),
            possible_stages=train.possible_stages(),
            inputs=inputs,
            shares=shares,
        )
        return cls(description, trees)

    def predict(self, people: People) -> pd.DataFrame:
        about = self.description
        chances = pd.DataFrame(about.shares, range(len(people)), about.covered_labels, float)
        pool = Pool(_features(people, about.inputs), thread_count=1) if self.trees else None
        for label, trees in self.trees.items():
            chances[label] = trees.predict_proba(pool, thread_count=1)[:, 1]
        return make_coherent(chances, about.task, about.possible_stages)

    def save(self, folder: Path) -> None:
        (folder / "model.json").write_text(self.description.model_dump_json(indent=1), "utf-8")
        for label, trees in self.trees.items():
            trees.save_model(str(folder / f"{label}.cbm"))

    @classmethod
    def load(cls, folder: Path) -> Self:
        about = Description.model_validate_json((folder / "model.json").read_bytes())
        grown = [label for label in about.covered_labels if label not in about.shares]
        paths = {label: str(folder / f"{label}.cbm") for label in grown}
        return cls(about, {label: CatBoostClassifier().load_model(p) for label, p in paths.items()})


def _grow(
    train: People, validation: People, inputs: list[str], label: str, seed: int
) -> CatBoostClassifier:
    learn, check = ((_features(p, inputs), p.labels[label].to_numpy()) for p in (train, validation))
    trees = CatBoostClassifier(
        random_seed=seed, thread_count=1, logging_level="Silent", allow_writing_files=False
    )
    usable = validation.labels[label].nunique() == 2
    trees.fit(*learn, eval_set=check if usable else None, early_stopping_rounds=PATIENCE)
    notes = trees.get_metadata()
    for key in set(notes.keys()) - {"params", "class_params"}:  # Times, and a random name.
        del notes[key]
    return trees


def _features(people: People, inputs: list[str]) -> NDArray[np.float32]:
    return people.table.reindex(columns=inputs).to_numpy(np.float32)
