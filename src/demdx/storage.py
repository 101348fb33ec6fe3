"""Result tables: Parquet, with a format version and optional notes in the metadata."""

import json
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

FORMAT_VERSION = 1


def write_table(table: pd.DataFrame, path: Path, **notes: Any) -> None:
    arrow = pa.Table.from_pandas(table, preserve_index=False)
    ours = json.dumps({"format_version": FORMAT_VERSION, **notes})
    path.parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(arrow.replace_schema_metadata({**arrow.schema.metadata, "demdx": ours}), path)


def read_notes(path: Path) -> dict[str, Any]:
    notes: dict[str, Any] = json.loads(pq.read_schema(path).metadata[b"demdx"])
    return notes
