"""The Swin UNETR encoder's tensors as MONAI first makes them. Importing MONAI takes seconds."""

from collections.abc import Iterator

import torch
from torch import Tensor, nn

SEED = 0
STAGES, WINDOW = 4, 7
FIRST_WIDTH, HEAD_WIDTH = 48, 16
OFFSETS = 2 * WINDOW - 1  # Between two places in a window, along one axis.


def untrained_tensors() -> dict[str, Tensor]:
    """Return every tensor under MONAI's name, with the values that it draws from `SEED`."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(SEED)
        layers = dict(_layers())
    return {
        f"{prefix}.{name}": tensor
        for prefix, layer in layers.items()
        for name, tensor in layer.state_dict().items()
    }


def _layers() -> Iterator[tuple[str, nn.Module]]:
    """The order is MONAI's, since it decides which random numbers each layer gets."""
    yield "patch_embed.proj", nn.Conv3d(1, FIRST_WIDTH, 2)
    for stage in range(STAGES):
        width, prefix = FIRST_WIDTH << stage, f"layers{stage + 1}.0"
        for block in (f"{prefix}.blocks.0", f"{prefix}.blocks.1"):
            yield f"{block}.norm1", nn.LayerNorm(width)
            yield f"{block}.attn.qkv", nn.Linear(width, 3 * width)
            yield f"{block}.attn.proj", nn.Linear(width, width)
            yield f"{block}.attn", _positions(width // HEAD_WIDTH)
            yield f"{block}.norm2", nn.LayerNorm(width)
            yield f"{block}.mlp.linear1", nn.Linear(width, 4 * width)
            yield f"{block}.mlp.linear2", nn.Linear(4 * width, width)
        yield f"{prefix}.downsample.reduction", nn.Linear(8 * width, 2 * width, bias=False)
        yield f"{prefix}.downsample.norm", nn.LayerNorm(8 * width)


def _positions(heads: int) -> nn.Module:
    """A bias for each offset and head, and the offset of each pair of places."""
    places = torch.cartesian_prod(*[torch.arange(WINDOW)] * 3) @ OFFSETS ** torch.tensor([2, 1, 0])
    drawn, layer = torch.empty(OFFSETS**3, heads).uniform_(-1, 1).erfinv(), nn.Module()
    layer.register_buffer("relative_position_bias_table", (drawn * (0.02 * 2**0.5)).clamp(-2, 2))
    layer.register_buffer("relative_position_index", places[:, None] - places + places[-1])
    return layer
