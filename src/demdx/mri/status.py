"""The status file that each of a scan's jobs writes last. Loading this imports nothing heavy."""

from pathlib import Path

from demdx.json_files import write_json


class UnusableScanError(Exception):
    """A fault of the scan itself, which trying again cannot mend. The message is the reason."""


def write_status(path: Path, status: str, reason: str | None = None, **more: object) -> None:
    write_json(path, {"status": status, "reason": reason, "measures": {}, **more})
