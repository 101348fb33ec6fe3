"""Finding FSL. Loading this imports nothing heavy."""

import os
import shutil
from pathlib import Path

from demdx.errors import InputError
from demdx.fingerprints import content_hash
from demdx.json_files import write_json

PROGRAMS = ("flirt", "fslreorient2std")


def find_programs() -> list[Path]:
    """Look in $FSLDIR first, since the commands that FSL puts on the PATH are only wrappers."""
    home = [f"{os.environ['FSLDIR']}/bin"] if os.environ.get("FSLDIR") else []
    path = os.pathsep.join([*home, *os.get_exec_path()])
    found = {name: shutil.which(name, path=path) for name in PROGRAMS}
    if absent := [name for name in PROGRAMS if not found[name]]:
        raise InputError(
            f"`mri.register: flirt` needs FSL's {' and '.join(absent)}, not found in $FSLDIR/bin "
            "or on the PATH. Set FSLDIR or load FSL's module, or run with `--sdm conda` to have "
            "FSL installed. `mri.register: builtin` needs nothing."
        )
    return [Path(str(found[name])) for name in PROGRAMS]


def environment() -> dict[str, str]:
    """Return the variables under which FSL's programs find each other."""
    folders = [program.parent for program in find_programs()]
    path = os.pathsep.join([*map(str, folders), *os.get_exec_path()])
    return {"FSLDIR": str(folders[0].parent), "PATH": path}


def identity() -> dict[str, str] | None:
    try:
        programs = find_programs()
    except InputError:
        return None
    stamp = programs[0].parents[1] / "etc/fslversion"
    return {
        "Name": "FSL",
        "Version": stamp.read_text().strip() if stamp.is_file() else "unknown",
        "Description": "fslreorient2std, and affine registration with flirt",
        "Checksum": content_hash(programs),
    }


def describe(out: Path) -> None:
    find_programs()
    write_json(out, identity() or {})
