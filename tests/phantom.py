"""Invented results of measuring scans, on a grid of any coarseness, whose atrophy is known."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from demdx.morphometry.reference import SMOOTHING_MM
from demdx.mri.files import ScanFiles
from demdx.mri.load import save_nifti
from demdx.mri.resampling import resample
from demdx.mri.status import write_status
from demdx.mri.template import load_template
from demdx.mri.volume import Mask, Matrix, Volume, Voxels, matrix, move
from demdx.simulate.heads import FLUID, T1_LEVELS, TEMPLATE_LEVELS

# Ellipsoids that each disease shrinks, on both sides: centre and radii in MNI millimetres.
PATTERNS = {
    "AD": ((27, -19, -17), (15, 24, 14)),  # medial temporal
    "FTD": ((24, 48, 6), (20, 17, 22)),  # anterior frontal
    "LBD": ((16, -84, 8), (16, 16, 20)),  # occipital
}
LOSS = 0.35  # In log volume, at grade 1.
LOSS_PER_YEAR, MIDDLE_AGE = 0.005, 70  # In log volume of grey matter.
VARIATION, VARIATION_MM = 0.06, 8  # Between people, in log volume, and the sigma of its patches.
MISALIGNMENT_MM, NOISE = 1, 0.03


@dataclass(frozen=True)
class Phantom:
    """The template's brain, from which each person's is drawn."""

    affine: Matrix
    brain: Mask
    t1: Voxels
    grey_matter: Voxels
    regions: dict[str, Mask]  # What each disease shrinks.

    @classmethod
    def at(cls, spacing: float) -> Self:
        """Cover the template's field of view with voxels of `spacing` mm."""
        template = load_template()
        shape = tuple(int(np.ceil(size / spacing)) for size in template.data.shape)
        affine = template.affine @ matrix(np.eye(3) * spacing, (spacing - 1) / 2)
        fine = resample(template, np.eye(4), shape, affine).data
        t1 = np.interp(fine, TEMPLATE_LEVELS, T1_LEVELS).astype(np.float32)
        grey = np.interp(fine, TEMPLATE_LEVELS, [0, 0.2, 0.9, 0.5, 0]).astype(np.float32)
        places = move(affine, np.moveaxis(np.indices(shape), 0, -1))
        places[..., 0] = abs(places[..., 0])
        brain = ndimage.binary_fill_holes(fine > 1)
        regions = {
            disease: brain & (np.linalg.norm((places - centre) / radii, axis=-1) <= 1)
            for disease, (centre, radii) in PATTERNS.items()
        }
        return cls(affine, brain, t1 * brain, grey, regions)

    def write(
        self, scan: ScanFiles, seed: int, atrophy: Mapping[str, float], age: float = MIDDLE_AGE
    ) -> None:
        """Write one person's measured scan. `atrophy` grades diseases from 0 (none) to about 1."""
        random = np.random.default_rng(seed)
        log_volume = self._variation(random) - LOSS_PER_YEAR * (age - MIDDLE_AGE) * self.grey_matter
        for disease, grade in atrophy.items():
            log_volume -= LOSS * grade * self.regions[disease]
        jacobian = np.exp(log_volume)
        grain, speckle = random.normal(1, NOISE, (2, *self.brain.shape))
        grey = Volume((self.grey_matter * jacobian * grain).astype(np.float32), self.affine)
        # Fluid takes the place of lost tissue.
        t1 = (FLUID + (self.t1 - FLUID) * jacobian) * self.brain * speckle
        shift = random.normal(0, MISALIGNMENT_MM, 3) / grey.spacing
        images = {
            scan.corrected: ndimage.shift(t1, shift, order=1) * random.uniform(0.7, 1),
            scan.grey_matter: grey.data,
            scan.smoothed_grey_matter: grey.smooth(SMOOTHING_MM).data,
            scan.jacobian: jacobian,
        }
        for path, data in images.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            save_nifti(path, data.astype(np.float32), self.affine, "mni")
        write_status(scan.measured, "ok", scanner=None)

    def _variation(self, random: np.random.Generator) -> Voxels:
        white = Volume(random.standard_normal(self.brain.shape, np.float32), self.affine)
        patches = white.smooth(VARIATION_MM).data
        return np.asarray(patches * self.brain * VARIATION / patches[self.brain].std())
