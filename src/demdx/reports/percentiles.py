"""The case page's panel of one person's measurements among the training controls."""

from functools import lru_cache
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from demdx.morphometry.inputs import volume_of
from demdx.morphometry.norms import AGE, NORMS_FILE, SEX, Norms
from demdx.reports.case import Case
from demdx.reports.pages import render

FIRST = (
    *("hippocampus_left", "hippocampus_right", "lateral_ventricle_left", "lateral_ventricle_right"),
    *("grey_matter", "wmh_total"),
)
COVARIATES = {AGE: "age", SEX: "sex"}  # Any other is the head's size.


def panel(case: Case) -> Markup:
    path = case.folder.path / NORMS_FILE
    known = case.person.table.iloc[0].combine_first(case.measurements).dropna()
    names = _read_norms(path).columns
    return _panel(path, tuple((name, float(known[name])) for name in names if name in known))


@lru_cache
def _read_norms(path: Path) -> Norms:
    return Norms.model_validate_json(path.read_bytes())


@lru_cache(maxsize=4)
def _panel(path: Path, values: tuple[tuple[str, float], ...]) -> Markup:
    """Most changes on the live page leave these values as they were."""
    norms, known = _read_norms(path), dict(values)
    measured = {one.variable.name: one for one in norms.norms if one.variable.name in known}
    if not measured:
        return Markup()
    places = norms.percentiles(pd.DataFrame([known])).iloc[0]
    first = [name for name in map(volume_of, FIRST) if name in measured]
    others = sorted(measured.keys() - first, key=lambda name: (-abs(places[name] - 50), name))
    used = {name for one in measured.values() for name in one.covariates if name in known}
    return render(
        "case/measurements.html",
        rows=[
            (measured[name].variable.title, known[name], places[name]) for name in first + others
        ],
        first=len(first),
        adjusted=sorted({COVARIATES.get(name, "head size") for name in used}),
    )
