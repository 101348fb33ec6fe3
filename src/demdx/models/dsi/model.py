"""The Disease State Index as a method: indices as scores, and calibrated probabilities."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

import numpy as np
import pandas as pd
import safetensors.numpy
from pydantic import BaseModel

from demdx.models.calibration import Calibration
from demdx.models.dsi.chances import Band, Prior, measure_bands
from demdx.models.dsi.diagnoses import members_of
from demdx.models.dsi.index import Index, Outline
from demdx.models.dsi.nuisance import SCANNER
from demdx.models.dsi.settings import DsiSettings
from demdx.models.interface import FitOptions, People


class Description(BaseModel, frozen=True):
    """All of a saved model but its curves."""

    format_version: Literal[1] = 1
    method: Literal["dsi"] = "dsi"
    prior: Prior
    calibration: Calibration
    bands: list[Band]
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
        rough = _uncalibrated(index, prior, validation)
        totals = rough.filter(like="score_").to_numpy(np.float32).T
        description = Description(
            prior=prior,
            calibration=Calibration.fit(rough, validation),
            bands=measure_bands(totals, members_of(validation, diagnoses)),
            outline=index.outline,
        )
        return cls(description, index)

    def predict(self, people: People) -> pd.DataFrame:
        rough = _uncalibrated(self.index, self.description.prior, people)
        return self.description.calibration.apply(rough)

    def used_inputs(self) -> set[str]:
        outline = self.index.outline
        return {*(node.name for node in outline.measures), *outline.covariates.variables, SCANNER}

    def save(self, folder: Path) -> None:
        text = self.description.model_dump_json(indent=1)
        (folder / "model.json").write_text(text, "utf-8")
        (folder / "curves.safetensors").write_bytes(safetensors.numpy.save(self.index.arrays()))

    @classmethod
    def load(cls, folder: Path) -> Self:
        description = Description.model_validate_json((folder / "model.json").read_bytes())
        arrays = safetensors.numpy.load_file(folder / "curves.safetensors")
        return cls(description, Index.from_arrays(description.outline, arrays))


def _uncalibrated(index: Index, prior: Prior, people: People) -> pd.DataFrame:
    """One weak measure can make an index extreme, so a lead is scaled by the best relevance."""
    readings, diagnoses = index.read(people), index.outline.diagnoses
    pairwise = index.pairwise(readings)
    tempered = 0.5 + (pairwise - 0.5) * index.best_relevance(readings)
    scores = zip(diagnoses, index.totals(pairwise).astype(float), strict=True)
    chances = prior.update(index.versus(tempered), diagnoses)
    return chances.assign(**{f"score_{name}": own for name, own in scores})
