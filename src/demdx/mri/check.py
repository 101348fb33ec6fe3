"""Judging a result, whichever tools made it."""

from dataclasses import dataclass

from demdx.mri.limits import find_faults
from demdx.mri.normalize import Normalized
from demdx.mri.quality import measure


@dataclass(frozen=True)
class Checked:
    """A brain with its measures, and a sentence for each limit that it does not meet."""

    brain: Normalized
    measures: dict[str, float]
    faults: list[str]


def check(brain: Normalized) -> Checked:
    measures = measure(brain)
    return Checked(brain, measures, find_faults(measures))
