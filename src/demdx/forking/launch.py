"""The command by which a rule's shell starts a step."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from demdx.forking import client

ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMEXPR")}
GPU_DRIVERS = ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd")


def can_fork() -> bool:
    """Neither macOS's libraries nor a GPU's outlive a fork, and importing deepbet wakes a GPU."""
    return sys.platform == "linux" and not any(Path(name).exists() for name in GPU_DRIVERS)


@contextmanager
def forked_steps() -> Iterator[list[str]]:
    """Keep a server, in this folder and for this user alone, and yield the command that asks it."""
    with ExitStack() as stack:
        try:
            address = f"{stack.enter_context(TemporaryDirectory(prefix='demdx-'))}/steps"
            stack.enter_context(_start_server(address))
        except OSError:  # Such as a TMPDIR whose name is too long for a socket.
            yield client.NEW_PROCESS
        else:
            yield [sys.executable, "-I", "-S", client.__file__, address]


def _start_server(address: str) -> subprocess.Popen[bytes]:
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address)
        listener.listen(socket.SOMAXCONN)
        return subprocess.Popen(
            [sys.executable, "-P", "-m", "demdx.forking.server", str(listener.fileno())],
            stdin=subprocess.PIPE,
            pass_fds=[listener.fileno()],
            env=os.environ | ONE_THREAD,
        )
