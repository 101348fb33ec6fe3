"""Taking a T2, FLAIR or SWI to the template by way of the same visit's T1, with that T1's mask."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from demdx.json_files import read_json
from demdx.mri.files import ScanFiles
from demdx.mri.load import read_result
from demdx.mri.normalize import Normalized, extract_brain, rescale
from demdx.mri.quality import THINNED, likeness
from demdx.mri.register import Level, in_view, intensity_bins, refine
from demdx.mri.resampling import resample
from demdx.mri.template import load_template
from demdx.mri.volume import Mask, Matrix, Volume, matrix, move, rotation_of

LEVELS = ((3.0, 8_000), (1.0, 60_000))  # blur in mm, and points sampled


@dataclass(frozen=True)
class Anchor:
    """A prepared T1."""

    image: Volume  # On the template's grid, but placed in the T1's own millimetres.
    mask: Mask
    to_template: Matrix

    @classmethod
    def read(cls, files: ScanFiles) -> Self | None:
        """Return None unless the T1 passed its checks."""
        status = read_json(files.status)
        if status["status"] != "ok":
            return None
        image, mask = (read_result(path).data for path in (files.image, files.mask))
        to_template = np.array(status["to_template"])
        place = np.linalg.inv(to_template) @ load_template().affine
        return cls(Volume(image, place), mask > 0, to_template)

    def align(self, head: Volume, rough: Matrix | None = None) -> Normalized:
        """Move a head rigidly onto the T1, from its header's pose or a `rough` registration."""
        to_scan = np.eye(4) if rough is None else self._rigid(rough)
        for blur, count in LEVELS:
            level = self._level(head, blur, count)
            _, to_scan = refine(in_view(level, to_scan, head, blur), to_scan, 60, rigid=True)
        return self._normalize(head, to_scan)

    def fit(self, result: Normalized) -> float:
        return float(np.nan_to_num(likeness(result, self.image.data)))

    def _rigid(self, rough: Matrix) -> Matrix:
        affine = np.linalg.solve(rough, self.to_template).astype(np.float64)
        centre = move(self.image.affine, np.array(self.mask.shape) / 2)
        turn = rotation_of(affine)
        return matrix(turn, move(affine, centre) - turn @ centre)

    def _level(self, head: Volume, blur: float, count: int) -> Level:
        """Sample within the brain, as the T1 has lost what lies around it and the head has not."""
        t1 = self.image.crop(THINNED).smooth(blur)
        inside = np.argwhere(ndimage.binary_erosion(self.mask[THINNED], iterations=round(blur)))
        chosen = inside[:: max(1, len(inside) // count)]
        low, high = head.intensity_range()
        clipped = Volume(head.data.clip(low, high) - np.float32(low), head.affine)
        bins = intensity_bins(t1.data[tuple(chosen.T)])
        return Level(clipped.thin(blur / 2).smooth(blur), move(t1.affine, chosen), bins)

    def _normalize(self, head: Volume, to_scan: Matrix) -> Normalized:
        """The head is resampled whole and once, and masked only afterwards."""
        template, to_template = load_template(), self.to_template @ np.linalg.inv(to_scan)
        t1_mask = Volume(self.mask.astype(np.float32), self.image.affine)
        own_mask = resample(t1_mask, to_scan, head.data.shape, head.affine).data >= 0.5
        moved = resample(rescale(head, own_mask), to_template, self.mask.shape, template.affine)
        image = moved.data * self.mask
        brain = extract_brain(head, own_mask)
        return Normalized(image / (image.max() or 1), self.mask, to_template, brain)
