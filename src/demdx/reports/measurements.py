"""Measurements against the controls': by diagnosis in the report, and for one person."""

from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from markupsafe import Markup

from demdx.evaluation.voxelwise import FALSE_DISCOVERIES, KINDS, map_paths
from demdx.models.norms import CONTROL
from demdx.morphometry.inputs import volume_of
from demdx.morphometry.norms import AGE, NORMS_FILE, SEX, Norms
from demdx.reports.brains import brain_map
from demdx.reports.pages import PAGES
from demdx.reports.results import Results, Table, label_name
from demdx.tables.task import LABEL_NAMES

if TYPE_CHECKING:
    from demdx.reports.case import Case

FULL_COLOUR = 1.5  # standard deviations
FIRST = [
    *(
        f"{name}_{side}"
        for name in ("hippocampus", "lateral_ventricle")
        for side in ("left", "right")
    ),
    *("grey_matter", "wmh_total"),
]


def section(results: Results, simulated: bool) -> Markup:
    return Markup(
        PAGES.get_template("measurements.html").render(
            deviations=_deviations(results.files.anatomy),
            maps=dict(_maps(results)),
            false_discoveries=FALSE_DISCOVERIES,
            minimum=results.minimum,
            simulated=simulated,
        )
    )


def _deviations(folder: Path) -> Table:
    """Tabulate each diagnosis's mean deviation, the measurements that differ most first."""
    wide = pd.read_parquet(folder / "deviations.parquet").pivot_table("z", "label", "diagnosis")
    wide = wide[[label for label in LABEL_NAMES if label in wide]]
    wide = wide.loc[wide.abs().max(axis=1).sort_values(ascending=False, kind="stable").index]
    cells = wide.map(lambda z: "" if pd.isna(z) else f"{z:+z.1f}")
    return Table(["Measurement", *wide.columns], cells.reset_index().to_numpy().tolist())


def _maps(results: Results) -> Iterator[tuple[str, list[Markup]]]:
    folder = results.files.anatomy
    sizes = {row.diagnosis: row.people for row in results.read(folder / "mapped.parquet").records}
    for group in (label for label in LABEL_NAMES if label in sizes and label != CONTROL):
        paths = {words: map_paths(folder, kind, group) for kind, words in KINDS.items()}
        yield (
            f"{label_name(group)}: {sizes[group]:,} people against {sizes[CONTROL]:,} controls",
            [
                brain_map(effects, FULL_COLOUR, f"{group}, {words}.", significant)
                for words, (effects, significant) in paths.items()
            ],
        )


def panel(case: "Case") -> Markup:
    """Show where the person's measurements lie among the controls whom the model learnt from."""
    norms = _read_norms(case.folder.path / NORMS_FILE, case.folder.digest)
    known = case.person.table.iloc[0].combine_first(case.measurements).dropna()
    values = tuple((name, float(known[name])) for name in norms.columns if name in known)
    return _panel(case.folder.path / NORMS_FILE, case.folder.digest, values)


@lru_cache
def _read_norms(path: Path, digest: str) -> Norms:
    return Norms.model_validate_json(path.read_bytes())


@lru_cache(maxsize=4)
def _panel(path: Path, digest: str, values: tuple[tuple[str, float], ...]) -> Markup:
    """Most changes on the live page leave these values as they were."""
    norms, known = _read_norms(path, digest), dict(values)
    measured = [one for one in norms.norms if one.variable.name in known]
    if not measured:
        return Markup()
    places = norms.percentiles(pd.DataFrame([known])).iloc[0]
    first = [volume_of(region) for region in FIRST]
    rows = [
        {
            "label": one.variable.label or name,
            "value": known[name],
            "percentile": places[name],
            "first": name in first,
        }
        for one in measured
        for name in [one.variable.name]
    ]
    used = {name for one in measured for name in one.covariates if name in known}
    words = {AGE: "age", SEX: "sex"}
    page = PAGES.get_template("case/measurements.html").render(
        first=[row for row in rows if row["first"]],
        others=sorted(
            (row for row in rows if not row["first"]), key=lambda row: -abs(row["percentile"] - 50)
        ),
        adjusted=sorted({words.get(name, "head size") for name in used}),
    )
    return Markup(page)
