"""The Disease State Index as a method: indices as scores, and calibrated probabilities."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import pandas as pd
import safetensors.numpy

from demdx.arrays import Singles
from demdx.models.calibration import Calibration
from demdx.models.dsi.chances import Prior, Record
from demdx.models.dsi.diagnoses import members_of
from demdx.models.dsi.index import Index, Outline
from demdx.models.dsi.nuisance import SCANNER
from demdx.models.dsi.settings import DsiSettings
from demdx.models.interface import FitOptions, People
from demdx.models.saving import Saved


class Description(Saved, frozen=True):
    """All of a saved model but its curves."""

    format_version: Literal[1] = 1
    method: Literal["dsi"] = "dsi"
    prior: Prior
    calibration: Calibration
    record: Record
    outline: Outline


@dataclass(frozen=True)
class Dsi:
    description: Description
    index: Index

    @classmethod
    def fit(cls, train: People, validation: People, options: FitOptions) -> Self:
        index = Index.learn(train, DsiSettings.model_validate(options.settings))
        diagnoses = index.outline.diagnoses
        prior = Prior.learn(train, diagnoses)
        pairwise, relevance = _evidence(index, validation)
        members = members_of(validation, diagnoses)
        description = Description(
            prior=prior,
            calibration=Calibration.fit(_rough(index, prior, pairwise, relevance), validation),
            record=Record.measure(index.totals(pairwise), relevance, members),
            outline=index.outline,
        )
        return cls(description, index)

    def predict(self, people: People) -> pd.DataFrame:
        index, about = self.index, self.description
        pairwise, relevance = _evidence(index, people)
        chances = about.calibration.apply(_rough(index, about.prior, pairwise, relevance))
        prevalences = _rough(index, about.prior, pairwise[:, :1], 0 * relevance[:, :1]).to_numpy()
        trust = about.record.trust(relevance)[:, None]
        chances = chances.mul(trust).add(prevalences * (1 - trust))
        names = [f"score_{name}" for name in index.outline.diagnoses]
        scores = pd.DataFrame(index.totals(pairwise).T, columns=names, dtype=float)
        return chances.join(scores)

    def used_inputs(self) -> set[str]:
        outline = self.index.outline
        return {*(node.name for node in outline.measures), *outline.covariates.variables, SCANNER}

    def save(self, folder: Path) -> None:
        self.description.save(folder)
        (folder / "curves.safetensors").write_bytes(safetensors.numpy.save(self.index.arrays()))

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = Description.load(folder)
        arrays = safetensors.numpy.load_file(folder / "curves.safetensors")
        return cls(description, Index.from_arrays(description.outline, arrays))


def _evidence(index: Index, people: People) -> tuple[Singles, Singles]:
    readings = index.read(people)
    return index.pairwise(readings), index.best_relevance(readings)


def _rough(index: Index, prior: Prior, pairwise: Singles, relevance: Singles) -> pd.DataFrame:
    """One weak measure can make an index extreme, so a lead is scaled by the best relevance."""
    return prior.update(index.leads(pairwise, relevance), index.outline.diagnoses)
