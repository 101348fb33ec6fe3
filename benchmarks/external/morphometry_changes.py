"""Change real heads in known ways and measure them again. Exits with 1 if a target is missed.

    python -m benchmarks.external.morphometry_changes HEAD LABELS [HEAD LABELS ...]

LABELS is on the head's grid, with the numbers of Neuromorphometrics. Each changed head is stripped
and registered anew. Figures are changes of volume in percent.
"""

import sys
from pathlib import Path

import pandas as pd
from morphometry.changes import HIPPOCAMPI, VENTRICLES, biased, measure_head, moved, shrunk

from demdx.morphometry.atlas import REGIONS, TOTALS
from demdx.mri.load import load_oriented, load_scan

MAIN = [*HIPPOCAMPI, *VENTRICLES, *TOTALS]


def check(path: Path, labels: Path) -> bool:
    head = smaller = load_scan(path).head
    for name in HIPPOCAMPI:
        smaller = shrunk(smaller, load_oriented(labels).head.data == REGIONS[name].number)
    heads = {"same": head, "shrunk": smaller, "moved": moved(head), "biased": biased(head)}
    heads["blurred"] = moved(head, order=1)  # Shown, but held to no target.
    volumes = pd.DataFrame({kind: measure_head(one)[0].volumes for kind, one in heads.items()})
    change = 100 * (volumes.drop(columns="same").div(volumes.same, axis=0) - 1)
    spread = change.loc[list(REGIONS)].abs().quantile([0.5, 0.9]).rename("regions, {:.0%}".format)
    print(path.name, pd.concat([change.loc[MAIN], spread]).round(1), sep="\n", flush=True)
    steady = change.loc[MAIN, ["moved", "biased"]].abs() <= 3
    return bool(steady.all(axis=None) and change.shrunk[HIPPOCAMPI].between(-25, -15).all())


if __name__ == "__main__":
    paths = [Path(argument) for argument in sys.argv[1:]]
    if not paths or len(paths) % 2:
        sys.exit(__doc__)
    passed = [check(*pair) for pair in zip(paths[::2], paths[1::2], strict=True)]
    sys.exit(not all(passed))
