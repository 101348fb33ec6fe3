"""What a job's shell runs: `python -I -S client.py SOCKET LOG CALL ...`. It imports almost nothing.

The server runs the step. If there is none, or it declines, this process becomes `demdx.step`.
"""

import json
import os
import signal
import socket
import sys
from contextlib import suppress

NEW_PROCESS = [sys.executable, "-P", "-m", "demdx.step"]
STARTED = b"started "  # The server's answer, which the exit status follows.


def ask(address: str, arguments: list[str]) -> bytes:
    request = {"arguments": arguments, "environment": dict(os.environ)}
    with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        connection.sendall(json.dumps(request).encode() + b"\n")
        answer = connection.makefile("rb")
        if started := answer.read(len(STARTED)):
            # Ctrl-C reaches the job too, which could not tidy up if this process ended first.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            return started + answer.read()
    return b""


def main(address: str, *arguments: str) -> int | str:
    if not (answer := ask(address, list(arguments))):
        os.execv(sys.executable, [*NEW_PROCESS, *arguments])
    status = answer.removeprefix(STARTED)
    return int(status) if status else "The step crashed, or was killed, perhaps for lack of memory."


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
