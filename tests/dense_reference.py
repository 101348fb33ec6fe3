"""The transformer as it is usually written: every token through PyTorch's own encoder layer."""

import copy

import torch
from torch import nn


class DenseNetwork(nn.Module):
    """A copy of a `Network`, with the same weights."""

    def __init__(self, network):
        super().__init__()
        self.ours = ours = copy.deepcopy(network)
        width = ours.readout.shape[1]
        self.layer = layer = nn.TransformerEncoderLayer(
            width, 1, width, ours.dropout.p, "gelu", batch_first=True
        )
        attention = layer.self_attn
        with torch.no_grad():
            weights = [ours.query.weight, ours.key.weight, ours.value.weight]
            attention.in_proj_weight.copy_(torch.cat(weights))
            key_bias = torch.randn(width) / 10  # Any bias gives the same result.
            attention.in_proj_bias.copy_(torch.cat([ours.query.bias, key_bias, ours.value.bias]))
        attention.out_proj.load_state_dict(ours.mix.state_dict())
        layer.linear1, layer.linear2 = ours.feed_forward[0], ours.feed_forward[3]
        layer.norm1, layer.norm2 = ours.norm1, ours.norm2

    def forward(self, batch, added=None):
        """The paper's layer has no linear path, so nothing is `added`."""
        ours, (people, features) = self.ours, batch.rows.shape
        numbers = len(ours.slopes)
        tokens = ours.tokens[batch.rows] + ours.position[:features]
        sloped = tokens[:, :numbers] + batch.values[:, :, None] * ours.slopes
        scans = torch.zeros(people, batch.present.shape[1] - features, tokens.shape[2])
        if batch.present[:, features:].any():
            embedded = ours.scan_token(batch.read_scans()).mean(dim=2)
            scans[batch.present[:, features:]] = embedded + ours.position[features]
        learned = ours.readout.expand(people, -1, -1)
        sequence = torch.cat([learned, sloped, tokens[:, numbers:], scans], dim=1)
        hidden = nn.functional.pad(~batch.present, (len(ours.readout), 0))
        return ours.heads(self.layer(sequence, src_key_padding_mask=hidden)[:, 0])
