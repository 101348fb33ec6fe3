"""The `demdx` command."""

import argparse
import gc
import logging
import os
import re
import shutil
import sys
from dataclasses import dataclass, field
from importlib.metadata import version
from itertools import pairwise
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NoReturn

from demdx import WORKFLOW
from demdx.errors import InputError

STARTER = Path(__file__).with_name("starter")


@dataclass(frozen=True)
class Command:
    """A subcommand. Its function is imported only when used, and takes the options by name."""

    function: str
    help: str
    options: dict[str, dict[str, Any]] = field(default_factory=dict)  # For `add_argument`.


CONFIGFILE = {
    "--configfile": {
        "dest": "config",
        "metavar": "FILE",
        "type": Path,
        "default": Path("config/config.yaml"),
        "help": "the study's settings (default: %(default)s)",
    }
}
MODELS = {"models": {"type": Path, "nargs": "+", "metavar": "MODEL_DIR"}}
PREDICT: dict[str, dict[str, Any]] = {
    "--table": {"metavar": "FILE", "help": "the people: a table, or a cohort's download"},
    "--format": {
        "default": "inputs",
        "help": "a cohort's format or a mapping file (default: columns named as the inputs are)",
    },
    "--cohort": {"help": "the training cohort whose scale the table's assays are on"},
    "--scans": {"metavar": "PATH", "help": "a folder, an archive, a scans.tsv or one image"},
    "--scan-ids": {"metavar": "FILE", "help": "a table from hospital numbers to participants"},
    "--scan-sequence": {"metavar": "NAME", "help": "that of images which do not say, such as T1w"},
    "--scan-axes": {"metavar": "AXES", "help": "the orientation of images that have none"},
    "--configfile": {
        "metavar": "FILE",
        "help": "its `mri:` names this machine's tools and weights",
    },
    "--out": {"metavar": "DIR", "required": True},
    "--pages": {
        "type": int,
        "metavar": "N",
        "help": "write case pages for the first N rows (default: 100, of up to 10,000)",
    },
    "--page-for": {"nargs": "+", "default": (), "metavar": "ID", "help": "or for these people"},
}
SERVE: dict[str, dict[str, Any]] = {
    "--predictions": {"type": Path, "metavar": "DIR", "help": "the --out of `demdx predict`"},
    "--port": {"type": int, "default": 0, "help": "(default: any that is free)"},
}
COMMANDS = {
    "init": Command(
        "demdx.cli:init",
        "start a study folder",
        {
            "folder": {"type": Path},
            "--tools": {
                "choices": ["builtin", "paper"],
                "default": "builtin",
                "help": "paper: SynthStrip and FSL, which must be installed (default: %(default)s)",
            },
        },
    ),
    "check": Command("demdx.check:check_study", "check the settings and tables", CONFIGFILE),
    "doctor": Command("demdx.doctor:doctor", "try the tools, the GPU and SLURM", CONFIGFILE),
    "run": Command("demdx.cli:run", "run the study in this folder; takes Snakemake's arguments"),
    "predict": Command("demdx.prediction.predict:predict", "score new people", MODELS | PREDICT),
    "serve": Command("demdx.web.server:serve", "show the case page, live", MODELS | SERVE),
}


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="demdx", description="Differential diagnosis of dementia from MRI and clinical tables."
    )
    parser.add_argument("--version", action="version", version=f"demdx {version('demdx')}")
    subparsers = parser.add_subparsers(dest="command")
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=command.help, description=command.help)
        for option, details in command.options.items():
            subparser.add_argument(option, **details)
    return parser


def main() -> None:
    gc.set_threshold(200_000)  # By default, loading PyTorch sets off many sweeps that free nothing.
    parser = make_parser()
    try:
        if sys.argv[1:2] == ["run"]:
            run(sys.argv[2:])
        arguments = vars(parser.parse_args())
        if chosen := arguments.pop("command"):
            logging.basicConfig(format="%(message)s")
            logging.getLogger("demdx.prediction").setLevel(logging.INFO)
            resolve_name(COMMANDS[chosen].function)(**arguments)
        else:
            parser.print_help()
    except (InputError, OSError) as error:
        sys.exit(f"demdx: {error}")


def init(folder: Path, tools: str = "builtin") -> None:
    """Write a Snakefile and commented settings, and overwrite nothing."""
    copies = {"Snakefile": folder / "Snakefile", "config.yaml": folder / "config/config.yaml"}
    for path in copies.values():
        if path.exists():
            raise InputError(f"{path} exists already. Choose another folder, or remove it.")
    for name, path in copies.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(STARTER / name, path)
    if tools == "paper":
        _choose_paper_tools(copies["config.yaml"])
    print(f"Name your cohorts in {copies['config.yaml']}, then use `demdx run` in {folder}.")


def _choose_paper_tools(config: Path) -> None:
    from demdx.mri.engines import installed_engines

    engine = next(iter(installed_engines()), "apptainer")
    text = config.read_text("utf-8").replace("# mri:", "mri:")
    for key, value in {"strip": "synthstrip", "engine": engine, "register": "flirt"}.items():
        text = re.sub(rf"#   {key}: \w+ +", f"  {key}: {value}".ljust(26), text)
    config.write_text(text, "utf-8")


def _find_profile(name: str) -> str:
    ours = WORKFLOW.parent / "profiles" / name
    return str(ours) if ours.is_dir() and not Path(name).exists() else name


def run(arguments: list[str]) -> NoReturn:
    """Become this environment's Snakemake, on every core unless the arguments say otherwise."""
    elsewhere = ("-s", "--snakefile", "-h", "--help", "--version")
    if not Path("Snakefile").exists() and not any(a.startswith(elsewhere) for a in arguments):
        raise InputError(f"{Path.cwd()} is not a study folder. Make one with `demdx init DIR`.")
    chosen = any(a.startswith(("-c", "--cores", "-j", "--jobs", "--profile")) for a in arguments)
    cores = [] if chosen else ["--cores=all"]
    arguments = [
        part for a in arguments for part in (a.split("=", 1) if a.startswith("--profile=") else [a])
    ]
    arguments = [
        _find_profile(word) if flag == "--profile" else word
        for flag, word in pairwise(["", *arguments])
    ]
    os.execv(sys.executable, [sys.executable, "-P", "-m", "snakemake", *cores, *arguments])
