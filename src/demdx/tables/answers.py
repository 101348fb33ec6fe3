"""The words for the codes of the UDS's categories, from `answers.yaml`."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from demdx.tables.dictionary import Variable, definitions


@cache
def meanings(variable: Variable) -> dict[float, str]:
    if variable.test:
        return {1: "yes"}
    codes = definitions()[variable.name].codes if variable.name in definitions() else ()
    for entry in _entries():
        named = variable.name in entry["for"] or variable.group in entry["for"]
        if named and entry["means"].keys() >= set(codes):
            return {code: entry["means"][code] for code in codes}
    return {}


@cache
def _entries() -> list[dict[str, Any]]:
    return list(yaml.safe_load(Path(__file__).with_name("answers.yaml").read_bytes()))
