"""DeepLIFT (Shrikumar et al., 2017): how much of a score each voxel accounts for.

The scan and a reference go through the network side by side. Each layer that is not linear is
replaced by the straight line through the two, so that the gradient times the difference between
scan and reference sums to the difference between their scores.
"""

from collections.abc import Iterable

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from demdx.models.cnn.network import Network


def deeplift(network: Network, scan: Tensor, reference: Tensor) -> Tensor:
    """Return scores x the grid, for two images of 1 x the grid."""
    start = scan[None].float().requires_grad_()
    features = _through(network.eval().blocks, start, reference[None].float())
    scores = [_through(head.children(), *features)[0] for head in network.heads]
    slopes = [torch.autograd.grad(score, start, retain_graph=True)[0] for score in scores]
    return torch.cat(slopes)[:, 0] * (scan.float() - reference.float())


def _through(layers: Iterable[nn.Module], x: Tensor, reference: Tensor) -> tuple[Tensor, Tensor]:
    for layer in layers:
        with torch.no_grad():
            next_reference = layer(reference)
        if isinstance(layer, nn.MaxPool3d):
            x = _line(_deciding_change(layer, x, reference), layer(x.detach()), next_reference)
        elif isinstance(layer, nn.LeakyReLU):
            x = _line(x - reference, layer(x.detach()), next_reference)
        else:
            x = layer(x)
        reference = next_reference
    return x, reference


def _line(change: Tensor, end: Tensor, start: Tensor) -> Tensor:
    """Return `end` as a linear function of the `change` in a layer's input."""
    return start + change * torch.where(change == 0, 0, (end - start) / change).detach()


def _deciding_change(pool: nn.MaxPool3d, x: Tensor, reference: Tensor) -> Tensor:
    """Take, in each window, the change at the higher of the two maxima.

    It is at least as large as the change in the maximum, so the slope lies between 0 and 1.
    """
    (ours, here), (theirs, there) = (
        F.max_pool3d(image.detach(), pool.kernel_size, pool.stride, return_indices=True)
        for image in (x, reference)
    )
    places = torch.where(ours >= theirs, here, there)
    return (x - reference).flatten(2).gather(2, places.flatten(2)).view(places.shape)
