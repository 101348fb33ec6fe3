"""How a rule calls a function: `python -m demdx.step LOG CALL`, with a `Call` as JSON.

Arguments are converted to the function's annotated types. The function may return a list of the
files that it wrote besides the rule's outputs.
"""

import datetime as dt
import fcntl
import json
import logging
import platform
import resource
import sys
import typing
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pkgutil import resolve_name

from pydantic import TypeAdapter

from demdx import layout
from demdx.errors import InputError
from demdx.fingerprints import file_states
from demdx.mri.programs import PassingError
from demdx.mri.status import write_status
from demdx.reruns.receipts import SCAN_TRIES, Call, Receipt, forget, receipt_path

log = logging.getLogger("demdx")

MEMORY_SLACK = 3  # How far a scan's job may exceed its request where no scheduler limits it.
STOPPED = "Its job was stopped from outside: for memory or time, by a lost node, or by hand."


def run(log_file: str, call_json: str, *limits: str) -> int:
    """Run one step. Its progress goes to the terminal and the log, and all else to the log.

    A scan's job also gets its attempt, memory in MB and time in minutes as `limits`.
    """
    call = Call(**json.loads(call_json))
    with _alone(call):
        _start_log(log_file)
        log.debug("%s", call_json)
        forget(call.outputs[0])
        if limits:
            return _attempt_scan(call, log_file, *map(int, limits))
        if problem := _attempt(call, log_file):
            _report(problem)
    return int(bool(problem))


@contextmanager
def _alone(call: Call) -> Iterator[None]:
    """Wait for the same job of a run that was killed, which may still be writing."""
    path = Path(receipt_path(call.outputs[0])).with_suffix(".lock")
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as lock:
        with suppress(OSError):  # Not every file system has locks.
            fcntl.flock(lock, fcntl.LOCK_EX)
        yield
        path.unlink(missing_ok=True)


def _attempt(call: Call, log_file: str) -> str | None:
    """Return the problem, if there is one."""
    try:
        _perform(call)
    except (InputError, PassingError) as error:
        log.error("%s", error)
        return str(error)
    except Exception as error:
        log.exception("The step failed.")
        return f"{type(error).__name__}: {str(error)[:2000]} (the details are in {log_file})"
    log.debug("Done.")
    return None


def _attempt_scan(call: Call, log_file: str, attempt: int, memory_mb: int, minutes: int) -> int:
    """Fail, so that Snakemake tries again with more, until one last job reports the scan as failed.

    That job leaves no receipt, so the next run starts afresh.
    """
    from demdx.watchdog import watch

    note = Path(log_file).with_suffix(".fault")
    if attempt > SCAN_TRIES:
        problem = note.read_text("utf-8") if note.exists() else STOPPED
        log.info("Giving up on %s for this run. %s", call.wildcards["scan"], problem)
        write_status(Path(call.outputs[0]), "failed", f"{problem} The next run tries it again.")
        return 0
    note.unlink(missing_ok=True)
    if fault := watch(lambda: _attempt(call, log_file), minutes * 60, memory_mb * MEMORY_SLACK):
        log.info("%s: %s", call.wildcards["scan"], fault)
        note.write_text(fault, "utf-8")
    return int(bool(fault))


def _perform(call: Call) -> None:
    started, inputs = dt.datetime.now(dt.UTC), file_states(call.inputs)
    written = _invoke(call)
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    per_mb = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    Receipt(
        target=call.target,
        code=call.code,
        recipe=call.recipe,
        inputs=inputs,
        outputs=file_states([*call.outputs, *written]),
        started=started.isoformat(timespec="seconds"),
        host=platform.node(),
        seconds=round((dt.datetime.now(dt.UTC) - started).total_seconds(), 2),
        cpu_seconds=round(sum(usage.ru_utime + usage.ru_stime for usage in usages), 3),
        memory_mb=round(max(usage.ru_maxrss for usage in usages) / per_mb),
    ).write(call.outputs[0])


def _invoke(call: Call) -> list[str]:
    function = resolve_name(call.target)
    types = typing.get_type_hints(function)
    given = {name: text for name, text in call.wildcards.items() if name in types} | call.arguments
    arguments = {
        name: TypeAdapter(types[name]).validate_json(json.dumps(value))
        for name, value in given.items()
    }
    return [str(path) for path in function(**arguments) or ()]


def _start_log(log_file: str) -> None:
    to_file = logging.FileHandler(log_file, "w", encoding="utf-8")
    to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logging.basicConfig(handlers=[to_file])
    logging.captureWarnings(True)
    to_terminal = logging.StreamHandler()
    to_terminal.addFilter(lambda record: record.levelno == logging.INFO)
    log.addHandler(to_terminal)
    log.setLevel(logging.DEBUG)


def _report(problem: str) -> None:
    """Leave a message for the workflow to show once, after Snakemake's own account."""
    with layout.PROBLEMS.open("a", encoding="utf-8") as file:
        file.write(" ".join(problem.split()) + "\n")


if __name__ == "__main__":
    sys.exit(run(*sys.argv[1:]))
