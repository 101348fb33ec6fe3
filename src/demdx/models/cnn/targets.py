"""What the network is to give for each person, how often it sees each scan, and the loss."""

import numpy as np
import pandas as pd
import torch
import torch.nn.functional as F
from torch import Tensor

from demdx.models.interface import People

ALZ_LABEL = "AD"


def targets(people: People) -> pd.DataFrame:
    """Return `lowest`, `highest` and `alz` for each person.

    DEMO should lie between the lowest and the highest stage that the labels leave open, counting
    from 0. `alz` says whether the cause is AD, and is null without dementia.
    """
    stages = people.labels[list(people.task.stages)].to_numpy(float)
    possible = np.where((stages == 1).any(axis=1, keepdims=True), stages == 1, stages != 0)
    last = stages.shape[1] - 1
    lowest, highest = possible.argmax(axis=1), last - possible[:, ::-1].argmax(axis=1)
    has_ad = people.labels.reindex(columns=[ALZ_LABEL]).to_numpy(float)[:, 0]
    alz = np.where(lowest == last, has_ad, np.nan)
    return pd.DataFrame({"lowest": lowest, "highest": highest, "alz": alz})


def by_scan(people: People) -> tuple[Tensor, Tensor]:
    """Return the targets and the weight of each scan of people who all have one.

    Each stage weighs the same, and so do AD and other dementia, and a person with one scan or more.
    """
    table, scans = targets(people), torch.tensor([len(own) for own in people.scans])
    kinds = table.groupby(["lowest", "highest"])["alz"].transform("nunique", dropna=False)
    alike = table.groupby(list(table.columns), dropna=False)["lowest"].transform("size")
    weights = 1 / (torch.tensor((kinds * alike).to_numpy()) * scans)
    wanted = torch.tensor(table.to_numpy(np.float32))
    return wanted.repeat_interleave(scans, dim=0), weights.repeat_interleave(scans)


def loss(scores: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    """Add DEMO's mean squared error to ALZ's mean cross-entropy. `wanted` has rows of `targets`."""
    (demo, log_odds), (lowest, highest, alz) = scores.T, wanted.T
    squares = F.mse_loss(demo, demo.detach().clamp(lowest, highest), reduction="none")
    entropies = F.binary_cross_entropy_with_logits(log_odds, alz.nan_to_num(), reduction="none")
    known: Tensor = weights * ~alz.isnan()
    return squares @ weights / weights.sum() + entropies @ known / known.sum().clamp(min=1e-12)
