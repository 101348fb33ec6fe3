"""The report's section on how each diagnosis's measurements differ from the controls'."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from markupsafe import Markup

from demdx.models.norms import CONTROL
from demdx.reports.pages import render
from demdx.reports.results import Results, Table, label_name
from demdx.tables.task import LABEL_NAMES

FULL_COLOUR = 1.5  # standard deviations


def section(results: Results, simulated: bool) -> Markup:
    return render(
        "measurements.html",
        deviations=_deviations(results.files.anatomy),
        maps=dict(_maps(results)),
        minimum=results.minimum,
        simulated=simulated,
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
    if not sizes:
        return
    from demdx.evaluation.voxelwise import KINDS, map_paths  # These two are slow to import.
    from demdx.reports.brains import brain_map

    for group in (label for label in LABEL_NAMES if label in sizes and label != CONTROL):
        paths = {words: map_paths(folder, kind, group) for kind, words in KINDS.items()}
        yield (
            f"{label_name(group)}: {sizes[group]:,} people against {sizes[CONTROL]:,} controls",
            [
                brain_map(effects, FULL_COLOUR, f"{group}, {words}.", significant)
                for words, (effects, significant) in paths.items()
            ],
        )
