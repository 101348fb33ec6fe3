"""AdamW with cosine restarts.

PyTorch's optimizer classes import its compiler, which takes longer than a small study's fit. The
function that they call does not.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw

FIRST_RESTART = 64  # epochs; each later period is twice as long


class Optimizer:
    def __init__(self, parameters: Iterable[Tensor], rate: float, weight_decay: float) -> None:
        self.rate, self.weight_decay = rate, weight_decay
        self.states = [
            (one, torch.zeros_like(one), torch.zeros_like(one), one.new_zeros(()))
            for one in parameters
        ]

    def step(self, loss: Tensor, epoch: int) -> None:
        """Move the parameters that `loss` depends on. The first epoch is 0."""
        slopes = torch.autograd.grad(loss, [state[0] for state in self.states], allow_unused=True)
        used = [
            (slope.contiguous(), *state)
            for slope, state in zip(slopes, self.states, strict=True)
            if slope is not None
        ]
        gradients, parameters, means, squares, steps = map(list, zip(*used, strict=True))
        period = FIRST_RESTART * 2 ** int(math.log2(epoch / FIRST_RESTART + 1))
        progress = (epoch + FIRST_RESTART) / period - 1
        with torch.no_grad():
            adamw(
                *(parameters, gradients, means, squares, [], steps),
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.98,
                lr=self.rate * (1 + math.cos(math.pi * progress)) / 2,
                weight_decay=self.weight_decay,
                eps=1e-8,
                maximize=False,
            )
