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
from contextlib import suppress
from pathlib import Path
from pkgutil import resolve_name

from pydantic import TypeAdapter

from demdx import layout
from demdx.errors import InputError
from demdx.fingerprints import file_states
from demdx.reruns.receipts import Call, Receipt, forget

log = logging.getLogger("demdx")


def run(log_file: str, call_json: str) -> int:
    """Run one step. Its progress goes to the terminal and the log, and all else to the log."""
    call = Call(**json.loads(call_json))
    try:
        with Path(log_file).open("a") as lock:
            with suppress(OSError):  # Wait for the same job of a run that was killed.
                fcntl.flock(lock, fcntl.LOCK_EX)
            lock.truncate(0)
            _start_log(log_file)
            log.debug("%s", call_json)
            forget(call.outputs[0])
            _perform(call)
    except InputError as error:
        log.error("%s", error)
        _report(str(error))
        return 1
    except Exception as error:
        log.exception("The step failed.")
        _report(f"{type(error).__name__}: {error} (the details are in {log_file})")
        return 1
    log.debug("Done.")
    return 0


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
        cpu_seconds=round(sum(usage.ru_utime + usage.ru_stime for usage in usages), 2),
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
    to_file = logging.FileHandler(log_file, encoding="utf-8")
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
