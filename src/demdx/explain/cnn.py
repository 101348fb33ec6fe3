"""DeepLIFT maps of held-out people: by diagnosis, by region, and against regional ratings."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd
from torch import Tensor

from demdx.evaluation.estimates import Estimator, Row, tabulate
from demdx.explain import regional_ratings
from demdx.explain.means import column_means
from demdx.explain.parcels import Parcels
from demdx.explain.probe import Fitted
from demdx.models.cnn.model import Cnn
from demdx.models.cnn.network import SCORES
from demdx.models.cnn.reference import mean_brain
from demdx.models.cnn.targets import ALZ_LABEL
from demdx.models.interface import People
from demdx.mri.load import save_nifti
from demdx.mri.volume import Matrix
from demdx.selection.cohorts import PERSON
from demdx.storage import write_table

OTHER_DEMENTIA = "nADD"
NETWORK_REGIONS = 33  # As many as in the paper's sagittal view.
GROUP = ["score", "diagnosis"]


@dataclass
class Tally:
    """The maps of a group's people, added up as they come, and their means by region."""

    total: Matrix | float = 0
    regions: dict[tuple[str, int], "pd.Series[float]"] = field(default_factory=dict)  # By fit, row.

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.regions).T.rename_axis(["fit", "row"])


Tallies = dict[tuple[str, str], Tally]  # By score and diagnosis, which is empty if unknown.


def probe(fitted: Fitted, estimator: Estimator, out: Path) -> None:
    ratings = regional_ratings.gather_ratings(fitted.regional_ratings, fitted.folds.table)
    grid = cast(Cnn, next(iter(fitted.models.values()))).description.grid
    parcels = Parcels.on(grid.shape, grid.affine)
    tallies = _map_everyone(fitted, parcels, mean_brain(grid, fitted.folds.people))
    if not tallies:
        return
    everyone = pd.concat({group: one.table for group, one in tallies.items()}, names=GROUP)
    everyone = everyone.reset_index(["score", "row"]).set_index("row")
    write_table(fitted.folds.table[PERSON].join(everyone, how="inner"), out / "deeplift.parquet")
    _write_groups(tallies, parcels, estimator, out)
    agreed = [
        {"score": score} | row
        for score, means in everyone.groupby("score")
        for row in regional_ratings.agreement(means, ratings, parcels, estimator.minimum)
    ]
    table = tabulate(agreed, ["score", "measure", "region"], regional_ratings.COLUMNS)
    write_table(table, out / "deeplift_ratings.parquet")


def _write_groups(tallies: Tallies, parcels: Parcels, estimator: Estimator, out: Path) -> None:
    regions: list[Row] = []
    network: list[Row] = []
    for (score, diagnosis), tally in tallies.items():
        if diagnosis and len(table := tally.table) >= estimator.minimum:
            keys = {"score": score, "diagnosis": diagnosis}
            mean = np.asarray(tally.total / len(table), np.float32)
            save_nifti(out / f"deeplift_{score}_{diagnosis}.nii.gz", mean, parcels.affine, "mni")
            summary = column_means(table, estimator.seed).join(parcels.regions[["x", "y", "z"]])
            regions += ({**keys, "region": name, **row} for name, row in summary.iterrows())
            network += (keys | row for row in correlate(table))
    columns = ["value", "low", "high", "people", "x", "y", "z"]
    write_table(tabulate(regions, [*GROUP, "region"], columns), out / "deeplift_regions.parquet")
    table = tabulate(network, [*GROUP, "region", "other"], ["correlation"])
    write_table(table, out / "deeplift_network.parquet")


def correlate(table: pd.DataFrame) -> list[Row]:
    """Return Pearson's r for each pair of the regions that matter most, strongest first.

    Each fit's mean is taken off first, or differences between the fits would link every region.
    """
    chosen = table[table.abs().mean().nlargest(NETWORK_REGIONS).index]
    matrix = (chosen - chosen.groupby("fit").transform("mean")).corr()
    links: list[Row] = [
        {"region": region, "other": other, "correlation": matrix[region][other]}
        for region, other in combinations(matrix.columns, 2)
        if pd.notna(matrix[region][other])
    ]
    return sorted(links, key=lambda link: -abs(link["correlation"]))


def _map_everyone(fitted: Fitted, parcels: Parcels, reference: Tensor) -> Tallies:
    """Map each held-out person with their own fit."""
    tallies: Tallies = defaultdict(Tally)
    for fit, model in fitted.models.items():
        cnn, people = cast(Cnn, model), fitted.folds.held_out(fit).scanned()
        for scans, (row, diagnoses) in zip(
            people.scans, _diagnoses(people).iterrows(), strict=True
        ):
            for score, voxels in cnn.attributions(scans, reference).items():
                if pd.notna(diagnoses[score]):
                    tally = tallies[score, diagnoses[score]]
                    tally.total += voxels.astype(float)
                    tally.regions[fit, cast(int, row)] = parcels.means(voxels)
    groups = product(SCORES, [*fitted.folds.plan.task.stages, ALZ_LABEL, OTHER_DEMENTIA, ""])
    return {group: tallies[group] for group in groups if group in tallies}


def _diagnoses(people: People) -> pd.DataFrame:
    """Group people by stage for DEMO and by cause for ALZ, which is null without dementia."""
    stages = people.labels[list(people.task.stages)] == 1
    has_ad = people.labels.reindex(columns=[ALZ_LABEL])[ALZ_LABEL]
    cause = has_ad.map({1: ALZ_LABEL, 0: OTHER_DEMENTIA}).fillna("").where(stages.iloc[:, -1])
    return pd.DataFrame({"DEMO": stages.idxmax(axis=1).where(stages.any(axis=1), ""), "ALZ": cause})
