"""`python -m demdx.forking.server DESCRIPTOR`: import what a step needs, then fork to run it.

This process computes nothing, so no job sees another's state. It ends when its input is closed.
"""

import fcntl
import gc
import importlib
import json
import logging
import os
import select
import signal
import socket
import sys
import tempfile
import traceback
from contextlib import suppress
from typing import NoReturn

from demdx import step
from demdx.forking.client import STARTED
from demdx.reruns.receipts import Call


def serve(listener: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the jobs.
    logging.captureWarnings(True)
    gc.disable()  # Importing makes little garbage, and a tenth of its time would go on looking.
    while sys.stdin not in select.select([sys.stdin, listener], [], [])[0]:
        with suppress(OSError, ValueError), listener.accept()[0] as connection:
            request = json.loads(connection.makefile("rb").readline())
            if _prepare(**request) and not os.fork():
                listener.close()
                _run(connection, **request)
        _reap(os.WNOHANG)
    listener.close()
    _reap(0)


def _prepare(arguments: list[str], environment: dict[str, str]) -> bool:
    """Say whether a copy of this process can stand in for a new one."""
    if environment.get("OMP_NUM_THREADS") != "1":  # Libraries read it as they are imported.
        return False
    try:
        for module in Call(**json.loads(arguments[1])).modules:
            importlib.import_module(module)
    except Exception:  # The job's own process meets it again, and reports it.
        return False
    gc.freeze()  # A job that swept these objects would have to copy their memory.
    return True


def _run(connection: socket.socket, arguments: list[str], environment: dict[str, str]) -> NoReturn:
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        _end_with_client(connection)
        connection.sendall(STARTED)
        os.environ.update(environment)
        tempfile.tempdir = None  # The job may have a TMPDIR of its own.
        gc.enable()
        status = step.run(*arguments)
        sys.stdout.flush()
        connection.sendall(b"%d" % status)
    except KeyboardInterrupt:
        connection.sendall(b"%d" % (128 + signal.SIGINT))
    except BrokenPipeError:  # The client was stopped while its modules were being imported.
        pass
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)


def _end_with_client(connection: socket.socket) -> None:
    """To Snakemake the client is the job. Its end closes the connection, and SIGIO is fatal."""
    fcntl.fcntl(connection, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(connection, fcntl.F_SETFL, os.O_ASYNC)


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


if __name__ == "__main__":
    serve(socket.socket(fileno=int(sys.argv[1])))
