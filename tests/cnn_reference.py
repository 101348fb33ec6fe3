"""The CNN as Qiu et al. describe it, in PyTorch's own layers and default layout."""

import torch
from torch import nn


def block(inputs, outputs, convolution, pooling):
    layers = nn.Conv3d(inputs, outputs, *convolution), nn.MaxPool3d(*pooling)
    return [*layers, nn.BatchNorm3d(outputs), nn.LeakyReLU()]


def head(features, units):
    hidden = nn.Dropout(0.5), nn.Linear(features, units), nn.LeakyReLU()
    return nn.Sequential(nn.Flatten(), *hidden, nn.Dropout(0.5), nn.Linear(units, 1))


class PlainNetwork(nn.Module):
    """Takes the weights of one of ours, whose convolutions have no bias."""

    def __init__(self, weights, blocks=4, features=5760):
        super().__init__()
        layers = [
            *block(1, 20, (7, 2), (3, 2)),
            *block(20, 40, (4, 1), (2, 2)),
            *block(40, 80, (3, 1), (2, 2)),
            *block(80, 160, (3, 1), (2, 2)),
        ]
        self.blocks = nn.Sequential(*layers[: 4 * blocks])
        self.heads = nn.ModuleList([head(features, 100), head(features, 30)])
        biases = {f"blocks.{4 * n}.bias": torch.zeros(20 * 2**n) for n in range(blocks)}
        self.load_state_dict(weights | biases)

    def forward(self, scans):
        features = self.blocks(scans)
        return torch.cat([one(features) for one in self.heads], dim=1)
