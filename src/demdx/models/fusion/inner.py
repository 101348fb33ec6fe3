"""The step that scores a part of a fold's training people, with a CNN fitted to the others."""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from demdx import layout
from demdx.devices import Device
from demdx.models.cnn.model import Cnn
from demdx.models.cnn.targets import targets
from demdx.models.folds import Folds
from demdx.models.fusion.parts import INNER, PARTS, SCORES_FILE, inner_name
from demdx.models.interface import FitOptions, People
from demdx.storage import write_table


def fit_inner_cnn(
    folder: Path, fit: str, part: int, settings: dict[str, Any], seed: int, device: Device
) -> None:
    files, name = layout.AnalysisFiles(folder), inner_name(fit, part)
    out, work = files.fit(INNER, name), files.work(INNER, name)
    train, validation = Folds.read(files, "measure").train_and_validation(fit)
    options = FitOptions(str(out), seed, device, settings, "cnn", work)
    write_table(score_part(train, validation, part, options), out / SCORES_FILE)
    shutil.rmtree(work, ignore_errors=True)


def score_part(train: People, validation: People, part: int, options: FitOptions) -> pd.DataFrame:
    """Return the scores of those in `part`, with their `row` in the index of `train`."""
    train = train.scanned()
    wanted = targets(train).sample(frac=1, random_state=options.seed)
    # Dealt like cards, one diagnosis after another, so that the parts are alike.
    dealt = wanted.sort_values(list(wanted.columns), kind="stable").index[part::PARTS]
    inside = np.isin(np.arange(len(train)), dealt)
    unseen = train.take(inside)
    scores = Cnn.fit(train.take(~inside), validation, options).scores(unseen)
    return scores.assign(row=unseen.table.index)
