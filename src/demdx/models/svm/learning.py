"""From the training people's maps to a weight map and a correction for each pair of diagnoses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import StratifiedKFold

from demdx.arrays import Floats
from demdx.models.svm.adjustment import NODES, Process
from demdx.models.svm.kernels import Grid, kernel, read_centred
from demdx.models.svm.pairs import fit_pair
from demdx.mri.files import ScanFiles
from demdx.mri.volume import Voxels

FOLDS = 5


@dataclass(frozen=True)
class Learnt:
    """A pair's log odds are its weights times a map, less its correction at the covariates."""

    weights: Voxels  # pairs x voxels
    corrections: Floats  # The shape of `NODES`, with the pairs as the last axis.
    costs: list[float]


def learn(
    grid: Grid,
    scans: Sequence[Sequence[ScanFiles]],
    places: Floats,
    diagnoses: NDArray[np.str_],
    pairs: Sequence[tuple[str, str]],
    seed: int,
) -> Learnt:
    maps, mean = read_centred(grid, scans)
    kernels = np.stack([kernel(maps, metric) for metric in grid.metrics])
    process = Process.likeliest(places, np.mean([one / one.trace() for one in kernels], axis=0))
    remover = process.remover(places, np.arange(len(maps)))
    shares = [len(maps) / (remover @ one * remover).sum() for one in kernels]  # Mean diagonal 1.
    summed = np.tensordot(shares, kernels, 1)

    # A regression that had seen a fold's people would push them towards the wrong diagnosis.
    count = min(FOLDS, np.unique_counts(diagnoses).counts.min())
    folds = []
    for seen, _ in StratifiedKFold(count, shuffle=True, random_state=seed).split(places, diagnoses):
        inner = process.remover(places, seen)
        folds.append((inner @ summed @ inner.T, ~np.isin(np.arange(len(maps)), seen)))
    adjusted = remover @ summed @ remover.T
    machines = [fit_pair(adjusted, folds, diagnoses == a, diagnoses == b) for a, b in pairs]

    mixtures = (np.stack([one.weights for one in machines]) @ remover).astype(np.float32) @ maps
    weights = np.array(
        [np.dot(shares, [metric(one) for metric in grid.metrics]) for one in mixtures], np.float32
    )
    products = (maps @ weights.T).astype(float)
    expected = process.expected(NODES.reshape(-1, NODES.shape[-1]), places, products)
    corrections = expected + weights @ mean.astype(float) - [one.offset for one in machines]
    costs = [one.cost for one in machines]
    return Learnt(weights, corrections.reshape(*NODES.shape[:-1], -1), costs)
