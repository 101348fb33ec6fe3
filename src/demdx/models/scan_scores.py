"""A method's scores of people's scans. Hiding inputs asks for them often, so each is kept."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from demdx.arrays import Floats
from demdx.mri.files import ScanFiles


@dataclass(frozen=True)
class ScanScores:
    score: Callable[[ScanFiles], ArrayLike]
    count: int  # Of the numbers that `score` gives.
    source: Callable[[ScanFiles], Path]  # A scan is scored again if this file has changed.
    _known: dict[tuple[ScanFiles, int], Floats] = field(default_factory=dict)

    def of(self, people: Sequence[Sequence[ScanFiles]]) -> Floats:
        """Return people x `count`: the mean over each person's scans, or NaN without any."""
        places: dict[tuple[ScanFiles, ...], int] = {}
        rows = [places.setdefault(tuple(own), len(places)) for own in people]
        means = np.full((len(places), self.count), np.nan)
        for own, place in places.items():
            if own:
                means[place] = np.mean([self._of_scan(scan) for scan in own], axis=0)
        return means[rows]

    def _of_scan(self, scan: ScanFiles) -> Floats:
        key = scan, self.source(scan).stat().st_mtime_ns
        if key not in self._known:
            self._known[key] = np.asarray(self.score(scan), float)
        return self._known[key]
