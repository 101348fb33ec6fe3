"""How each diagnosis's brains differ from the controls': by measurement, and voxel by voxel."""

from collections import defaultdict
from pathlib import Path

import pandas as pd

from demdx import layout
from demdx.evaluation.voxelwise import KINDS, write_maps
from demdx.models.folds import Folds
from demdx.models.norms import CONTROL, Measured
from demdx.morphometry.inputs import INTRACRANIAL
from demdx.morphometry.norms import AGE, FEWEST, SEX, as_z
from demdx.mri.files import ScanFiles
from demdx.mri.manifest import read_scans
from demdx.storage import write_table


def compare_anatomy(folder: Path, from_scans: bool, minimum: int) -> None:
    """Write everyone's percentiles, and compare the diagnoses outside the external cohorts."""
    files = layout.AnalysisFiles(folder)
    measured = Measured.of(Folds.read(files, None), from_scans)
    table, norms = measured.table, measured.norms(minimum)
    percentiles = norms.percentiles(table)
    named = table[["cohort", "participant_id"]]
    write_table(named.join(percentiles), files.anatomy / "percentiles.parquet")
    unexplained = table["primary_diagnosis"].isna() & (table["label_DE"] == 1)
    groups = table["primary_diagnosis"].mask(unexplained, "DE").where(table["fold"].notna())
    rows = [
        (one.variable.name, one.variable.title, group, z.mean())
        for group, some in as_z(percentiles).groupby(groups)
        for one in norms.norms
        if len(z := some[one.variable.name].dropna()) >= minimum
    ]
    deviations = pd.DataFrame(rows, columns=["measurement", "label", "diagnosis", "z"])
    write_table(deviations, files.anatomy / "deviations.parquet")
    sizes = _map_groups(files.anatomy, measured, groups, max(minimum, FEWEST))
    write_table(sizes.reset_index(name="people"), files.anatomy / "mapped.parquet")


def _map_groups(
    out: Path, measured: Measured, groups: "pd.Series[str]", fewest: int
) -> "pd.Series[int]":
    """Return the size of each group that is compared, the controls among them."""
    scans = defaultdict(list)
    for scan in read_scans(layout.MEASURED_SCANS) if measured.scans else []:
        if scan.sequence == "T1w" and scan.id in measured.scans:
            scans[measured.scans[scan.id]].append(ScanFiles(scan.id))
    groups = groups[groups.index.isin(scans)].rename("diagnosis")
    sizes = groups.value_counts().sort_index()
    sizes = sizes[sizes >= fewest]
    if CONTROL not in sizes or len(sizes) < 2:
        return sizes[:0]
    groups = groups[groups.isin(sizes.index)]
    members = pd.get_dummies(groups).drop(columns=CONTROL)
    covariates = measured.table.reindex(index=groups.index, columns=[AGE, SEX, INTRACRANIAL])
    for kind in KINDS:
        write_maps(out, kind, [scans[row] for row in groups.index], members, covariates)
    return sizes
