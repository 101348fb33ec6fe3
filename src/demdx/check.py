"""`demdx check`: what a study's settings amount to, without running it."""

from pathlib import Path

import yaml

from demdx.settings import load_study


def check_study(config: Path) -> None:
    load_study(yaml.safe_load(config.read_bytes()), config)
