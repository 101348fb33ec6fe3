"""What a job is asked to do, and the receipt that it leaves once it has done all of it."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from demdx.fingerprints import FileStates, file_states
from demdx.layout import RECEIPTS, RESULTS

SCAN_TRIES = 2  # In one run. The second has twice the memory and the time.


@dataclass(frozen=True)
class Call:
    """One job, in plain values: all that its results depend on, and where they go."""

    target: str  # module:function
    modules: list[str]  # The target's, and those that it loads by name.
    code: str
    arguments: dict[str, Any]
    wildcards: dict[str, str]
    state: Any  # Whatever else should rerun it, such as a tool's version.
    inputs: list[str]
    outputs: list[str]

    @property
    def recipe(self) -> str:
        """Hash everything but the content of the files."""
        return hashlib.sha256(json.dumps(vars(self)).encode()).hexdigest()


@dataclass
class Receipt:
    target: str
    code: str
    recipe: str
    inputs: FileStates  # As they were before the job read them.
    outputs: FileStates
    started: str
    host: str
    seconds: float
    cpu_seconds: float
    memory_mb: int

    @classmethod
    def read(cls, output: str) -> "Receipt | None":
        try:
            with open(receipt_path(output), "rb") as file:  # noqa: PTH123
                return cls(**json.loads(file.read()))
        except (FileNotFoundError, ValueError, TypeError):
            return None

    def write(self, output: str) -> None:
        path = Path(receipt_path(output))
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps(vars(self)))
        partial.replace(path)


@dataclass(frozen=True)
class Changes:
    """How a job differs from its receipt."""

    outputs: tuple[str, ...] = ()
    inputs: tuple[str, ...] = ()
    code: bool = False
    settings: bool = False


def receipt_path(output: str) -> str:
    """Name the receipt of the job whose first output is `output`."""
    return f"{RECEIPTS}/{output.removeprefix(f'{RESULTS}/')}.json"


def forget(output: str) -> None:
    Path(receipt_path(output)).unlink(missing_ok=True)


def changes(call: Call) -> Changes | None:
    """Say why `call` must run, or return None if its results stand."""
    receipt = Receipt.read(call.outputs[0])
    if receipt is None:
        return Changes(outputs=tuple(call.outputs))
    if receipt.code != call.code:
        return Changes(code=True)
    if receipt.recipe != call.recipe:
        return Changes(settings=True)
    inputs = file_states(call.inputs, receipt.inputs)
    if changed := _differences(receipt.inputs, inputs):
        return Changes(inputs=changed)
    outputs = file_states(receipt.outputs, receipt.outputs)
    if changed := _differences(receipt.outputs, outputs):
        return Changes(outputs=changed)
    if (inputs, outputs) != (receipt.inputs, receipt.outputs):
        receipt.inputs, receipt.outputs = inputs, outputs  # Only dates differ: do not read again.
        with suppress(OSError):
            receipt.write(call.outputs[0])
    return None


def _differences(old: FileStates, new: FileStates) -> tuple[str, ...]:
    if old == new:
        return ()
    paths = sorted(old.keys() | new.keys())
    return tuple(p for p in paths if p not in old or p not in new or old[p][1] != new[p][1])
