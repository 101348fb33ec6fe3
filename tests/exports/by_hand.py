"""Downloads of a few rows, spelt out in the test that reads them."""

from pathlib import Path

from demdx.tables.harmonize import harmonize
from demdx.tables.mapping import load_mapping


def read(format, tables="download", **files):
    """Write each file in the working directory, with `; ` for its line ends, and read them."""
    folder = Path("download")
    folder.mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / f"{name}.csv").write_text(text.replace("; ", "\n") + "\n")
    return harmonize(load_mapping(format), Path(tables), crosswalk=False)


def values(result, name):
    """Return a column of the visits, with None for its gaps."""
    column = result.visits[name]
    return column.astype(object).where(column.notna(), None).tolist()
