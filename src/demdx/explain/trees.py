"""TreeSHAP (Lundberg et al., 2020): the exact share of each input in boosted trees' log odds."""

from collections.abc import Iterator
from pathlib import Path
from typing import cast

import pandas as pd

from demdx.evaluation.estimates import Estimator, Row, tabulate
from demdx.explain.means import column_means
from demdx.explain.probe import Fitted
from demdx.models.boosting import CatBoost
from demdx.models.per_label import examples
from demdx.storage import write_table


def probe(fitted: Fitted, estimator: Estimator, out: Path) -> None:
    """Rank the inputs by the mean size of their share in held-out people, for each label."""
    rows = (
        row for label in fitted.folds.plan.task.labels for row in _rank(fitted, label, estimator)
    )
    table = tabulate(rows, ["label", "input"], ["value", "low", "high", "people"])
    write_table(table, out / "tree_shap.parquet")


def _rank(fitted: Fitted, label: str, estimator: Estimator) -> Iterator[Row]:
    parts, positives = [], 0
    for fit, model in fitted.models.items():
        people = fitted.folds.held_out(fit)
        if len(people := people.take(examples(people, label))):
            parts.append(cast(CatBoost, model).tree_shap(people, label))
            positives += int(people.labels[label].sum())
    if positives >= estimator.minimum:
        sizes = column_means(pd.concat(parts).fillna(0).abs(), estimator.seed)
        sizes = sizes.sort_values("value", ascending=False, kind="stable")
        for name, row in sizes.iterrows():
            yield {"label": label, "input": name, **row}
