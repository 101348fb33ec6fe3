"""The network with its encoding and its way of turning logits into probabilities."""

import torch
from torch import Tensor, nn

from demdx.models.interface import People
from demdx.models.transformer.encoding import Batch, Encoding
from demdx.models.transformer.losses import coherent_log_chances, independent_log_chances
from demdx.models.transformer.network import Network
from demdx.models.transformer.settings import TransformerSettings
from demdx.tables.task import Task

SCORED_AT_ONCE = 256  # people


class Classifier(nn.Module):
    possible: Tensor

    def __init__(
        self, encoding: Encoding, task: Task, stages: list[str], settings: TransformerSettings
    ) -> None:
        super().__init__()
        self.encoding, self.coherent = encoding, settings.coherent
        self.network = Network(encoding, len(task.labels), settings)
        possible = torch.tensor([stage in stages for stage in task.stages])
        self.register_buffer("possible", possible, persistent=False)

    def encode(self, people: People) -> Batch:
        return self.encoding.encode(people, self.possible.device)

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return log p and log (1 - p) for each person and label."""
        return self.log_chances(self.network(batch))

    def log_chances(self, logits: Tensor) -> tuple[Tensor, Tensor]:
        if self.coherent:
            return coherent_log_chances(logits, self.possible)
        return independent_log_chances(logits)

    @torch.no_grad()
    def score(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Do as `forward`, without dropout and a few people at a time."""
        self.eval()
        parts = [self(batch.take(rows)) for rows in torch.arange(len(batch)).split(SCORED_AT_ONCE)]
        return torch.cat([part[0] for part in parts]), torch.cat([part[1] for part in parts])
