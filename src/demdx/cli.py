"""The `demdx` command."""

import argparse
import os
import shutil
import sys
from pathlib import Path
from typing import NoReturn

from demdx.errors import InputError

STARTER = Path(__file__).with_name("starter")


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="demdx", description="Differential diagnosis of dementia from MRI and clinical tables."
    )
    parser.add_argument("--version", action="store_true", help="show the version")
    commands = parser.add_subparsers(dest="command")
    commands.add_parser("init", help="start a study folder").add_argument("folder", type=Path)
    commands.add_parser(
        "run", add_help=False, help="run the study in this folder; takes Snakemake's arguments"
    )
    try:
        if sys.argv[1:2] == ["run"]:
            run(sys.argv[2:])
        arguments = parser.parse_args()
        if arguments.version:
            from importlib.metadata import version

            print(f"demdx {version('demdx')}")
        elif arguments.command == "init":
            init(arguments.folder)
        else:
            parser.print_help()
    except (InputError, OSError) as error:
        sys.exit(f"demdx: {error}")


def init(folder: Path) -> None:
    """Write a Snakefile and commented settings, and overwrite nothing."""
    copies = {"Snakefile": folder / "Snakefile", "config.yaml": folder / "config/config.yaml"}
    for path in copies.values():
        if path.exists():
            raise InputError(f"{path} exists already. Choose another folder, or remove it.")
    for name, path in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(STARTER / name, path)
    print(f"Name your cohorts in {copies['config.yaml']}, then use `demdx run` in {folder}.")


def run(arguments: list[str]) -> NoReturn:
    """Become this environment's Snakemake, on every core unless the arguments say otherwise."""
    elsewhere = ("-s", "--snakefile", "-h", "--help", "--version")
    if not Path("Snakefile").exists() and not any(a.startswith(elsewhere) for a in arguments):
        raise InputError(f"{Path.cwd()} is not a study folder. Make one with `demdx init DIR`.")
    chosen = any(a.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for a in arguments)
    cores = [] if chosen else ["--cores=all"]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *arguments, *cores])
