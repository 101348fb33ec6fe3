"""Finding table files in a download: a folder or a zip, with dates and prefixes in its names."""

import re
import zipfile
from collections.abc import Sequence
from fnmatch import fnmatchcase
from pathlib import Path, PurePath

from demdx.errors import InputError
from demdx.sheets.names import TABLE_SUFFIXES

TableFile = Path | zipfile.Path


def is_download(path: Path) -> bool:
    return path.is_dir() or path.suffix.casefold() == ".zip"


def table_files(download: Path) -> list[TableFile]:
    """List the tables in a folder or a zip, at any depth, or those beside a file."""
    files: list[TableFile]
    if download.is_dir():
        files = [path for path in sorted(download.rglob("*")) if path.is_file()]
    elif is_download(download):
        try:
            archive = zipfile.ZipFile(download)
        except (zipfile.BadZipFile, OSError):
            raise InputError(f"{download} is not a whole zip file. Download it again.") from None
        files = [zipfile.Path(archive, name) for name in sorted(archive.namelist())]
    else:
        files = [*sorted(download.parent.glob("*"))]
    return [
        file
        for file in files
        if file.suffix.casefold() in TABLE_SUFFIXES and not file.name.startswith((".", "~$"))
    ]


def is_named(file: TableFile, names: Sequence[str]) -> bool:
    """Whether the file has one of `names`, which are patterns or else words of its name.

    `MMSE` finds All_Subjects_MMSE_12Nov2025.csv. No names at all match every file.
    """

    def words(text: str) -> str:
        return " ".join(["", *re.findall(r"[^\W_]+", text.casefold()), ""])

    return not names or any(
        fnmatchcase(file.name.casefold(), name.casefold())
        if "*" in name or PurePath(name).suffix.casefold() in TABLE_SUFFIXES
        else words(name) in words(file.name)
        for name in names
    )


def size_of(file: TableFile) -> int:
    return file.stat().st_size if isinstance(file, Path) else file.root.getinfo(file.at).file_size
