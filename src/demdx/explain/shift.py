"""Which of another lab's inputs are missing here, and which have shifted."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from demdx.evaluation.estimates import Estimator, Row, tabulate
from demdx.explain.probe import Fitted
from demdx.models.manifest import Input, Spread
from demdx.storage import write_table

COLUMNS = ["people", "known", "known_there", "strength", "mean", "mean_there", "shift", "shifted"]
LARGE = {"number": 0.3, "category": 0.15}  # Standard deviations; the share of people to move.
SURE = 3  # Standard errors.


def probe(fitted: Fitted, estimator: Estimator, out: Path) -> None:
    assert fitted.parent
    people, rows = fitted.folds.people, []
    inputs = [one for one in fitted.parent.folder.manifest.inputs if one.used]
    stages = people.labels[list(people.task.stages)] == 1
    stage = stages.idxmax(axis=1).where(stages.any(axis=1), "")
    for cohort, table in people.table.groupby(fitted.folds.table["cohort"]):
        rows += [{"cohort": cohort} | row for row in _rows(inputs, table, stage, estimator.minimum)]
    write_table(tabulate(rows, ["cohort", "input"], COLUMNS), out / "shift.parquet")


def _rows(
    inputs: list[Input], table: pd.DataFrame, stage: "pd.Series[str]", minimum: int
) -> Iterator[Row]:
    for one in inputs:
        values = table[one.name].dropna()
        row = {"input": one.name, "people": len(table), "known": len(values)}
        row |= {"known_there": one.known, "strength": one.strength, "shifted": False}
        if len(values) >= minimum and one.overall:
            # A clinic with more dementia has lower scores, which is no shift.
            mix = stage[values.index].value_counts(normalize=True)
            there = [(share, one.by_label.get(str(at), one.overall)) for at, share in mix.items()]
            compare = _of_numbers if one.variable.kind == "number" else _of_codes
            found, error = compare(values, there, one.overall)
            size = abs(found["shift"])
            row |= found | {"shifted": size >= max(LARGE[one.variable.kind], SURE * error)}
        yield row


def _of_numbers(
    values: "pd.Series[float]", there: list[tuple[float, Spread]], overall: Spread
) -> tuple[Row, float]:
    """Return the difference of the means in the parent's standard deviations, and its error."""
    expected = sum(share * (spread.mean or 0) for share, spread in there)
    unit = overall.sd or values.std() or 1
    error = np.hypot(values.std() / unit / np.sqrt(len(values)), 1 / np.sqrt(overall.people))
    shift = (values.mean() - expected) / unit
    return {"mean": values.mean(), "mean_there": expected, "shift": shift}, error


def _of_codes(
    values: "pd.Series[float]", there: list[tuple[float, Spread]], overall: Spread
) -> tuple[Row, float]:
    """Return the largest change in the share of a code that was common there, and its error."""
    expected = pd.DataFrame([{c: share * s for c, s in one.shares.items()} for share, one in there])
    here = values.value_counts(normalize=True).reindex(expected.columns, fill_value=0)
    error = 0.5 * np.sqrt(1 / len(values) + 1 / overall.people)
    return {"shift": (here - expected.sum()).abs().max()}, error
