"""Settings that say which people and visits an analysis is about, and how they are split."""

import datetime as dt
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, StrictBool, Tag, model_validator

from demdx.selection.inputs import InputSettings
from demdx.validation import Existing, Strict


class Condition(Strict):
    """Inclusive limits on a column, or the values that it may have."""

    min: float | dt.date | None = None
    max: float | dt.date | None = None
    values: list[StrictBool | float | str] | None = None

    @model_validator(mode="after")
    def _not_empty(self) -> Self:
        if self.min is None and self.max is None and not self.values:
            raise ValueError("Give `min`, `max` or a list of values.")
        return self

    def __str__(self) -> str:
        def shown(value: object) -> str:
            return f"{value:g}" if isinstance(value, float) else str(value)

        parts = [f"at least {shown(self.min)}"] if self.min is not None else []
        parts += [f"at most {shown(self.max)}"] if self.max is not None else []
        parts += [" or ".join(map(shown, self.values))] if self.values else []
        return " and ".join(parts)


def _values_alone(given: Any) -> Any:
    if isinstance(given, dict | Condition):
        return given
    return {"values": given if isinstance(given, list) else [given]}


_Condition = Annotated[Condition, BeforeValidator(_values_alone)]


class PeopleSettings(Strict):
    visit: Literal["first", "last", "xue"] = "first"
    include: dict[str, _Condition] = {}


class ConversionSettings(Strict):
    within_days: int = Field(720, ge=1)  # Converters have AD dementia by then.
    stable_days: int = Field(720, ge=1)  # Stable people still have MCI then, or later.
    late_changes: bool = True  # Whether a stable person may change after `within_days`.
    assume_ad: bool = False  # Whether dementia of unknown cause counts as AD.


class Choice(Strict):
    """All that an analysis says of its people and inputs."""

    people: PeopleSettings = PeopleSettings()
    inputs: InputSettings = InputSettings()
    wanted: list[str] = []  # Another lab's inputs, to be turned on unless `inputs` rules them out.
    conversion: ConversionSettings | None = None  # None for the task of diagnosis.
    trains: bool = True  # If no model does, everyone is tested, as an external cohort is.


_Tested = Annotated[
    Annotated[dict[str, _Condition], Tag("conditions"), Field(min_length=1)]
    | Annotated[Existing, Tag("file")],
    Discriminator(lambda given: "conditions" if isinstance(given, dict) else "file"),
]


class SplitSettings(Strict):
    by: Literal["person", "site", "date"] = "person"
    test: _Tested | None = None  # Conditions on the chosen visit, or a table of people.

    @property
    def is_single(self) -> bool:
        return self.by == "date" or self.test is not None


class Sharing(Strict):
    """How the cohorts are put together and split, which is the same for every analysis."""

    pool: list[str] = []
    links: Existing | None = None
    split: SplitSettings = SplitSettings()

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.links, self.split.test) if isinstance(path, Path)]
