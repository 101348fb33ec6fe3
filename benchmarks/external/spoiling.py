"""Spoil the results of real heads in known ways. Exits with 1 if any is judged wrongly.

    python -m benchmarks.external.spoiling HEAD.nii.gz...

Each head takes the next of the six directions for its shift and its cuts.
"""

import sys
from pathlib import Path

import pandas as pd
from mri.spoiling import SOUND, variants

from demdx.mri.load import load_scan
from demdx.mri.strip import brain_mask


def main(paths: list[Path]) -> bool:
    rows = []
    for number, path in enumerate(paths):
        head = load_scan(path).head
        for kind, result in variants(head, brain_mask(head), direction=number % 6):
            rows.append({"kind": kind, "rejected": bool(result.faults), **result.measures})
            if bool(result.faults) == (kind in SOUND):
                print(f"Wrong: {path.name}, {kind}: {result.faults or result.measures}", flush=True)
    table = pd.DataFrame(rows).drop(columns="correlation")
    kinds = table.groupby("kind", sort=False)
    ranges = kinds.agg(lambda values: f"{values.min():.3g} to {values.max():.3g}")
    print(ranges.assign(rejected=kinds["rejected"].sum()).to_string())
    return bool((table["rejected"] != table["kind"].isin(SOUND)).all())


if __name__ == "__main__":
    sys.exit(not main([Path(name) for name in sys.argv[1:]]) if sys.argv[1:] else __doc__)
