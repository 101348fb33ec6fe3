"""The step that asks how well each label can be told without looking at the disease."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from demdx.arrays import Floats
from demdx.evaluation import maps
from demdx.evaluation.estimates import COLUMNS, Estimator, Row, tabulate
from demdx.evaluation.flags import DEMENTIA_KNOWN, PREVALENCE
from demdx.evaluation.scored import read_people, sets_of, with_people
from demdx.layout import AnalysisFiles
from demdx.models.baselines import Baseline
from demdx.models.folds import Folds
from demdx.models.interface import FitOptions, People
from demdx.storage import write_table
from demdx.tables.dictionary import Variable


def check_shortcuts(
    folder: Path, seed: int, minimum: int, scans_used: bool = False, embedded: bool = False
) -> None:
    """Write `shortcuts/`: each shortcut's scores, mutual information, and the map of the scans."""
    files, estimator = AnalysisFiles(folder), Estimator(seed, minimum)
    folds, people = Folds.read(files, "embed" if embedded else None), read_people(files, scans_used)
    rows: list[Row] = []
    for name, table in _shortcuts(people, folds.people).items():
        table = table.loc[:, table.nunique(dropna=False) > 1]
        if not folds.plan.training_people:
            rows.append({"shortcut": name, "note": "nobody was trained on"})
            continue
        if name != PREVALENCE and table.empty:
            rows.append({"shortcut": name, "note": "not recorded, or the same for everyone"})
            continue
        scored = with_people(pd.concat(_predict(folds, table, seed)), people)
        for set_name, some in sets_of(scored):
            rows += ({"shortcut": name, "set": set_name} | row for row in estimator.score(some))
    write_table(tabulate(rows, ["shortcut", "set"], COLUMNS), files.shortcuts / "metrics.parquet")

    named = people.assign(diagnosis=maps.diagnosis(people))
    information = [maps.mutual_information(named, "diagnosis", by) for by in maps.ORIGINS]
    write_table(maps.information_table(information), files.shortcuts / "information.parquet")
    scans = _comparable_scans(folds.people)

    def embed(rows: NDArray[np.intp]) -> Floats:
        return np.stack([np.load(scans[row]).mean(axis=(1, 2, 3)) for row in rows])

    maps.write_map(people.loc[list(scans)], embed, files.shortcuts, estimator)


def _shortcuts(people: pd.DataFrame, inputs: People) -> dict[str, pd.DataFrame]:
    """Return each shortcut's columns. Text is a category, and anything else a number."""
    present = pd.DataFrame(inputs.present() * 1.0).add_prefix("has ")
    return {
        PREVALENCE: people[[]],
        "age and sex": people[["NACCAGE", "SEX"]],
        "cohort, site and scanner": people[list(maps.ORIGINS)].astype("str"),
        "form version and missing values": present.assign(form=people["FORMVER"].astype("str")),
        **({DEMENTIA_KNOWN: people[["label_DE"]]} if inputs.task.causes else {}),
    }


def _predict(folds: Folds, table: pd.DataFrame, seed: int) -> Iterator[pd.DataFrame]:
    """Fit the logistic baseline on `table` in place of the inputs, in the study's own folds."""
    table, variables = table.assign(constant=0.0), []
    for name in map(str, table.columns):
        if is_text := table[name].dtype == "str":
            table[name] = pd.factorize(table[name])[0].astype(float)
        variables.append(Variable(name, "shortcut", "category" if is_text else "number"))
    folds = replace(folds, people=replace(folds.people, variables=variables, table=table))
    for fit in folds.plan.fits:
        if len(held_out := folds.held_out(fit)):
            model = Baseline.fit(
                *folds.train_and_validation(fit), FitOptions(fit, seed, "cpu", {}, "logistic")
            )
            yield folds.predictions(fit, held_out, model.predict(held_out))


def _comparable_scans(people: People) -> dict[int, Path]:
    """Take one embedding for each row, all of the commonest sequence, or they would map by that."""
    scans = pd.DataFrame(
        [
            (row, scan.embedding, scan.sequence)
            for row, some in enumerate(people.scans)
            for scan in some
        ],
        columns=["row", "path", "sequence"],
    )
    commonest = scans[scans["sequence"].isin(scans["sequence"].mode().head(1))]
    return dict(zip(commonest["row"], commonest["path"], strict=True))
