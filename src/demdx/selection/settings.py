"""Settings that say which people, and which of their visits, an analysis is about."""

import datetime as dt
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, model_validator

from demdx.validation import Strict


class Condition(Strict):
    """Inclusive limits on a column, or the values that it may have."""

    min: float | dt.date | None = None
    max: float | dt.date | None = None
    values: list[float | str] | None = None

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


class PeopleSettings(Strict):
    visit: Literal["first", "last", "xue"] = "first"
    include: dict[str, Annotated[Condition, BeforeValidator(_values_alone)]] = {}
