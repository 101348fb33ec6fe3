"""Running outside programs, and telling a scan's faults from the machine's."""

import logging
import re
import shlex
import shutil
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from demdx.mri.status import UnusableScanError

log = logging.getLogger(__name__)

ENGINE_CODES = {125, 126, 127, 255}  # The shell or the container engine could not start it.
CRASHES = {signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGSEGV}
MACHINE_SIGNS = re.compile(
    r"no space left|quota exceeded|input/output error|stale (nfs )?file handle|too many open files"
    r"|out of memory|allocate|bad_alloc|MemoryError|temporarily unavailable|permission denied"
    r"|read-only file system|docker daemon|CUDA",
    re.IGNORECASE,
)
LITTLE_DISK = 200e6  # bytes


class PassingError(Exception):
    """A program failed for a reason that may be gone next time."""


def run_program(
    command: Sequence[str | Path], logged: bool = True
) -> subprocess.CompletedProcess[str]:
    """Run a command, with all that it prints in `stdout` and, unless it is private, the log."""
    words = [str(word) for word in command]
    log.debug("%s", shlex.join(words))
    done = subprocess.run(
        words,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )
    if logged:
        log.debug("%s", done.stdout)
    return done


def failure(program: str, code: int, printed: str, scratch: Path) -> Exception:
    """Return the error for a program that did not do its work on a scan.

    Only a plain crash is put down to the scan. Anything that hints at the machine is not.
    """
    number = -code if code < 0 else code - 128  # A shell reports a signal as 128 more.
    stopped = 0 < number < 32
    if stopped:
        ending = f"was ended by {signal.strsignal(number)}"
    else:
        ending = f"ended with status {code}" if code else "wrote no usable result"
    reason = f"{program} {ending}. {last_line(printed).replace(str(scratch), '')}".strip()
    passing = (
        code in ENGINE_CODES
        or (stopped and number not in CRASHES)
        or MACHINE_SIGNS.search(printed)
        or shutil.disk_usage(scratch).free < LITTLE_DISK
    )
    return PassingError(reason) if passing else UnusableScanError(reason)


def last_line(printed: str) -> str:
    return printed.strip().rpartition("\n")[2][:300]
