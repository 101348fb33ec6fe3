"""Finding, fetching and launching SynthStrip: in a container, or as it is installed."""

import os
import re
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from demdx.errors import InputError
from demdx.fingerprints import content_hash
from demdx.json_files import write_json
from demdx.mri.files import TOOLS
from demdx.mri.programs import ENGINE_CODES, last_line, run_program

Engine = Literal["apptainer", "docker", "native"]
SYNTHSTRIP_IMAGE = "docker://freesurfer/synthstrip:1.8"
PROGRAM = "mri_synthstrip"
COMMANDS: dict[Engine, tuple[str, ...]] = {
    "apptainer": ("apptainer", "singularity"),
    "docker": ("docker",),
    "native": (PROGRAM,),
}
Mount = tuple[Path, str, str]  # Outside, inside, and `ro` or `rw`.


@dataclass(frozen=True)
class SynthStrip:
    """How to launch SynthStrip."""

    engine: Engine
    image: str
    gpu: bool = False

    @property
    def docker_name(self) -> str:
        return self.image.removeprefix("docker://")

    @property
    def pulled(self) -> Path | None:
        """Where the image is fetched to, if it must be."""
        if self.engine == "native" or (self.engine == "apptainer" and "://" not in self.image):
            return None
        name = re.sub(r"[^\w.-]", "_", self.docker_name)
        return TOOLS / f"{name}.{'sif' if self.engine == 'apptainer' else 'pulled'}"

    @property
    def file(self) -> Path | None:
        """The image that Apptainer runs."""
        return (
            (self.pulled or Path(self.image).expanduser()) if self.engine == "apptainer" else None
        )


def installed_engines() -> dict[Engine, str]:
    paths = (
        (engine, next(filter(None, map(shutil.which, names)), None))
        for engine, names in COMMANDS.items()
    )
    return {engine: path for engine, path in paths if path}


def launcher(engine: Engine) -> str:
    """Return the engine's program, or say how to get one."""
    installed = installed_engines()
    if engine not in installed:
        others = " or ".join(f"`{other}`" for other in installed)
        raise InputError(
            f"`mri.strip: synthstrip` with `mri.engine: {engine}` needs {COMMANDS[engine][0]}, "
            "which is not on the PATH. Install it or load its module"
            + (f", or set `mri.engine` to {others}" if others else "")
            + ". `mri.strip: deepbet` needs nothing."
        )
    return installed[engine]


def command(tool: SynthStrip, mounts: list[Mount]) -> list[str]:
    """Return what comes before SynthStrip's own flags. A container sees only `mounts`."""
    program = launcher(tool.engine)
    if tool.engine == "native":
        return [program]
    flag = "--volume" if tool.engine == "docker" else "--bind"
    binds = [word for path, inner, mode in mounts for word in (flag, f"{path}:{inner}:{mode}")]
    if tool.engine == "apptainer":
        options = ["--contain", "--cleanenv", *(["--nv"] if tool.gpu else [])]
        return [program, "exec", *options, *binds, str(tool.file), PROGRAM]
    options = ["--rm", "--init", "--network", "none", "--user", f"{os.getuid()}:{os.getgid()}"]
    options += ["--gpus", "all"] if tool.gpu else []
    return [program, "run", *options, *binds, "--entrypoint", PROGRAM, tool.docker_name]


def pull(tool: SynthStrip) -> None:
    """Fetch the image. Docker keeps it itself, so `tool.pulled` then only marks that it did."""
    assert tool.pulled
    tool.pulled.parent.mkdir(parents=True, exist_ok=True)
    partial = tool.pulled.with_suffix(".part")
    if tool.engine == "apptainer":
        _fetch(tool, "pull", "--force", str(partial), tool.image)
    else:
        if identity(tool) is None:
            _fetch(tool, "pull", tool.docker_name)
        partial.write_text(tool.image)
    partial.replace(tool.pulled)


def identity(tool: SynthStrip) -> str | None:
    """Return a checksum of the installed program with its weights, or of Docker's image."""
    program = installed_engines().get(tool.engine)
    if not program or tool.engine == "apptainer":  # Its image is a file, and an input.
        return None
    if tool.engine == "docker":
        done = run_program([program, "image", "inspect", "--format", "{{.Id}}", tool.docker_name])
        return None if done.returncode else last_line(done.stdout).removeprefix("sha256:")
    home = Path(os.environ.get("FREESURFER_HOME", "/nonexistent"))
    parts = [home / "python/scripts" / PROGRAM, *sorted(home.glob("models/synthstrip.*"))]
    return content_hash([program, *parts])


def describe(tool: SynthStrip, out: Path) -> None:
    """Check that the container starts, and write which SynthStrip this is."""
    if tool.engine == "docker" and identity(tool) is None:
        _fetch(tool, "pull", tool.docker_name)
    start = command(tool, [])
    if tool.engine != "native":
        done = run_program([*start, "--help"])
        if done.returncode in ENGINE_CODES:
            raise InputError(f"{tool.engine} cannot run {tool.image}: {last_line(done.stdout)}")
    checksum = content_hash([tool.file]) if tool.file else identity(tool)
    name = "installed" if tool.engine == "native" else tool.image.rpartition("/")[2]
    purpose = f"Skull stripping ({tool.engine}, on the {'GPU' if tool.gpu else 'CPU'})"
    entry = {"Name": "SynthStrip", "Version": name, "Description": purpose, "Checksum": checksum}
    write_json(out, entry)


def _fetch(tool: SynthStrip, *arguments: str) -> None:
    done = run_program([launcher(tool.engine), *arguments])
    if done.returncode:
        raise InputError(
            f"{tool.engine} could not fetch {tool.image}: {last_line(done.stdout)} "
            "Without a network, fetch it on another machine and name it with `mri.image`."
        )
