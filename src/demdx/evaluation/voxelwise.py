"""Group maps: one linear model at each voxel, reading one person's scans at a time."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from demdx.arrays import Floats, Marks
from demdx.morphometry.atlas import REGIONS
from demdx.morphometry.reference import labels_on
from demdx.mri.files import ScanFiles
from demdx.mri.load import read_result, save_nifti

KINDS = {"grey_matter": "grey matter", "volume": "local volume"}
FALSE_DISCOVERIES = 0.05


@dataclass(frozen=True)
class Contrasts:
    """Each column of a design, at each voxel."""

    effects: Floats  # In residual standard deviations.
    p: Floats  # Two-sided.


def regress(design: Floats, people: Iterable[Floats]) -> Contrasts:
    """Fit by least squares. `people` yields the voxels of each row of `design` in turn."""
    products, squares = np.zeros(()), np.zeros(())
    for row, voxels in zip(design, people, strict=True):
        products, squares = products + np.outer(row, voxels), squares + voxels**2
    inverse = np.linalg.pinv(design.T @ design, hermitian=True)
    slopes, freedom = inverse @ products, len(design) - np.linalg.matrix_rank(design)
    left = squares - (slopes * products).sum(axis=0)
    varies = left > 1e-12 * squares
    effects = slopes / np.sqrt(np.where(varies, left / freedom, np.inf))
    t = effects / np.sqrt(np.diag(inverse)).clip(min=1e-12)[:, None]
    return Contrasts(effects, 2 * stats.t.sf(np.abs(t), freedom))


def map_paths(folder: Path, kind: str, group: str) -> tuple[Path, Path]:
    """Name a group's map of effects, and its mask of discoveries."""
    return folder / f"{kind}_{group}.nii.gz", folder / f"{kind}_{group}_significant.nii.gz"


def write_maps(
    folder: Path,
    kind: str,
    people: Sequence[Sequence[ScanFiles]],
    groups: pd.DataFrame,
    covariates: pd.DataFrame,
) -> None:
    """Compare each column of `groups` with those who are in none, in one of `KINDS`.

    A missing covariate counts as the mean.
    """
    grid = read_result(people[0][0].jacobian)
    regions = [one.number for one in REGIONS.values() if one.has_grey or kind == "volume"]
    inside = np.isin(labels_on(grid.data.shape, grid.affine), regions)
    centred = ((covariates - covariates.mean()) / covariates.std()).fillna(0)
    design = np.column_stack([groups, np.ones(len(people)), centred]).astype(float)
    found = regress(design, _read(kind, people, inside))
    for group, effects, p in zip(groups, found.effects, found.p, strict=False):
        significant = stats.false_discovery_control(p) < FALSE_DISCOVERIES
        for path, values in zip(
            map_paths(folder, kind, str(group)), (effects, significant), strict=True
        ):
            image = np.zeros(inside.shape, np.float32)
            image[inside] = values
            save_nifti(path, image, grid.affine, "mni")


def _read(kind: str, people: Sequence[Sequence[ScanFiles]], inside: Marks) -> Iterator[Floats]:
    for scans in people:
        if kind == "volume":
            maps = [np.log(read_result(scan.jacobian).data[inside]) for scan in scans]
        else:
            maps = [read_result(scan.smoothed_grey_matter).data[inside] for scan in scans]
        yield np.mean(maps, axis=0, dtype=float)
