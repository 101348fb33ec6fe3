"""Short texts that change when code or the content of a file does, and at no other time."""

import ast
import hashlib
import os
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

PACKAGE = Path(__file__).parent
ABSENT, UNREADABLE = "absent", "unreadable"
DISTRIBUTIONS = {
    "PIL": "pillow",
    "dateutil": "python-dateutil",
    "fsl": "fslpy",
    "sklearn": "scikit-learn",
}
# These compute no result, so a new version of one reruns nothing.
PLUMBING = {
    "demdx",
    "psutil",
    "pydantic",
    "pydantic_core",
    "snakemake",
    "yaml",
    *sys.stdlib_module_names,
}

FileStates = dict[str, list[str]]  # Each path's stamp and SHA-256.

_digests: dict[tuple[str, str], str] = {}


@cache
def code_hash(*modules: str) -> str:
    """Hash `modules`, those of ours that they import, their data files and their libraries."""
    sources = _sources(modules)
    folders = {path.parent for path in sources} - {PACKAGE}
    digest = hashlib.sha256(repr(libraries(*modules)).encode())
    for path in sorted(sources.union(*map(_data_files, folders))):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def libraries(*modules: str) -> dict[str, str]:
    """Return the versions of the installed libraries that `modules` compute with."""
    imported = {name.partition(".")[0] for path in _sources(modules) for name in _imports(path)}
    names = (DISTRIBUTIONS.get(name, name) for name in imported - PLUMBING)
    return {name: found for name in sorted(names) if (found := _version(name))}


def file_states(paths: Iterable[str], known: Mapping[str, list[str]] | None = None) -> FileStates:
    """Stamp and hash each file, and those in each folder.

    A file is read only if its size, mtime or ctime differs from `known` and from earlier calls.
    """
    states = {}
    for path, stamp in _stamped(paths):
        if known and path in known and known[path][0] == stamp:
            _digests[path, stamp] = known[path][1]
        elif (path, stamp) not in _digests:
            _digests[path, stamp] = _read_digest(path)
        states[path] = [stamp, _digests[path, stamp]]
    return states


def content_hash(paths: Iterable[Path | str]) -> str:
    """Hash the content of files, in order, whatever their names and dates."""
    digests = (digest for _, digest in file_states(map(str, paths)).values())
    return hashlib.sha256(" ".join(digests).encode()).hexdigest()


def file_sha256(path: Path | str) -> str:
    with open(path, "rb") as file:  # noqa: PTH123
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_stamp(status: os.stat_result) -> str:
    return f"{status.st_size}:{status.st_mtime_ns}:{status.st_ctime_ns}"


def _stamped(paths: Iterable[str]) -> Iterator[tuple[str, str]]:
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116 (pathlib would double the time for 10,000 scans)
        except OSError:
            yield path, ABSENT
            continue
        if stat.S_ISDIR(status.st_mode):
            yield from _stamped(sorted(map(str, Path(path).glob("[!.]*"))))
        else:
            yield path, file_stamp(status)


def _read_digest(path: str) -> str:
    try:
        return file_sha256(path) if Path(path).is_file() else ABSENT
    except PermissionError:
        return UNREADABLE


@cache
def _version(distribution: str) -> str | None:
    try:
        return version(distribution)
    except PackageNotFoundError:
        return None


@cache
def _sources(modules: tuple[str, ...]) -> frozenset[Path]:
    sources: set[Path] = set()
    waiting = list(modules)
    while waiting:
        if (path := _source(waiting.pop())) and path not in sources:
            sources.add(path)
            waiting += _imports(path)
    return frozenset(sources)


@cache
def _source(module: str) -> Path | None:
    package, *parts = module.split(".")
    base = PACKAGE.joinpath(*parts)
    candidates = (base / "__init__.py", base.with_suffix(".py")) if package == "demdx" else ()
    return next((path for path in candidates if path.is_file()), None)


@cache
def _imports(path: Path) -> list[str]:
    names = []
    for node in _statements(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    return names


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    """Do as `ast.walk`, but for expressions, which are most of the tree and hold no import."""
    yield node
    for part in ("body", "orelse", "handlers", "finalbody", "cases"):
        for child in getattr(node, part, ()):
            yield from _statements(child)


@cache
def _data_files(folder: Path) -> list[Path]:
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return [path for path in files if ".py" not in path.suffix]
