"""Fusion as a method: CatBoost on the tables and the CNN's scores, or on the tables alone."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from demdx.models.boosting import CatBoost
from demdx.models.cnn.model import Cnn
from demdx.models.fusion.parts import SCORE_INPUTS, SCORES_FILE
from demdx.models.interface import FitOptions, People


@dataclass(frozen=True)
class Fusion:
    """Trees take a gap for the lowest of scores, so people without a scan have their own."""

    cnn: Cnn
    with_scan: CatBoost
    without_scan: CatBoost

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        """`options.parts` are those of `parts_of`."""
        outer, *inner = options.parts
        cnn = Cnn.load(outer / "model")
        unseen = pd.concat(pd.read_parquet(part / SCORES_FILE) for part in inner).set_index("row")
        learn = _with_scores(train, unseen.reindex(train.table.index, columns=cnn.learnt_scores))
        check = _with_scores(validation, cnn.scores(validation))
        trees = CatBoost.fit(learn, check, options), CatBoost.fit(train, validation, options)
        return cls(cnn, *trees)

    def predict(self, people: People) -> pd.DataFrame:
        parts = [trees.predict(some).set_axis(rows) for trees, some, rows in self._routes(people)]
        return pd.concat(parts).sort_index().join(self.cnn.predict(people).filter(like="score_"))

    def tree_shap(self, people: People, label: str) -> pd.DataFrame:
        """As `CatBoost.tree_shap`, from the trees that score each person."""
        parts = (trees.tree_shap(some, label) for trees, some, _ in self._routes(people))
        return pd.concat(parts).fillna(0).loc[people.table.index]

    def save(self, folder: Path) -> None:
        for name, part in vars(self).items():
            (folder / name).mkdir(exist_ok=True)
            part.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> Self:
        trees = CatBoost.load(folder / "with_scan"), CatBoost.load(folder / "without_scan")
        return cls(Cnn.load(folder / "cnn"), *trees)

    def _routes(self, people: People) -> list[tuple[CatBoost, People, list[int]]]:
        """Give each set of trees its people, if it has any, and their places among `people`."""
        scores = self.cnn.scores(people)
        people, has_scan = _with_scores(people, scores), scores["DEMO"].notna().to_numpy()
        return [
            (trees, people.take(chosen), np.flatnonzero(chosen).tolist())
            for trees, chosen in ((self.with_scan, has_scan), (self.without_scan, ~has_scan))
            if chosen.any()
        ]


def _with_scores(people: People, scores: pd.DataFrame) -> People:
    added = [SCORE_INPUTS[name] for name in scores.columns]
    columns = pd.DataFrame(scores.to_numpy(float), people.table.index, [v.name for v in added])
    table = pd.concat([people.table, columns], axis=1)
    return replace(people, variables=[*people.variables, *added], table=table)
