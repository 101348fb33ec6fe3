"""The status file that each of a scan's jobs writes last. Loading this imports nothing heavy."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any


class UnusableScanError(Exception):
    """A fault of the scan itself, which trying again cannot mend. The message is the reason."""


def write_status(path: Path, status: str, reason: str | None = None, **more: object) -> None:
    write_json(path, {"status": status, "reason": reason, "measures": {}, **more})


def read_json(path: Path) -> dict[str, Any]:
    content: dict[str, Any] = json.loads(path.read_bytes())
    return content


def write_json(path: Path, content: Mapping[str, object]) -> None:
    """Write the file whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_suffix(".partial")
    partial.write_text(json.dumps(content, indent=2, allow_nan=False) + "\n")
    partial.replace(path)
