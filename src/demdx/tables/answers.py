"""The words for groups of inputs and, from `answers.yaml`, for the UDS's codes."""

from functools import cache
from pathlib import Path
from typing import Any

import yaml

from demdx.tables.dictionary import Variable, definitions

GROUP_TITLES = {
    "cdr": "CDR",
    "csf": "CSF",
    "faq": "Daily activities (FAQ)",
    "gds": "Depression (GDS)",
    "npiq": "Behaviour (NPI-Q)",
    "updrs": "Parkinsonism (UPDRS)",
}


def group_title(group: str) -> str:
    return GROUP_TITLES.get(group) or group.replace("_", " ").capitalize()


@cache
def meanings(variable: Variable) -> dict[float, str]:
    if variable.test:
        return {1: "yes"}
    if variable.kind == "number" or not (definition := definitions().get(variable.name)):
        return {}
    codes = definition.codes or range(int(definition.low), int(definition.high) + 1)
    for entry in _entries():
        named = variable.name in entry["for"] or variable.group in entry["for"]
        if named and entry["means"].keys() >= set(codes):
            return {code: entry["means"][code] for code in codes}
    return {}


@cache
def _entries() -> list[dict[str, Any]]:
    return list(yaml.safe_load(Path(__file__).with_name("answers.yaml").read_bytes()))
