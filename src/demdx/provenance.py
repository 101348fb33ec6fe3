"""The record of a run: its settings, versions, input checksums, and each step's time and memory."""

import platform
from collections.abc import Iterable
from importlib.metadata import distributions

import pandas as pd
import yaml

from demdx import layout
from demdx.fingerprints import ABSENT
from demdx.json_files import read_json, write_json
from demdx.reruns.receipts import Receipt
from demdx.settings import Study
from demdx.storage import write_table

MEASURED = ["code", "started", "host", "seconds", "cpu_seconds", "memory_mb"]


def write_provenance(study: Study, outputs: Iterable[str]) -> None:
    """Gather the receipts of the jobs with these first outputs, whether they ran now or before."""
    receipts = {output: one for output in sorted(outputs) if (one := Receipt.read(output))}
    steps = [
        (one.target, output, *(getattr(one, name) for name in MEASURED))
        for output, one in receipts.items()
    ]
    made = {path for one in receipts.values() for path in one.outputs}
    inputs = {
        path: digest
        for one in receipts.values()
        for path, (_, digest) in one.inputs.items()
        if path not in made and digest != ABSENT
    }
    folder = layout.PROVENANCE
    write_table(pd.DataFrame(steps, columns=["step", "output", *MEASURED]), layout.STEPS)
    table = pd.DataFrame(sorted(inputs.items()), columns=["path", "sha256"])
    write_table(table, folder / "inputs.parquet")
    settings = yaml.safe_dump(study.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
    (folder / "settings.yaml").write_text(settings, encoding="utf-8")
    tools = (layout.SYNTHSTRIP, layout.FSL)
    versions = {
        "python": platform.python_version(),
        "platform": platform.platform(),
        "tools": [read_json(path) for path in tools if str(path) in receipts],
        "packages": dict(sorted((one.name, one.version) for one in distributions() if one.name)),
    }
    write_json(layout.VERSIONS, versions)
