"""What every benchmark shares: one core, CPU time, and one way to print a comparison."""

import os
import statistics
import time
from collections.abc import Callable


def use_one_core() -> None:
    """Limit this process and its children. Call it before importing NumPy or PyTorch."""
    os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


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


def compare(step: str, ours: float, peer_name: str, peer: float) -> None:
    print(f"{step}: demdx {ours:.3g} s, {peer_name} {peer:.3g} s, {peer / ours:.1f}x faster")
