"""The 3-D network of Qiu et al., whose first convolution skips the background."""

from collections.abc import Callable, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

SCORES = ("DEMO", "ALZ")
# Channels, then the kernel and stride of the convolution, then those of the pooling.
BLOCKS = ((20, 7, 2, 3, 2), (40, 4, 1, 2, 2), (80, 3, 1, 2, 2), (160, 3, 1, 2, 2))
HIDDEN_UNITS = (100, 30)
DROPOUT = 0.5
REACH, STEP = 11, 4  # The voxels that an output of the first pooling sees, and between outputs.
SLAB = 6  # Such outputs along the first axis that share a box around the brain.


class Network(nn.Module):
    """Gives DEMO, and ALZ as log odds. A coarse grid gets as many of the blocks as it can fill."""

    def __init__(self, shape: Sequence[int]) -> None:
        super().__init__()
        self.blocks, channels, sizes = nn.Sequential(), 1, torch.tensor(shape)
        for width, kernel, stride, window, step in BLOCKS:
            left = ((sizes - kernel) // stride + 1 - window) // step + 1
            if left.min() < 2:
                break
            # Batch normalization would cancel a bias.
            self.blocks.append(nn.Conv3d(channels, width, kernel, stride, bias=False))
            self.blocks.extend([nn.MaxPool3d(window, step), nn.BatchNorm3d(width), nn.LeakyReLU()])
            channels, sizes = width, left
        features = channels * int(sizes.prod())
        self.heads = nn.ModuleList(_head(features, units) for units in HIDDEN_UNITS)
        nn.utils.convert_conv3d_weight_memory_format(self.blocks, torch.channels_last_3d)

    def forward(self, scans: Tensor) -> Tensor:
        """Score a batch of scans x 1 x the grid, which has no negative voxel."""
        features = self.blocks[2:](_within_brain(self._convolve_and_pool, scans))
        return torch.cat([head(features) for head in self.heads], dim=1)

    def weights(self) -> dict[str, Tensor]:
        """Copy the state to the CPU, in the layout that safetensors takes."""
        return {name: t.cpu().contiguous().clone() for name, t in self.state_dict().items()}

    def _convolve_and_pool(self, scans: Tensor) -> Tensor:
        """Do as the first two layers, with the kernel's last axis laid out as channels.

        Convolutions of one channel are not vectorized as well, above all in bfloat16.
        """
        _, kernel, stride, *_ = BLOCKS[0]
        unfolded = scans[:, 0].unfold(3, kernel, stride).contiguous().permute(0, 4, 1, 2, 3)
        weight = self.blocks.get_parameter("0.weight").permute(0, 4, 2, 3, 1)
        pooled: Tensor = self.blocks[1](F.conv3d(unfolded, weight, stride=(stride, stride, 1)))
        return pooled


def _head(features: int, units: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Flatten(),
        nn.Dropout(DROPOUT),
        nn.Linear(features, units),
        nn.LeakyReLU(),
        nn.Dropout(DROPOUT),
        nn.Linear(units, 1),
    )


def _within_brain(layers: Callable[[Tensor], Tensor], scans: Tensor) -> Tensor:
    """Apply the first convolution and pooling, slab by slab, to the boxes that are not all 0.

    They give 0 everywhere else, and a brain fills only a quarter of the grid.
    """
    filled = scans.amax(dim=(0, 1)) > 0
    sizes = [(size - REACH) // STEP + 1 for size in filled.shape]
    slabs = []
    for start in range(0, sizes[0], SLAB):
        rows = _voxels(start, min(start + SLAB, sizes[0]))
        (y, y_end), (z, z_end) = (_span(filled[rows].any(dim=(0, other))) for other in (2, 1))
        pooled = layers(scans[:, :, rows, _voxels(y, y_end), _voxels(z, z_end)])
        slabs.append(F.pad(pooled, (z, sizes[2] - z_end, y, sizes[1] - y_end)))
    return torch.cat(slabs, dim=2)


def _span(filled: Tensor) -> tuple[int, int]:
    """Bound the outputs along an axis that see a filled voxel, or give the first if none does."""
    seeing = filled.unfold(0, REACH, STEP).any(dim=1).nonzero().flatten().tolist() or [0]
    return seeing[0], seeing[-1] + 1


def _voxels(start: int, end: int) -> slice:
    return slice(start * STEP, (end - 1) * STEP + REACH)
