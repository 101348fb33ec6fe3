"""Scoring groups of people side by side.

Their matrices are too small for NumPy's and PyTorch's own threads, which only compete.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import torch
from threadpoolctl import threadpool_limits

Group = TypeVar("Group")
Result = TypeVar("Result")


def side_by_side(work: Callable[[Group], Result], groups: Sequence[Group]) -> list[Result]:
    """Do as `map`, on as many threads as PyTorch may use."""
    threads = torch.get_num_threads()
    if min(threads, len(groups)) == 1:
        return list(map(work, groups))
    torch.set_num_threads(1)
    try:
        with threadpool_limits(1, "blas"), ThreadPoolExecutor(threads) as pool:
            return list(pool.map(work, groups))
    finally:
        torch.set_num_threads(threads)
