"""Choosing the T1 that each other sequence is aligned to."""

import math
from collections import defaultdict
from os.path import commonprefix

from demdx.mri.manifest import Scan

SAME_VISIT_DAYS = 30


def with_t1s(scans: list[Scan]) -> list[Scan]:
    """Give each T2, FLAIR and SWI the T1 of its visit that is nearest in time, then in path."""
    t1s = defaultdict(list)
    for scan in scans:
        if scan.sequence == "T1w":
            t1s[scan.cohort, scan.participant_id].append(scan)

    def paired(scan: Scan) -> Scan:
        options = [
            (days, -_shared_letters(scan.source, t1.source), t1.source, t1.id)
            for t1 in t1s[scan.cohort, scan.participant_id]
            if (days := _days_apart(scan, t1)) <= SAME_VISIT_DAYS
        ]
        return scan.model_copy(update={"t1": min(options)[-1]}) if options else scan

    return [scan if scan.sequence == "T1w" else paired(scan) for scan in scans]


def _shared_letters(*paths: str) -> int:
    return len(commonprefix(paths))  # noqa: RUF071 (names within a folder count too)


def _days_apart(scan: Scan, other: Scan) -> float:
    if scan.date and other.date:
        return abs((scan.date - other.date).days)
    if scan.day is not None and other.day is not None:
        return abs(scan.day - other.day)
    return SAME_VISIT_DAYS if scan.session == other.session else math.inf
