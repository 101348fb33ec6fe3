"""The CNN as a method: fit, predict, explain, save and load."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from pathlib import Path
from typing import Literal, Self

import pandas as pd
import safetensors.torch
import torch
from torch import Tensor

from demdx.models.cnn.deeplift import deeplift
from demdx.models.cnn.needs import check_people
from demdx.models.cnn.network import SCORES, Network
from demdx.models.cnn.readout import Readout
from demdx.models.cnn.reference import template_brain, typical_levels
from demdx.models.cnn.scans import Grid
from demdx.models.cnn.settings import CnnSettings
from demdx.models.cnn.targets import ALZ_LABEL
from demdx.models.cnn.training import train_network
from demdx.models.cnn.workplace import Workplace
from demdx.models.interface import FitOptions, People
from demdx.models.saving import Saved
from demdx.models.scan_scores import ScanScores
from demdx.mri.files import ScanFiles
from demdx.mri.volume import Voxels


class Description(Saved, frozen=True):
    """All of a saved model but its weights."""

    format_version: Literal[1] = 1
    method: Literal["cnn"] = "cnn"
    settings: CnnSettings
    grid: Grid
    best_epoch: int
    levels: list[float]  # Of intensity, for DeepLIFT's reference.
    readout: Readout


@dataclass(frozen=True)
class Scorer:
    """Scores each scan alone, so that no other can affect it."""

    network: Network
    grid: Grid

    def of_people(self, people: People) -> pd.DataFrame:
        """Return DEMO and ALZ's log odds, as means over each person's scans, or NaN without any."""
        return pd.DataFrame(self._scores.of(people.scans), columns=list(SCORES))

    @torch.no_grad()
    def of_image(self, image: Tensor) -> Tensor:
        scores: Tensor = self.network.eval()(image[None].float())[0]
        return scores

    @cached_property
    def _scores(self) -> ScanScores:
        return ScanScores(
            lambda scan: self.of_image(self.grid.read(scan)).numpy(),
            len(SCORES),
            attrgetter("corrected"),
        )


@dataclass(frozen=True, eq=False)
class Cnn:
    description: Description
    scorer: Scorer

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        settings = CnnSettings.model_validate(options.settings)
        check_people(train, validation, options)
        train, validation = train.scanned(), validation.scanned()
        grid = Grid.of(train.scans[0][0], settings.downsample)
        with Workplace.open(train, validation, grid, options) as work:
            network, epoch = train_network(work, settings, options)
            levels = typical_levels(work.train)
        scorer = Scorer(network, grid)
        readout = Readout.learn(train, validation, scorer.of_people(validation))
        description = Description(
            settings=settings, grid=grid, best_epoch=epoch, levels=levels, readout=readout
        )
        return cls(description, scorer)

    def predict(self, people: People) -> pd.DataFrame:
        return self.description.readout.apply(self.scorer.of_people(people))

    @property
    def learnt_scores(self) -> list[str]:
        """ALZ is learnt only if there are people with dementia of both kinds."""
        return list(SCORES if ALZ_LABEL in self.description.readout.covered_labels else SCORES[:1])

    def scores(self, people: People) -> pd.DataFrame:
        return self.scorer.of_people(people)[self.learnt_scores]

    @cached_property
    def template(self) -> Tensor:
        return template_brain(self.description.grid, self.description.levels)

    def attributions(self, scans: Sequence[ScanFiles], reference: Tensor) -> dict[str, Voxels]:
        """Map each score of one person. A map sums to their score less that of `reference`."""
        network, grid = self.scorer.network, self.description.grid
        maps = torch.stack([deeplift(network, grid.read(scan), reference) for scan in scans])
        return dict(zip(self.learnt_scores, maps.mean(dim=0).numpy(), strict=False))

    def save(self, folder: Path) -> None:
        self.description.save(folder)
        weights = safetensors.torch.save(self.scorer.network.weights())
        (folder / "weights.safetensors").write_bytes(weights)

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = Description.load(folder)
        network = Network(description.grid.shape)
        network.load_state_dict(safetensors.torch.load_file(folder / "weights.safetensors"))
        return cls(description, Scorer(network, description.grid))
