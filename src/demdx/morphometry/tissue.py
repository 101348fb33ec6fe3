"""Which tissue and which region each voxel of a brain belongs to.

The warped atlas says what to expect at a voxel, and its intensity decides among those. So the
borders follow the person's own anatomy, and dark lesions deep in white matter stay white matter.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from torch import Tensor

from demdx.morphometry.fields import blur, sample
from demdx.morphometry.reference import Labels, load_atlas, numbers
from demdx.mri.status import UnusableScanError
from demdx.mri.volume import Voxels

GREY = 0.6  # On the standard scale, where fluid is 0 and white matter 1.
SPREAD = 0.23  # of each class around its intensity
LESIONS = 0.07  # The odds that white matter is as dark as grey.
NUCLEI = ("accumbens", "amygdala", "basal_forebrain", "caudate", "hippocampus")
SURE_MM, LOOSE_MM = 1.0, 3.0  # How far the warped atlas errs, and how far folds stray from it.

# Each class's intensity and regions.
SULCI, VENTRICLES, CORTEX, NUCLEUS, MIXED, WHITE = range(6)
CLASSES = (
    (0.0, [0]),
    (0.0, numbers(lambda region: region.tissue == "fluid")),
    (GREY, numbers(lambda region: region.tissue == "grey" and not region.name.startswith(NUCLEI))),
    (0.66, numbers(lambda region: region.name.startswith(NUCLEI))),
    (0.9, numbers(lambda region: region.tissue == "mixed")),
    (1.0, numbers(lambda region: region.tissue == "white")),
)


@dataclass(frozen=True)
class Classified:
    """Voxels in a row, with one line for each class."""

    shares: Tensor  # Each voxel's sum to 1.
    regions: Tensor  # The number of the class's nearest region.
    intensity: Tensor

    def tissues(self) -> Voxels:
        """Return the shares of fluid, grey and white matter. Mixed regions divide by intensity."""
        grey = ((1 - self.intensity) / (1 - GREY)).clamp(max=1)
        shares = self.shares
        return torch.stack(
            [
                shares[SULCI] + shares[VENTRICLES],
                shares[CORTEX] + shares[NUCLEUS] + shares[MIXED] * grey,
                shares[WHITE] + shares[MIXED] * (1 - grey),
            ]
        ).numpy()

    def labels(self) -> Labels:
        return self.regions.gather(0, self.shares.max(0, keepdim=True).indices)[0].numpy()

    def sizes(self) -> NDArray[np.float64]:
        """Return the size in voxels that goes with each region's number."""
        sums = torch.bincount(self.regions.flatten(), self.shares.flatten().double(), 256)
        return sums.numpy()


def standardize(values: Voxels, labels: Labels, grey_class: int) -> Voxels:
    """Bring a brain's voxels, with white matter at 1, to the standard scale.

    The levels of fluid and of `grey_class` are read where the atlas's `labels` place them. The
    cortex is hard to miss before the warp; the nuclei are thicker, so blur alters them less.
    """
    in_fluid, in_grey = (values[np.isin(labels, CLASSES[i][1])] for i in (VENTRICLES, grey_class))
    if not (in_fluid.size and in_grey.size):
        raise UnusableScanError("The brain's mask leaves out its ventricles or grey matter.")
    fluid, grey = _fluid_level(values, in_fluid), float(np.quantile(in_grey, 0.75))
    for _ in range(3):  # However much fluid has taken its place, grey matter must not darken.
        grey = float(np.median(in_grey[in_grey >= min(grey, (fluid + grey) / 2)]))
    if not fluid < grey < 1:
        raise UnusableScanError(
            "Fluid, grey and white matter do not grow brighter in that order, as they do on a T1."
        )
    levels = [0, CLASSES[grey_class][0], 1]
    return np.asarray(np.interp(values, [fluid, grey, 1], levels), np.float32)


def _fluid_level(brain: Voxels, ventricles: Voxels) -> float:
    """Narrow ventricles hold no pure fluid, so darker voxels elsewhere count, but not bone."""
    inner = float(np.quantile(ventricles, 0.1))
    return float(np.clip(np.quantile(brain, 0.04), inner * 2 / 3, inner))


def expected_labels(places: Tensor) -> Labels:
    """Return the atlas's label at places in the template's millimetres."""
    labels = torch.from_numpy(load_atlas().data)[None]
    return sample(labels, _in_atlas(places), "nearest")[0].byte().numpy()


def classify(standard: Voxels, places: Tensor) -> Classified:
    """Share out voxels, given their standard intensities and their places in the template."""
    intensity, where = torch.from_numpy(standard), _in_atlas(places)
    levels = torch.tensor([level for level, _ in CLASSES])[:, None]
    likelihoods = torch.exp(-(((intensity - levels) / SPREAD) ** 2) / 2)
    likelihoods[WHITE] += LESIONS * likelihoods[CORTEX]
    shares = sample(_priors(), where) * likelihoods
    regions = sample(_nearest_regions(), where, "nearest").byte()
    return Classified(shares / shares.sum(0), regions, intensity)


def _in_atlas(places: Tensor) -> Tensor:
    to_unit = torch.from_numpy(load_atlas().world_to_unit()).float()
    return places @ to_unit[:3, :3].T + to_unit[:3, 3]


@cache
def _priors() -> Tensor:
    atlas = load_atlas()
    masks = torch.tensor(np.stack([np.isin(atlas.data, wanted) for _, wanted in CLASSES])).float()
    priors, loose = (blur(masks, mm / float(atlas.spacing[0])) for mm in (SURE_MM, LOOSE_MM))
    priors[[SULCI, CORTEX, WHITE]] += 0.1 * loose[CORTEX]
    priors[VENTRICLES] += 0.1 * (loose[VENTRICLES] + loose[NUCLEUS])  # They grow as nuclei shrink.
    priors[SULCI] += 0.02 * (loose[WHITE] + loose[MIXED])  # Infarcts leave cavities.
    return priors


@cache
def _nearest_regions() -> Tensor:
    labels = load_atlas().data
    maps = [np.zeros_like(labels)]
    for _, wanted in CLASSES[1:]:
        nearest = ndimage.distance_transform_edt(
            ~np.isin(labels, wanted), return_distances=False, return_indices=True
        )
        maps.append(labels[*nearest])
    return torch.from_numpy(np.stack(maps))
