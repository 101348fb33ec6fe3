"""White matter hyperintensities: what is too bright on FLAIR, where white matter should be.

No threshold is a percentile of the image, so a brain without lesions is given none.
"""

import numpy as np
from scipy import ndimage

from demdx.morphometry.atlas import LOBES, REGIONS
from demdx.morphometry.bias import correct_bias
from demdx.morphometry.reference import Labels, labels_on, numbers
from demdx.mri.status import UnusableScanError
from demdx.mri.volume import Mask, Volume, Voxels

BLUR_MM = 0.7
# A lesion's edge and its core: how much brighter than normal white matter, as a share of that
# and in its standard deviations. The stricter of the two counts.
EDGE, CORE = (0.18, 2.5), (0.3, 4)
NORMAL_OVER_CORTEX = 1.1  # White matter that is brighter than this is no measure of the normal.
LEAST_NORMAL = 0.25  # The share of the white matter.
DARK = -0.3  # Fluid, on that scale.
NEARBY_MM = 2.5
DEEP = 0.8  # The share of the atlas nearby that must be white matter or ventricle.
CLEAR = 0.1  # The share of grey matter and fluid that a core may have nearby.
SMALLEST_CORE, REACH = 5, 5  # In voxels of about 1 mm.

WHITE = numbers(lambda region: region.name.startswith("cerebral_white_matter"))
FLUID = numbers(lambda region: region.tissue == "fluid")
CORTEX = numbers(lambda region: region.lobe is not None)
INNER = [*WHITE, *FLUID]


def find_lesions(flair: Volume, labels: Labels) -> Mask:
    """Outline the lesions of a prepared FLAIR, given the regions of its T1 on the same grid."""

    def nearby(mask: Mask) -> Voxels:
        return Volume(mask.astype(np.float32), flair.affine).smooth(NEARBY_MM).data

    excess, spread = _above_normal(flair.smooth(BLUR_MM), labels)
    edge, core = (max(share, count * spread) for share, count in (EDGE, CORE))

    # Large lesions are so dark on T1 that they may be labelled as cortex or as ventricle.
    deep = nearby(np.isin(labels_on(labels.shape, flair.affine), INNER)) > DEEP
    allowed = ndimage.binary_fill_holes(np.isin(labels, INNER) | deep)
    # The cortex, the septum, the ventricles' lining and their plexus are bright in health.
    cores, _ = ndimage.label((excess > core) & (nearby(~allowed | (excess < DARK)) < CLEAR))
    large = (cores > 0) & (np.bincount(cores.ravel()) >= SMALLEST_CORE)[cores]
    bright = allowed & (excess > edge)
    return np.asarray(ndimage.binary_dilation(large & bright, iterations=REACH, mask=bright))


def _above_normal(flair: Volume, labels: Labels) -> tuple[Voxels, float]:
    """Return how far each voxel exceeds normal white matter, as a share, and that one's spread.

    Most of the white matter may be diseased, so the cortex first says which of it is normal.
    """
    over_cortex = correct_bias(flair, np.isin(labels, CORTEX)).data
    in_view = flair.data > 0  # A FLAIR's slices may cover less than its T1's.
    white = ndimage.binary_erosion(np.isin(labels, WHITE) & in_view)
    normal = white & (over_cortex < NORMAL_OVER_CORTEX)
    fluid = np.quantile(over_cortex[np.isin(labels, FLUID)], 0.1)
    if fluid > 1 + DARK or normal.sum() < LEAST_NORMAL * white.sum():
        raise UnusableScanError(
            "The fluid is not dark, or the white matter is all brighter than the cortex. "
            "Check that this is a FLAIR."
        )
    even = correct_bias(flair, normal).data
    # Faint lesions widen only the upper half of these.
    low, middle = map(float, np.quantile(even[white & (even < 1 + EDGE[0])], [0.16, 0.5]))
    return even / middle - 1, 1 - low / middle


def count_by_lobe(lesions: Mask, labels: Labels) -> dict[str, int]:
    """Count voxels in `total`, and by the lobe of the nearest cortex."""
    lobe_of = np.full(256, -1)
    for region in REGIONS.values():
        if region.lobe:
            lobe_of[region.number] = LOBES.index(region.lobe)
    lobes = lobe_of[labels[::2, ::2, ::2]]
    nearest = ndimage.distance_transform_edt(lobes < 0, return_distances=False, return_indices=True)
    counts = np.bincount(lobes[*nearest][*(np.argwhere(lesions) // 2).T], minlength=len(LOBES))
    return {"total": int(counts.sum()), **dict(zip(LOBES, counts.tolist(), strict=True))}
