"""How a rule calls a function: `python -m demdx.step LOG module:function CODE name=value ...`.

Values are converted to the function's annotated types; settings, lists and dicts come as JSON.
"""

import importlib
import logging
import sys
import typing
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from demdx import layout
from demdx.errors import InputError

log = logging.getLogger("demdx")


def run(log_file: str, target: str, code: str, *arguments: str) -> int:
    """Run one step. Its progress goes to the terminal and the log, and all else to the log."""
    to_file = logging.FileHandler(log_file, "w", encoding="utf-8")
    to_file.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logging.basicConfig(handlers=[to_file])
    logging.captureWarnings(True)
    to_terminal = logging.StreamHandler()
    to_terminal.addFilter(lambda record: record.levelno == logging.INFO)
    log.addHandler(to_terminal)
    log.setLevel(logging.DEBUG)
    log.debug("%s (code %s) %s", target, code, " ".join(arguments))
    try:
        module, name = target.split(":")
        function = getattr(importlib.import_module(module), name)
        types = typing.get_type_hints(function)
        pairs = (argument.split("=", 1) for argument in arguments)
        function(**{key: _convert(text, types[key]) for key, text in pairs})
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


def _convert(text: str, annotation: Any) -> Any:
    adapter = TypeAdapter(annotation)
    if text.startswith(("{", "[")) and annotation not in (str, Path, Path | None):
        return adapter.validate_json(text)
    return adapter.validate_python(text or None)


def _report(problem: str) -> None:
    """Leave a message for the workflow to show once, after Snakemake's own account."""
    with layout.PROBLEMS.open("a", encoding="utf-8") as file:
        file.write(" ".join(problem.split()) + "\n")


if __name__ == "__main__":
    sys.exit(run(*sys.argv[1:]))
