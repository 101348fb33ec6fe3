"""How models are tested."""

from pydantic import Field, field_validator

from demdx.validation import Existing, Strict

MINIMUM_GROUP = 11


class EvaluationSettings(Strict):
    folds: int | None = Field(None, ge=1, le=100)
    minimum_group: int = Field(MINIMUM_GROUP, ge=1)
    shapley_people: int = Field(1000, ge=0)
    shapley_permutations: int = Field(16, ge=2, le=100_000)
    regional_ratings: Existing | None = None  # Atrophy or pathology, by person and region.
    readers: Existing | None = None

    @field_validator("folds")
    @classmethod
    def _room_to_train(cls, folds: int | None) -> int | None:
        if folds == 2:
            raise ValueError("One fold tests and the next validates, so use 1, or 3 or more.")
        return folds
