"""The losses. A NaN label takes no part in a loss."""

from torch import Tensor
from torch.nn import functional as F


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
    logits: Tensor, labels: Tensor, weights: tuple[Tensor, Tensor], gamma: float
) -> Tensor:
    """Sum over labels the mean of a (1 - q)^gamma (-ln q), q being the chance of the truth."""
    positive, known = labels == 1, ~labels.isnan()
    margins = logits.where(positive, -logits)
    log_right, log_wrong = F.logsigmoid(margins), F.logsigmoid(-margins)
    losses = -weights[0].where(positive, weights[1]) * (gamma * log_wrong).exp() * log_right
    return ((losses * known).sum(dim=0) / known.sum(dim=0).clamp(min=1)).sum()


def ranking_loss(p: Tensor, labels: Tensor, margin: float) -> Tensor:
    """Sum over pairs of labels the mean shortfall from `margin`, among people whose two differ."""
    above = (labels == 1)[:, :, None] & (labels == 0)[:, None, :]
    shortfalls = (F.relu(margin - (p[:, :, None] - p[:, None, :])) * above).sum(dim=0)
    people = above.sum(dim=0)
    return (shortfalls / (people + people.T).clamp(min=1)).sum()
