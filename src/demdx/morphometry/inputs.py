"""Measurements of scans, as inputs to the models. Loading this imports nothing heavy."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from demdx import layout
from demdx.morphometry.atlas import LOBES, REGIONS
from demdx.sheets.names import fold
from demdx.tables.dictionary import Variable

if TYPE_CHECKING:
    import pandas as pd

GROUP = "measurements"
# What has a volume, by its name in `regions.parquet`, with a name for readers.
OF_T1 = {
    "intracranial": "Intracranial space",
    "grey_matter": "Grey matter",
    "white_matter": "White matter",
    "csf": "Cerebrospinal fluid",
    **{name: region.label for name, region in REGIONS.items()},
}
OF_FLAIR = {f"wmh_{part}": f"White matter hyperintensities, {part}" for part in ("total", *LOBES)}


def volume_of(region: str) -> str:
    """Name the variable that holds a region's volume in millilitres."""
    return f"{region}_ml"


def grey_of(region: str) -> str:
    """Name the variable that holds a region's mean grey matter."""
    return f"{region}_grey"


INTRACRANIAL = volume_of("intracranial")
LESIONS = tuple(map(volume_of, OF_FLAIR))
# What FreeSurfer and the cohorts' tables call the intracranial volume, as `fold` spells it.
HEAD_SIZES = ("estimatedtotalintracranialvol", "etiv", "intracranialvol", "icv", "tiv", "naccicv")


def variables() -> list[Variable]:
    volumes = {volume_of(name): f"{label} (mL)" for name, label in (OF_T1 | OF_FLAIR).items()}
    grey = {
        grey_of(name): f"{region.label} (mean grey matter)"
        for name, region in REGIONS.items()
        if region.has_grey
    }
    return [Variable(name, GROUP, label=label) for name, label in (volumes | grey).items()]


def head_size(variable: Variable, among: Iterable[Variable]) -> str | None:
    """Name the intracranial volume that goes with a measurement: the one from the same source."""
    if not variable.assay:
        return INTRACRANIAL
    cohort = variable.name.removeprefix(variable.base_name)
    sizes = [one for one in among if fold(one.base_name) in (*HEAD_SIZES, fold(INTRACRANIAL))]
    sizes.sort(key=lambda one: (not one.assay, one != variable, one.name != one.base_name + cohort))
    return sizes[0].name if sizes else None


def measurements_of(scans: Mapping[str, int], path: Path = layout.MEASUREMENTS) -> "pd.DataFrame":
    """Return `variables` for each person's row, given the row that each scan belongs to.

    A person's scans are averaged. What none of them measures is null.
    """
    import pandas as pd

    names = [variable.name for variable in variables()]
    table = pd.read_parquet(path, columns=["scan", *names])
    table = table[table["scan"].isin(scans)]
    return table[names].groupby(table["scan"].map(scans).to_numpy(int)).mean()


def with_measurements(people: "pd.DataFrame", scans: Mapping[str, int]) -> "pd.DataFrame":
    """Add `measurements_of` the scans. A table's own column of the same name fills their gaps."""
    measured = measurements_of(scans).reindex(people.index)
    own = people.columns.intersection(measured.columns)
    return people.drop(columns=own).join(measured.fillna(people[own]))
