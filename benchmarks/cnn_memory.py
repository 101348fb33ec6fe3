"""Peak memory of a CNN fit on simulated heads: flat in the scans, and growing with the batch."""

import resource
import sys
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

RUNS = ((2, 32, 8), (2, 512, 8), (1, 8, 4), (1, 8, 8))  # Millimetres, scans and batch size.


def peak_mb(spacing: int, scans: int, batch: int) -> float:
    import numpy as np
    from phantom import Phantom
    from scanned_people import with_atrophy

    from demdx.models.cnn.model import Cnn
    from demdx.models.interface import FitOptions

    with TemporaryDirectory() as folder:
        few = with_atrophy(Phantom.at(spacing), 4, Path(folder), 0)
        options = FitOptions("benchmark", 0, "cpu", {"epochs": 1, "batch_size": batch})
        Cnn.fit(few.take(np.arange(scans) % len(few)), few, options)
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main() -> None:
    peaks = []
    for spacing, scans, batch in RUNS:
        with get_context("spawn").Pool(1) as fresh:
            peaks.append(fresh.apply(peak_mb, (spacing, scans, batch)))
        print(f"{scans} scans of {spacing} mm, batch {batch}: {peaks[-1]:.0f} MB", flush=True)
    sys.exit(peaks[1] > 1.1 * peaks[0])


if __name__ == "__main__":
    main()
