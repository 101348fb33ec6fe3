"""What every benchmark shares. Run one from the checkout, as `python -m benchmarks.NAME`."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[1]

# Both hold before a benchmark's own imports: one core, and the tests' peers and invented data.
os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
sys.path.append(str(CHECKOUT / "tests"))


def cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    """Return the median CPU time of `work`, with that of the programs that it waits for."""

    def clock() -> float:
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    durations = []
    for _ in range(repeats):
        start = clock()
        work()
        durations.append(clock() - start)
    return statistics.median(durations)


def command_seconds(*command: object) -> float:
    words = [str(word) for word in command]
    return cpu_seconds(lambda: subprocess.run(words, check=True, capture_output=True), repeats=1)


def compare(step: str, ours: float, peer_name: str, peer: float) -> None:
    print(f"{step}: demdx {ours:.3g} s, {peer_name} {peer:.3g} s, {peer / ours:.1f}x faster")
