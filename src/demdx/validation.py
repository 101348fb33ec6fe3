"""Checking what users write in YAML, with messages that say where and what to change."""

import difflib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from demdx import layout
from demdx.errors import InputError


def _existing(path: Path) -> Path:
    path = path.expanduser()
    if path not in layout.SIMULATED_FILES and not path.exists():
        raise ValueError(f"{path} does not exist. Relative paths start at the study folder.")
    return path


Existing = Annotated[Path, AfterValidator(_existing)]


class _TextLoader(yaml.BaseLoader):
    """Reads everything as text, or a cell value such as No would become False."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for key, _ in node.value:
            if keys.count(key.value) > 1:
                raise yaml.YAMLError(f"'{key.value}' on line {key.start_mark.line + 1} comes again")
        return super().construct_mapping(node, deep)


def read_yaml(path: Path, kind: str, largest: int) -> Any:
    """Read a user's file of at most `largest` bytes, with every value as text."""
    if path.stat().st_size > largest:
        raise InputError(f"{path} is over {largest // 1000} kB, so it is no {kind}.")
    try:
        return yaml.load(path.read_bytes(), _TextLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence that offers the likeliest spelling of `name`, or else the choices."""
    spellings = {choice.casefold(): choice for choice in known}
    if close := difflib.get_close_matches(name.casefold(), spellings, n=1, cutoff=0.7):
        return f"Did you mean '{spellings[close[0]]}'?"
    choices = list(spellings.values())
    return f"The choices are {', '.join(choices[:20])}{', ...' if len(choices) > 20 else '.'}"


class Strict(BaseModel):
    """A frozen group of settings in which an unknown key is an error."""

    model_config = ConfigDict(frozen=True, defer_build=True, serialize_by_alias=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        if given is None:  # A heading whose lines are all commented out.
            return {}
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise ValueError(f"'{key}' is not a setting. {suggest(str(key), known)}")
        return given

    @classmethod
    def checked(cls, given: Any, source: object) -> Self:
        """Validate `given`, or raise an `InputError` that names `source` and the first fault."""
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            fault = error.errors()[0]
            place = ".".join(str(part) for part in fault["loc"] if part != "[key]")
            if fault["type"] == "value_error":
                text = str(fault["ctx"]["error"])
            elif fault["type"] == "missing":
                text = "This setting is needed. Add it."
            elif fault["type"] == "model_type":
                text = f"Write `key: value` pairs here, not {fault['input']!r}."
            else:
                text = f"{fault['msg']}, not {fault['input']!r}."
            raise InputError(f"{source}{', at ' + place if place else ''}: {text}") from None
