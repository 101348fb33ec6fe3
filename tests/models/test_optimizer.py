"""The transformer's optimizer against PyTorch's classes."""

import copy

import torch
from torch import nn

from demdx.models.transformer.optimizer import Optimizer


def test_steps_are_those_of_adamw_with_cosine_restarts():
    torch.manual_seed(0)
    ours, inputs = nn.ModuleList([nn.Linear(4, 4), nn.Linear(4, 3)]), torch.randn(460, 8, 4)
    theirs, optimizer = copy.deepcopy(ours), Optimizer(ours.parameters(), 0.01, 0.1)
    peer = torch.optim.AdamW(theirs.parameters(), 0.01, betas=(0.9, 0.98), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.CosineAnnealingWarmRestarts(peer, 64, 2)

    def loss(layers, epoch):
        """Every third batch has no use for the first layer, as one without scans."""
        return (nn.Sequential(*layers[epoch % 3 == 0 :])(inputs[epoch]) - 1).square().mean()

    for epoch in range(len(inputs)):
        optimizer.step(loss(ours, epoch), epoch)
        peer.zero_grad()
        loss(theirs, epoch).backward()
        peer.step()
        schedule.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())
