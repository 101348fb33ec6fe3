"""The forward pass of Swin UNETR's frozen encoder (Tang et al. 2022), from MONAI's tensors.

MONAI pads the grid of tokens to whole windows, rolls it, and masks the pairs of tokens that the
roll brought together. This module gets the same result from less work:

- The grid is cut into the *regions* whose tokens attend to each other. Nothing is rolled or masked.
- Padding is never a query. As a key it is the same token many times over, so it enters once,
  with the log-sum-exp of its position biases.
- Regions are independent, so a few at a time go through a whole block while they are in cache.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from demdx.mri.untrained import STAGES, WINDOW

Weights = Mapping[str, Tensor]

CHUNK_TOKENS = 1500

# The order in which MONAI joined each 2x2x2 cell up to version 1.4, and so the order that the
# published weights expect. Two corners appear twice and two never; MONAI 1.5 changed that.
MERGE_ORDER = (
    (0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (0, 1, 0), (0, 0, 1), (1, 1, 1),
)  # fmt: skip


class Span(NamedTuple):
    """A region's extent along one axis, as places in its window."""

    first: int
    tokens: int
    padding: int


class Regions(NamedTuple):
    """Regions of one shape. A place is a flat index into a window."""

    tokens: Tensor  # Flat indices into the grid, a row for each region.
    token_places: Tensor
    padding_places: Tensor


@torch.inference_mode()
def encode(volume: Tensor, weights: Weights) -> Tensor:
    """Return the normalized last stage, channels first: 768x4x4x4 for a volume of 128x128x128.

    The sides of `volume` must be multiples of 32, and `weights` must be on its device.
    """
    if volume.ndim != 3 or any(side % 2 ** (STAGES + 1) for side in volume.shape):
        raise ValueError(f"Expected three sides that are multiples of 32: {tuple(volume.shape)}")
    grid = _embed_patches(volume, _under(weights, "patch_embed.proj."))
    for stage in range(1, STAGES + 1):
        for block, shift in enumerate((0, WINDOW // 2)):
            _apply_block(grid, _under(weights, f"layers{stage}.0.blocks.{block}."), shift)
        grid = _merge_patches(grid, _under(weights, f"layers{stage}.0.downsample."))
    return F.layer_norm(grid, grid.shape[-1:]).permute(3, 0, 1, 2).contiguous()


def _embed_patches(volume: Tensor, weights: Weights) -> Tensor:
    """Turn each 2x2x2 patch into a token. A convolution would drop to TF32 on a GPU."""
    patches = volume.unfold(0, 2, 2).unfold(1, 2, 2).unfold(2, 2, 2).flatten(3)
    return F.linear(patches, weights["weight"].flatten(1), weights["bias"])


def _merge_patches(grid: Tensor, weights: Weights) -> Tensor:
    """Halve the grid's sides and double its channels."""
    planes = []
    for pair in grid.split(2):
        joined = torch.cat([pair[i, j::2, k::2] for i, j, k in MERGE_ORDER], dim=-1)
        planes.append(_linear(_norm(joined, weights, "norm"), weights, "reduction"))
    return torch.stack(planes)


def _apply_block(grid: Tensor, weights: Weights, shift: int) -> None:
    """Run one transformer block over the grid, in place."""
    tokens = grid.view(-1, grid.shape[-1])
    for regions in _regions(grid.shape[:3], shift):
        bias = _position_bias(regions, weights)
        size = regions.tokens.shape[1]
        for chunk in regions.tokens.to(grid.device).split(CHUNK_TOKENS // size):
            x = F.embedding(chunk, tokens)
            x += _attend(_norm(x, weights, "norm1"), bias, weights)
            hidden = F.gelu(_linear(_norm(x, weights, "norm2"), weights, "mlp.linear1"))
            x += _linear(hidden, weights, "mlp.linear2")
            tokens.index_copy_(0, chunk.flatten(), x.flatten(0, 1))


def _attend(x: Tensor, bias: Tensor, weights: Weights) -> Tensor:
    """Self-attention within each region of `x`, which is regions x tokens x channels."""
    _, heads, queries, keys = bias.shape
    if keys > queries:
        x = F.pad(x, (0, 0, 0, 1))
    q, k, v = _linear(x, weights, "attn.qkv").unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
    attended = F.scaled_dot_product_attention(q[:, :, :queries], k, v, attn_mask=bias)
    return _linear(attended.transpose(1, 2).flatten(2), weights, "attn.proj")


def _position_bias(regions: Regions, weights: Weights) -> Tensor:
    """Return 1 x heads x queries x keys. If there is padding, the last key stands for all of it.

    Like MONAI, this looks places up as if the window were 7x7x7, even in a smaller one.
    """
    table = weights["attn.relative_position_bias_table"].T
    index = weights["attn.relative_position_index"][regions.token_places]
    bias = table[:, index[:, regions.token_places]]
    if len(regions.padding_places):
        padding = table[:, index[:, regions.padding_places]].logsumexp(-1, keepdim=True)
        bias = torch.cat([bias, padding], dim=-1)
    return bias.contiguous()[None]


def _regions(shape: Sequence[int], shift: int) -> Iterator[Regions]:
    """Cut a grid into regions, which hold each token once, and group them by their shape."""
    window = [min(side, WINDOW) for side in shape]
    for axes in itertools.product(*(_spans(side, shift).items() for side in shape)):
        spans, starts = zip(*axes, strict=True)
        corners = _flat_indices(starts, shape)
        offsets = _flat_indices([range(s.tokens) for s in spans], shape)
        filled = _flat_indices([range(s.first, s.first + s.tokens) for s in spans], window)
        whole = _flat_indices(
            [range(s.first, s.first + s.tokens + s.padding) for s in spans], window
        )
        yield Regions(corners[:, None] + offsets, filled, whole[~torch.isin(whole, filled)])


def _spans(side: int, shift: int) -> dict[Span, list[int]]:
    """Cut one axis, and return where each kind of span starts."""
    if side <= WINDOW:
        return {Span(0, side, 0): [0]}
    padded = math.ceil(side / WINDOW) * WINDOW
    cuts = sorted({0, *range(shift, padded, WINDOW), padded})
    starts = defaultdict(list)
    for start, stop in itertools.pairwise(cuts):
        if start < side:
            tokens = min(stop, side) - start
            starts[Span((start - shift) % WINDOW, tokens, stop - start - tokens)].append(start)
    return starts


def _flat_indices(axes: Sequence[Sequence[int]], shape: Sequence[int]) -> Tensor:
    """Return the flat index, in an array of `shape`, of each combination of coordinates."""
    i, j, k = (torch.tensor(axis) for axis in axes)
    return ((i[:, None, None] * shape[1] + j[:, None]) * shape[2] + k).flatten()


def _under(weights: Weights, prefix: str) -> Weights:
    return {name.removeprefix(prefix): w for name, w in weights.items() if name.startswith(prefix)}


def _linear(x: Tensor, weights: Weights, layer: str) -> Tensor:
    return F.linear(x, weights[f"{layer}.weight"], weights.get(f"{layer}.bias"))


def _norm(x: Tensor, weights: Weights, layer: str) -> Tensor:
    return F.layer_norm(x, x.shape[-1:], weights[f"{layer}.weight"], weights[f"{layer}.bias"])
