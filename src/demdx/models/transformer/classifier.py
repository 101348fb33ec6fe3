"""The network with its linear path."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from demdx.models.transformer.additive import Additive
from demdx.models.transformer.columns import Columns
from demdx.models.transformer.encoding import Batch, Encoding
from demdx.models.transformer.network import Network
from demdx.models.transformer.settings import TransformerSettings

SCORED_AT_ONCE = 256  # people
JOINT_WIDTH = 64


class Classifier(nn.Module):
    """The logits are those of an additive model, which stays as it is, plus the network's.

    The network also reads the sum of a vector for each of that model's terms, beside attention's
    average. A small perceptron adds what that model's answers say of each other. Without terms,
    it is the paper's network alone.
    """

    weights: Tensor
    intercepts: Tensor
    relevance: Tensor
    feature_of_term: Tensor

    def __init__(
        self, encoding: Encoding, columns: Columns, linear: Additive, settings: TransformerSettings
    ) -> None:
        super().__init__()
        self.network = Network(encoding, len(linear.intercepts), settings)
        self.term_vectors = nn.Parameter(torch.randn(len(linear.columns), settings.width) * 0.03)
        self.joint = _joint(len(linear.intercepts)) if settings.linear_path else None
        if self.joint:  # Training starts from the additive model's answers.
            self.temper(torch.zeros(len(linear.intercepts)))
        # Terms that the additive model has little use for are faint, and so are learnt slowly.
        sizes = np.linalg.norm(linear.weights, axis=1, keepdims=True)
        constants = {
            "weights": linear.weights,
            "intercepts": linear.intercepts,
            "relevance": 8 * np.sqrt(sizes / sizes.sum()),
            "feature_of_term": columns.features[linear.columns],
        }
        for name, array in constants.items():
            self.register_buffer(name, torch.tensor(array), persistent=False)

    def forward(self, batch: Batch) -> Tensor:
        """Return a logit for each person and question."""
        terms = self._shown_terms(batch)
        logits: Tensor = self.network(batch, terms @ self.term_table())
        return logits + self.from_evidence(terms @ self.weights)

    def from_evidence(self, evidence: Tensor) -> Tensor:
        """Return the additive model's part of the logits, given the sums of its terms."""
        logits = evidence + self.intercepts
        if self.joint:
            logits = logits + self.joint(torch.cat([evidence / 2, 3 * logits.sigmoid() - 1], -1))
        return logits

    def represent(self, batch: Batch) -> Tensor:
        return self.network.represent(batch, self._shown_terms(batch) @ self.term_table())

    @torch.no_grad()
    def temper(self, factors: Tensor) -> None:
        """Scale what is added to each of the additive model's logits."""
        for layer in [self.network.heads, self.joint[-1]] if self.joint else [self.network.heads]:
            layer.get_parameter("weight").mul_(factors[:, None])
            layer.get_parameter("bias").mul_(factors)

    def term_table(self) -> Tensor:
        return self.relevance * self.term_vectors

    @torch.no_grad()
    def score(self, batch: Batch) -> Tensor:
        """Do as `forward`, without dropout and a few people at a time."""
        self.eval()
        return torch.cat(
            [self(batch.take(r)) for r in torch.arange(len(batch)).split(SCORED_AT_ONCE)]
        )

    def _shown_terms(self, batch: Batch) -> Tensor:
        count = batch.rows.shape[1]
        shown = F.pad(batch.present[:, :count], (0, 1)).float()
        shown[:, count] = batch.present[:, count:].any(dim=1)
        return batch.terms * shown.index_select(1, self.feature_of_term)


def _joint(questions: int) -> nn.Sequential:
    first, last = nn.Linear(2 * questions, JOINT_WIDTH), nn.Linear(JOINT_WIDTH, questions)
    return nn.Sequential(first, nn.SiLU(), last)
