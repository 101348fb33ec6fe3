"""Fitting another lab's model to local people, and saving and loading a recalibrated one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import pandas as pd

from demdx.arrays import Floats
from demdx.models import Method
from demdx.models.calibration import Calibration
from demdx.models.interface import FitOptions, Incremental, Orders, People, SavedModel, Tunable

CALIBRATION = "calibration.json"


@dataclass(frozen=True)
class Recalibrated:
    inner: SavedModel
    calibration: Calibration

    def predict(self, people: People) -> pd.DataFrame:
        return self.calibration.apply(self.inner.predict(people))

    def save(self, folder: Path) -> None:
        self.inner.save(folder)
        (folder / CALIBRATION).write_text(self.calibration.model_dump_json(indent=1), "utf-8")


class RecalibratedIncremental(Recalibrated):
    def predict_along(self, people: People, orders: Sequence[Orders]) -> Iterator[Floats]:
        labels = self.inner.predict(people.blank()).columns.intersection(list(people.task.labels))
        for paths in cast(Incremental, self.inner).predict_along(people, orders):
            chances = pd.DataFrame(paths.reshape(-1, len(labels)), columns=labels)
            yield self.calibration.apply(chances).to_numpy().reshape(*paths.shape[:-1], -1)


def adapt(
    parent: SavedModel, how: str, train: People, validation: People, options: FitOptions
) -> SavedModel:
    """The validation people stay out of a recalibration, so that thresholds can rest on them."""
    if how == "none":
        return parent
    model = bare(parent)
    if how == "finetune":
        model = cast(Tunable, model).finetune(train, validation, options)
    chances = model.predict(train)
    here = [stage for stage in train.task.stages if (train.labels[stage] == 1).any()]
    # Fine-tuning can neither add a stage nor drop one. A recalibration does both.
    if how == "finetune" and here == list(chances.filter(train.task.stages)):
        return model
    added = [stage for stage in here if stage not in chances]
    return _recalibrated(model, Calibration.fit(chances, train, added))


def load_model(method: Method, folder: Path) -> SavedModel:
    model = cast(type[SavedModel], method.load()).load(folder)
    if not (folder / CALIBRATION).exists():
        return model
    return _recalibrated(
        model, Calibration.model_validate_json((folder / CALIBRATION).read_bytes())
    )


def bare(model: SavedModel) -> SavedModel:
    """Return the method's own object, without any recalibration."""
    return model.inner if isinstance(model, Recalibrated) else model


def _recalibrated(model: SavedModel, calibration: Calibration) -> SavedModel:
    kind = RecalibratedIncremental if isinstance(model, Incremental) else Recalibrated
    return cast(SavedModel, kind(model, calibration))
