"""From logits to probabilities, and the losses on them. A NaN label takes no part in a loss."""

import torch
from torch import Tensor
from torch.nn import functional as F

NEVER = -1e4  # The logit of what cannot happen. Infinity would give NaN gradients.


def independent_log_chances(logits: Tensor) -> tuple[Tensor, Tensor]:
    """Return log p and log (1 - p), with a sigmoid for each label."""
    return F.logsigmoid(logits), F.logsigmoid(-logits)


def coherent_log_chances(logits: Tensor, possible: Tensor) -> tuple[Tensor, Tensor]:
    """Return log p and log (1 - p) such that the stages sum to 1 and no cause exceeds the last.

    The first logits are the stages', of which `possible` marks those that occur; each of the rest
    is that of a cause, given the last stage.
    """
    count = len(possible)
    stages = logits[:, :count].masked_fill(~possible, NEVER).log_softmax(dim=1)
    itself = torch.eye(count, dtype=torch.bool, device=logits.device)
    not_stages = stages[:, None, :].masked_fill(itself, NEVER).logsumexp(dim=2).clamp(max=0)
    given, not_given = independent_log_chances(logits[:, count:])
    causes = stages[:, -1:] + given
    not_causes = torch.logaddexp(not_stages[:, -1:], stages[:, -1:] + not_given).clamp(max=0)
    return torch.cat([stages, causes], dim=1), torch.cat([not_stages, not_causes], dim=1)


def class_weights(labels: Tensor, balance: bool) -> tuple[Tensor, Tensor]:
    """Return each label's weight for positives and for negatives.

    Balanced, positives weigh (1 - f)^2, f being their share, and negatives the rest. That would
    give no weight to a class that is alone, so such a label is left unbalanced.
    """
    share = labels.nanmean(dim=0)
    balanced = (share > 0) & (share < 1) & balance
    alpha = (1 - share) ** 2
    return alpha.where(balanced, 1.0), (1 - alpha).where(balanced, 1.0)


def focal_loss(
    log_p: Tensor, log_not_p: Tensor, labels: Tensor, weights: tuple[Tensor, Tensor], gamma: float
) -> Tensor:
    """Sum over labels the mean of a (1 - q)^gamma (-ln q), q being the chance of the truth."""
    positive, known = labels == 1, ~labels.isnan()
    log_right, log_wrong = log_p.where(positive, log_not_p), log_not_p.where(positive, log_p)
    losses = -weights[0].where(positive, weights[1]) * (gamma * log_wrong).exp() * log_right
    return ((losses * known).sum(dim=0) / known.sum(dim=0).clamp(min=1)).sum()


def ranking_loss(p: Tensor, labels: Tensor, margin: float) -> Tensor:
    """Sum over pairs of labels the mean shortfall from `margin`, among people whose two differ."""
    above = (labels == 1)[:, :, None] & (labels == 0)[:, None, :]
    shortfalls = (F.relu(margin - (p[:, :, None] - p[:, None, :])) * above).sum(dim=0)
    people = above.sum(dim=0)
    return (shortfalls / (people + people.T).clamp(min=1)).sum()
