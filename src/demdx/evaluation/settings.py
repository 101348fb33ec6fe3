"""How models are tested."""

from pydantic import Field, field_validator

from demdx.validation import Strict


class EvaluationSettings(Strict):
    folds: int | None = Field(None, ge=1, le=100)

    @field_validator("folds")
    @classmethod
    def _room_to_train(cls, folds: int | None) -> int | None:
        if folds == 2:
            raise ValueError("One fold tests and the next validates, so use 1, or 3 or more.")
        return folds
