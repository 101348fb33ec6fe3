"""The method: which diagnoses it tells apart, its probabilities, and its files."""

import itertools
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from statistics import fmean
from typing import Literal, Self

import numpy as np
import pandas as pd
from scipy.special import expit

from demdx.arrays import Floats
from demdx.json_files import read_json
from demdx.models.interface import FitOptions, People
from demdx.models.saving import Saved
from demdx.models.scan_scores import ScanScores
from demdx.models.svm.adjustment import AXES, Covariates, interpolate
from demdx.models.svm.diagnoses import choose_diagnoses, diagnosis_of
from demdx.models.svm.kernels import Grid
from demdx.models.svm.learning import learn
from demdx.models.svm.pairs import couple
from demdx.morphometry.inputs import INTRACRANIAL
from demdx.mri.files import ScanFiles
from demdx.mri.load import save_nifti
from demdx.mri.volume import Voxels
from demdx.tables.task import Task

log = logging.getLogger(__name__)


class Description(Saved, frozen=True):
    """All of a saved model but its weight maps and corrections."""

    format_version: Literal[1] = 1
    method: Literal["svm"] = "svm"
    task: Task
    diagnoses: list[str]
    left_out: list[str]  # Diagnoses that had too few people.
    covariates: Covariates
    costs: list[float]

    @property
    def pairs(self) -> dict[str, tuple[str, str]]:
        """By name. A pair's score is the probability of the diagnosis that is named first."""
        return {f"{b}_vs_{a}": (a, b) for a, b in itertools.combinations(self.diagnoses, 2)}


@dataclass(frozen=True)
class Svm:
    description: Description
    grid: Grid
    weights: Voxels  # pairs x voxels
    corrections: Floats

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        diagnoses, left_out = choose_diagnoses(train, validation, options)
        if left_out:
            log.info("%s leaves out %s: too few have a scan.", options.name, ", ".join(left_out))
        named = diagnosis_of(scanned := train.scanned(), diagnoses)
        people = scanned.take(chosen := named.isin(diagnoses).to_numpy())
        sizes = [fmean(map(_head_size, own)) for own in people.scans]
        covariates = Covariates.learn(table := _covariates(people, sizes))
        grid, pairs = Grid.of(people.scans[0][0].grey_matter), itertools.combinations(diagnoses, 2)
        truth, places = named[chosen].to_numpy(str), covariates.place(table)
        learnt = learn(grid, people.scans, places, truth, list(pairs), options.seed)
        description = Description(
            task=train.task,
            diagnoses=diagnoses,
            left_out=left_out,
            covariates=covariates,
            costs=learnt.costs,
        )
        return cls(description, grid, learnt.weights, learnt.corrections)

    def predict(self, people: People) -> pd.DataFrame:
        about, rows = self.description, np.flatnonzero(people.present()[:, -1])
        scanned = people.take(rows)
        found = self._summaries.of(scanned.scans)
        places = about.covariates.place(_covariates(scanned, found[:, -1].tolist()))
        paired = expit(found[:, :-1] - interpolate(self.corrections, places))
        chances = pd.DataFrame(couple(paired, len(about.diagnoses)), rows, about.diagnoses)
        if causes := [name for name in about.diagnoses if name in about.task.causes]:
            chances[about.task.stages[-1]] = chances[causes].sum(axis=1).clip(upper=1)
        scores = pd.DataFrame(paired, rows, list(about.pairs)).add_prefix("score_")
        return chances.filter(about.task.labels).join(scores).reindex(range(len(people)))

    def used_inputs(self) -> list[str]:
        return [name for name in self.description.covariates.scales if name != INTRACRANIAL]

    def save(self, folder: Path) -> None:
        self.description.save(folder)
        np.save(folder / "corrections.npy", self.corrections)
        self.save_weights(folder)

    def save_weights(self, folder: Path) -> None:
        for pair, weights in zip(self.description.pairs, self.weights, strict=True):
            image = self.grid.volume(weights)
            save_nifti(weights_path(folder, pair), image.data, image.affine, "mni")

    @classmethod
    def load(cls, folder: Path) -> Self:
        about = Description.load(folder)
        paths = [weights_path(folder, pair) for pair in about.pairs]
        grid = Grid.of(paths[0])
        weights = np.stack([grid.read(path) for path in paths])
        return cls(about, grid, weights, np.load(folder / "corrections.npy"))

    @cached_property
    def _summaries(self) -> ScanScores:
        return ScanScores(self._summarize, len(self.weights) + 1, attrgetter("grey_matter"))

    def _summarize(self, scan: ScanFiles) -> Floats:
        """Return the scan's map times each pair's weights, and last the head's size."""
        products = self.weights @ self.grid.read(scan.grey_matter).astype(float)
        return np.append(products, _head_size(scan))


def weights_path(folder: Path, pair: str) -> Path:
    return folder / f"weights_{pair}.nii.gz"


def _head_size(scan: ScanFiles) -> float:
    return float(read_json(scan.measured)["values"][INTRACRANIAL])


def _covariates(people: People, head_sizes: Sequence[float]) -> pd.DataFrame:
    return people.table.reindex(columns=list(AXES)).assign(**{INTRACRANIAL: head_sizes})
