"""A simulated NACC file of the real one's size, harmonized, against pandas merely loading it.

Each runs as its own process, start-up included.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import compare

ROWS, COLUMNS = 217_598, 2_649
OURS = "from demdx.tables.harmonize import *; harmonize_cohort('nacc', 'nacc', Path('nacc.csv'))"
PEER = "import pandas; pandas.read_csv('nacc.csv')"


def write_export(path: Path, rows: int) -> None:
    """The simulated cohort, widened with columns that are mostly -4, as NACC's modules are."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.csv

    from demdx.simulate.cohort import MEMORY_CLINICS, simulate_cohort

    export = simulate_cohort(MEMORY_CLINICS, rows * 2 // 3, seed=0)[0].head(rows)
    random, table = np.random.default_rng(0), pa.Table.from_pandas(export, preserve_index=False)
    codes = [random.choice(np.int8([-4, 0, 1]), rows, p=[0.7, 0.2, 0.1]) for _ in range(50)]
    texts = pa.array(np.where(random.random(rows) < 0.02, "free text, typed in", None))
    unused = {f"X{n}": codes[n % 50] if n % 20 else texts for n in range(COLUMNS - export.shape[1])}
    columns = dict(zip(table.column_names, table.columns, strict=True)) | unused
    pyarrow.csv.write_csv(pa.table(columns), path)


def run(code: str, folder: str) -> tuple[float, float, float]:
    """Return CPU seconds, wall seconds and peak GB."""
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-W", "ignore", "-c", code], cwd=folder)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"Failed: {code}")
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1e6


def main() -> None:
    for rows in (ROWS // 10, ROWS):
        with tempfile.TemporaryDirectory() as folder:
            # Another process writes it, or the measured ones would inherit this one's peak.
            writer = [sys.executable, "-m", __spec__.name, f"{folder}/nacc.csv", str(rows)]
            subprocess.run(writer, check=True)
            (ours, wall, peak), (peer, _, peer_peak) = run(OURS, folder), run(PEER, folder)
        compare(f"NACC, {rows:,} rows by {COLUMNS:,} columns", ours, "pandas.read_csv", peer)
        print(f"Peak memory: {peak:.2f} GB against {peer_peak:.1f} GB. Wall time: {wall:.1f} s")


if __name__ == "__main__":
    write_export(Path(sys.argv[1]), int(sys.argv[2])) if sys.argv[1:] else main()
