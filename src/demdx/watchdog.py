"""Running work in a child process, so that a crash, a hang or a runaway ends only that work."""

import multiprocessing
import signal
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

POLL_SECONDS = 0.5
GRACE_SECONDS = 5


def watch(work: Callable[[], str | None], seconds: float, memory_mb: float) -> str | None:
    """Return what `work` returns, a problem or None, or else why it did not get that far."""
    context = multiprocessing.get_context("fork")
    answers, answer = context.Pipe(duplex=False)
    child = context.Process(target=lambda: answer.send(work()))
    child.start()
    deadline = time.monotonic() + seconds
    while child.exitcode is None:
        family = _family(child.pid)
        if time.monotonic() > deadline:
            return _end(family, f"It did not finish within {seconds / 60:.3g} minutes.")
        if _memory_mb(family) > memory_mb:
            return _end(family, f"It needed more than {memory_mb / 1000:.3g} GB of memory.")
        child.join(POLL_SECONDS)
    if answers.poll():
        problem: str | None = answers.recv()
        return problem
    if child.exitcode == -signal.SIGKILL:
        return "It was killed, probably for lack of memory."
    return f"It crashed ({signal.strsignal(-child.exitcode) if child.exitcode < 0 else 'exit'})."


def _family(pid: int | None) -> list[psutil.Process]:
    with suppress(psutil.Error):
        parent = psutil.Process(pid)
        return [parent, *parent.children(recursive=True)]
    return []


def _memory_mb(family: list[psutil.Process]) -> float:
    total = 0
    for process in family:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 1e6


def _end(family: list[psutil.Process], problem: str) -> str:
    """Ask first, so that Docker's client can stop its container."""
    for stop in (psutil.Process.terminate, psutil.Process.kill):
        for process in family:
            with suppress(psutil.Error):
                stop(process)
        _, family = psutil.wait_procs(family, GRACE_SECONDS)
    return problem
