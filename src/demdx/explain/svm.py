"""What `svm` adds to the report: its weight maps, and how well it tells each pair apart."""

from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from demdx.evaluation.estimates import COLUMNS, Estimator, Row, tabulate
from demdx.evaluation.questions import Family
from demdx.evaluation.scored import sets_of
from demdx.evaluation.usefulness import USEFUL_COLUMNS, useful_rows
from demdx.explain.probe import Fitted
from demdx.models.svm.diagnoses import diagnosis_of
from demdx.models.svm.model import Svm
from demdx.morphometry.atlas import REGIONS
from demdx.storage import write_table

NAMED_REGIONS = 3


def probe(fitted: Fitted, estimator: Estimator, out: Path) -> None:
    """The maps are the saved model's, and the scores are from the fits that held people out."""
    models = cast(dict[str, Svm], fitted.models)
    saved, people = models[fitted.folds.plan.fits[-1]], fitted.folds.people
    about, scored = saved.description, fitted.predict(people.present())
    saved.save_weights(out)
    notes = {
        "adjusted": list(about.covariates.scales),
        "left_out": {fit: model.description.left_out for fit, model in models.items()},
    }
    write_table(pd.DataFrame(_maps(saved)), out / "svm_maps.parquet", **notes)

    named, table = diagnosis_of(people, about.diagnoses), scored[["set"]].copy()
    for pair, (first, second) in about.pairs.items():
        table[f"label_{_title(pair)}"] = named.map({first: 0, second: 1})
        table[f"p_{_title(pair)}"] = scored.get(f"score_{pair}", np.nan)
    pairs = Family("pairs", tuple(map(_title, about.pairs)))
    estimator = replace(estimator, families=[pairs], only=())
    for name, score, columns in (
        ("pairs", estimator.score, COLUMNS),
        ("usefulness", lambda some: useful_rows(some, estimator), USEFUL_COLUMNS),
    ):
        rows = ({"set": key} | row for key, some in sets_of(table) for row in score(some))
        write_table(tabulate(rows, ["set"], columns), out / f"svm_{name}.parquet")


def _maps(model: Svm) -> list[Row]:
    """Name the regions in which less grey matter speaks most for each side of each pair.

    Noise would put the largest regions first by their sums, and the smallest by their means.
    """
    about, rows = model.description, list[Row]()
    labels = {region.number: region.label for region in REGIONS.values()}
    for (pair, sides), weights, cost in zip(
        about.pairs.items(), model.weights, about.costs, strict=True
    ):
        regions = pd.Series(weights).groupby(model.grid.regions)
        sums = (regions.sum() / regions.size() ** 0.5).rename(labels)
        ends = sums[sums > 0].nlargest(NAMED_REGIONS), sums[sums < 0].nsmallest(NAMED_REGIONS)
        keys = {"pair": pair, "label": _title(pair), "cost": cost}
        rows += (
            keys | {"diagnosis": side, "regions": "; ".join(end.index)}
            for side, end in zip(sides, ends, strict=True)
        )
    return rows


def _title(pair: str) -> str:
    return pair.replace("_vs_", " against ")
