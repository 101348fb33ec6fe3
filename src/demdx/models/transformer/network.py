"""One post-norm encoder layer, read at its first token, without ever building the tokens.

The first token is learned, so there is a single query, the same for everyone. Folded through the
key matrix it becomes one vector, and a token's attention score is its dot product with that vector:
a look-up for a category, and linear in the value for a number. The attention-weighted sum of tokens
is then a product of weights with the table of tokens, and the value and output projections apply
once, after the sum.
"""

import itertools
import math

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from demdx.models.transformer.encoding import Batch, Encoding
from demdx.models.transformer.settings import TransformerSettings


class Network(nn.Module):
    position: Tensor
    feature_of_row: Tensor

    def __init__(self, encoding: Encoding, labels: int, settings: TransformerSettings) -> None:
        super().__init__()
        width, scale, counts = settings.width, settings.token_scale, encoding.row_counts
        self.readout = nn.Parameter(torch.randn(labels, width) * scale)
        # A row for each number's intercept and each category's level, and a slope for each number.
        self.tokens = nn.Parameter(torch.randn(sum(counts), width) * scale)
        self.slopes = nn.Parameter(torch.randn(len(encoding.numbers), width) * scale)
        channels = encoding.scan_channels
        self.scan_token = _scan_module(channels, width) if channels else None
        owners = torch.repeat_interleave(torch.tensor(counts, dtype=torch.long))
        self.register_buffer("feature_of_row", owners, persistent=False)
        # Scans all take the last position, so their order does not matter.
        self.register_buffer("position", sinusoid(len(counts) + 1, width) * scale, persistent=False)
        self.query, self.value, self.mix = (nn.Linear(width, width) for _ in range(3))
        self.key = nn.Linear(width, width, bias=False)  # A bias would cancel in the softmax.
        self.dropout = nn.Dropout(settings.dropout)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, width), nn.GELU(), self.dropout, nn.Linear(width, width), self.dropout
        )
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.heads = nn.Linear(width, labels)

    def forward(self, batch: Batch, added: Tensor | float = 0) -> Tensor:
        """Return a logit for each person and label. `added` joins attention's output."""
        logits: Tensor = self.heads(self.represent(batch, added))
        return logits

    def represent(self, batch: Batch, added: Tensor | float = 0) -> Tensor:
        """Return the layer's output at the first token, which the heads read."""
        pooled, total = self._attend(batch)
        # Dropout leaves attention weights that do not sum to 1, and the bias is weighted too.
        attended = self.mix(F.linear(pooled, self.value.weight) + total * self.value.bias)
        return self.finish(self.readout[0] + self.dropout(attended + added))

    def finish(self, state: Tensor) -> Tensor:
        """Apply all of the layer that follows attention and its residual connection."""
        state = self.norm1(state)
        output: Tensor = self.norm2(state + self.feed_forward(state))
        return output

    def table_and_probe(self) -> tuple[Tensor, Tensor]:
        """Return the tokens with their positions, and the vector that gives a token its score."""
        table = self.tokens + self.position[self.feature_of_row]
        return table, self.query(self.readout[0]) @ self.key.weight / math.sqrt(table.shape[1])

    def _attend(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """Return each person's attention-weighted sum of tokens, and the sum of the weights."""
        people, features = batch.rows.shape
        learned, numbers = len(self.readout), len(self.slopes)
        table, probe = self.table_and_probe()
        scans = self.scan_tokens(batch)

        scores = (table @ probe).index_select(0, batch.rows.flatten()).view(people, features)
        scores = scores + F.pad(batch.values * (self.slopes @ probe), (0, features - numbers))
        scores = torch.cat([scores, scans @ probe], dim=1).masked_fill(~batch.present, -math.inf)
        scores = torch.cat([(self.readout @ probe).expand(people, -1), scores], dim=1)
        weights = self.dropout(scores.softmax(dim=1))

        on_learned, on_features, on_scans = weights.split([learned, features, scans.shape[1]], 1)
        on_rows = weights.new_zeros(people, len(table)).scatter(1, batch.rows, on_features)
        pooled = (
            on_learned @ self.readout
            + on_rows @ table
            + (on_features[:, :numbers] * batch.values) @ self.slopes
            + (on_scans[:, :, None] * scans).sum(dim=1)
        )
        return pooled, weights.sum(dim=1, keepdim=True)

    def scan_tokens(self, batch: Batch) -> Tensor:
        """Return people x scan slots x width, with zeros in the slots that are empty or hidden."""
        present = batch.present[:, batch.rows.shape[1] :]
        tokens = self.position.new_zeros(*present.shape, self.position.shape[1])
        if self.scan_token is not None and present.any():
            tokens[present] = self.scan_token(batch.read_scans()).mean(dim=2) + self.position[-1]
        return tokens


def sinusoid(positions: int, width: int) -> Tensor:
    angles = torch.arange(positions)[:, None] * 10_000 ** (-torch.arange(0, width, 2) / width)
    return torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)


def _scan_module(channels: int, width: int) -> nn.Sequential:
    sizes = [channels, channels // 2, channels // 4, channels // 8, width]
    blocks = [
        (nn.Conv1d(before, after, kernel_size=2, stride=2), nn.BatchNorm1d(after), nn.ReLU())
        for before, after in itertools.pairwise(sizes)
    ]
    return nn.Sequential(*itertools.chain(*blocks))
