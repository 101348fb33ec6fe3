"""Short texts that change when a step's code or a source file does, so that Snakemake reruns it."""

import ast
import hashlib
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).parent


@cache
def code_hash(*modules: str) -> str:
    """Hash `modules`, those of ours that they import, and the data files beside any of them."""
    sources: set[Path] = set()
    waiting = [path for module in modules if (path := _source(module))]
    while waiting:
        if (path := waiting.pop()) not in sources:
            sources.add(path)
            waiting += _imports(path)
    folders = {path.parent for path in sources} - {PACKAGE}
    digest = hashlib.sha256()
    for path in sorted(sources.union(*map(_data_files, folders))):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def file_stamp(path: Path) -> str:
    """Tell versions of a file apart without opening it, even if a new one has an older date."""
    try:
        status = path.stat()
    except OSError:
        return "absent"
    return f"{status.st_size}:{status.st_mtime_ns}"


def _source(module: str) -> Path | None:
    package, *parts = module.split(".")
    base = PACKAGE.joinpath(*parts)
    candidates = (base / "__init__.py", base.with_suffix(".py")) if package == "demdx" else ()
    return next((path for path in candidates if path.is_file()), None)


@cache
def _imports(path: Path) -> list[Path]:
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}", *(f"{node.module}.{alias.name}" for alias in node.names)]
    return [source for name in names if (source := _source(name))]


@cache
def _data_files(folder: Path) -> list[Path]:
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return [path for path in files if ".py" not in path.suffix]
