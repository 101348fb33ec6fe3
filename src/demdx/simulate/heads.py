"""Invented raw T1 heads, made from the template, whose pose and atrophy are known."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
from nibabel.orientations import apply_orientation, inv_ornt_aff
from scipy import ndimage
from scipy.spatial.transform import Rotation

from demdx.mri.load import save_nifti
from demdx.mri.resampling import resample
from demdx.mri.template import load_template
from demdx.mri.volume import Mask, Matrix, Volume, matrix

SPACING = 2.0
ANATOMY_SHAPE = (105, 125, 135)  # The template's space, with room for a scalp and a neck.
ANATOMY_AFFINE = matrix(np.eye(3) * SPACING, np.array([-104, -138, -160]))
SCAN_SHAPE = (100, 124, 124)
SCAN_AFFINE = matrix(np.eye(3) * SPACING, np.array([-99, -135, -135]))

# Intensities, with white matter at 1.
FLUID, GREY, BONE, MUSCLE, FAT = 0.18, 0.62, 0.08, 0.5, 1.3
# The template's intensities from fluid to white matter, and ours at each.
TEMPLATE_LEVELS, T1_LEVELS = (2000, 3500, 5300, 6300, 7200), (FLUID, 0.28, GREY, 0.8, 1)
# Centres (in the right hemisphere) and radii, in MNI millimetres.
LOBES = {"temporal": ((42, -10, -22), (30, 36, 24)), "frontal": ((22, 44, 18), (38, 34, 44))}
REGIONS = ("ventricles", *LOBES)


def write_head(path: Path, seed: int, atrophy: Mapping[str, float]) -> None:
    """Write a 2 mm head with a random pose, size, bias field, noise and storage order.

    `atrophy` grades "ventricles", "temporal" and "frontal" from 0 (none, the default) to 1.
    """
    if set(atrophy) - set(REGIONS) or not all(0 <= grade <= 1 for grade in atrophy.values()):
        raise ValueError(f"Atrophy grades {REGIONS} from 0 to 1, but got {dict(atrophy)}.")
    random = np.random.default_rng([seed, 1])
    to_scan = np.linalg.inv(true_transform(seed)).astype(np.float64)
    head = resample(_anatomy(atrophy), to_scan, SCAN_SHAPE, SCAN_AFFINE).data
    x, y, z = np.meshgrid(*(np.linspace(-1, 1, n) for n in SCAN_SHAPE), indexing="ij", sparse=True)
    bias = np.exp(sum(random.normal(0, 0.06) * term for term in (x, y, z, x * y, y * z, z * z)))
    real, imaginary = random.normal(0, random.uniform(0.015, 0.03), (2, *SCAN_SHAPE))
    scanned = np.round(np.hypot(head * bias + real, imaginary) * random.uniform(150, 600))
    order = np.column_stack([random.permutation(3), random.choice([-1, 1], 3)])
    stored = apply_orientation(scanned.astype(np.int16), order)
    save_nifti(path, stored, SCAN_AFFINE @ inv_ornt_aff(order, SCAN_SHAPE), "scanner")


def true_transform(seed: int) -> Matrix:
    """Return the transform from the millimetres of that seed's head to the template's."""
    random = np.random.default_rng([seed, 0])
    turn = Rotation.from_rotvec(random.uniform(-1, 1, 3) * [14, 7, 7], degrees=True).as_matrix()
    stretch = random.uniform(1.04, 1.16) * random.uniform(0.96, 1.04, 3)  # The template is large.
    return matrix(np.diag(stretch) @ turn, random.uniform(-8, 8, 3))


def _anatomy(atrophy: Mapping[str, float]) -> Volume:
    healthy, brain, from_ventricles = _healthy_head()
    x, y, z = _coordinates()
    lost = np.clip((7 * atrophy.get("ventricles", 0) - from_ventricles) / SPACING + 1, 0, 1)
    lost[from_ventricles == 0] = atrophy.get("ventricles", 0)
    for lobe, (centre, radii) in LOBES.items():
        # The darkest tissue borders the sulci, so taking it first widens them.
        reach = np.exp(-(_radius((abs(x), y, z), centre, radii) ** 4))
        level = FLUID + (0.9 - FLUID) * reach * atrophy.get(lobe, 0) ** 0.4
        lost = np.maximum(lost, np.clip((level - healthy) / 0.15, 0, 1))
    head = healthy + brain * lost * (FLUID - healthy)
    return Volume(head.astype(np.float32), ANATOMY_AFFINE)


@cache
def _healthy_head() -> tuple[Matrix, Mask, Matrix]:
    """Return the head, its brain, and each voxel's distance from the lateral ventricles."""
    template = resample(load_template(), np.eye(4), ANATOMY_SHAPE, ANATOMY_AFFINE).data
    brain = ndimage.binary_fill_holes(template > 1)
    tissue = np.interp(template, TEMPLATE_LEVELS, T1_LEVELS)
    ventricles = (_radius(_coordinates(), (0, -12, 16), (34, 46, 16)) < 1) & (template < 3500)
    head = ndimage.gaussian_filter(np.where(brain, tissue, _surroundings(brain)), 0.4)
    return head, brain, ndimage.distance_transform_edt(~ventricles, SPACING)


def _surroundings(brain: Mask) -> Matrix:
    """Wrap a brain in fluid, skull and scalp, and give it a face, eyes and a neck."""
    x, y, z = _coordinates()
    depth = ndimage.distance_transform_edt(~brain, SPACING)
    neck = (_radius((x, y), (0, -30), (56, 60)) < 1) & (z < -30)
    face = _radius((x, y, z), (0, 30, -72), (60, 56, 70)) < 1
    body = (ndimage.gaussian_filter(depth, 2) < 15) | neck | face
    layers = [
        (_radius((x, y), (0, -42), (7, 6)) < 1) & (z < -60),  # spinal cord
        depth <= 2,
        depth <= 7,
        _radius((abs(x), y, z), (33, 60, -38), (12, 12, 12)) < 1,  # eyes
        body & ~ndimage.binary_erosion(body, iterations=2, border_value=1),
        body,
    ]
    return np.select(layers, [GREY, FLUID, BONE, FLUID, FAT, MUSCLE])


def _coordinates() -> tuple[Matrix, ...]:
    first = ANATOMY_AFFINE[:3, 3]
    axes = (start + SPACING * np.arange(n) for start, n in zip(first, ANATOMY_SHAPE, strict=True))
    return tuple(np.meshgrid(*axes, indexing="ij", sparse=True))


def _radius(axes: tuple[Matrix, ...], centre: tuple[int, ...], radii: tuple[int, ...]) -> Matrix:
    """Return a distance from `centre` that is 1 on the ellipsoid with these `radii`."""
    squares = (((a - c) / r) ** 2 for a, c, r in zip(axes, centre, radii, strict=True))
    return np.asarray(np.sqrt(sum(squares)))
