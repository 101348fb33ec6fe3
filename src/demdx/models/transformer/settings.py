"""The transformer's settings. A preset supplies those that the user leaves out."""

from typing import Any, Literal

from pydantic import Field, model_validator

from demdx.models.settings import MethodSettings

PAPER = {
    "coherent": False,
    "focal_gamma": 2.0,
    "balance_classes": True,
    "best_epoch": "auroc",
    "averaging": 0.0,
    "token_scale": 1.0,
    "unmasked": 0.0,
    "linear_path": False,
    "trees": False,
    "refit_under": 0,
    "patience": None,
    "learning_rate": 0.001,
    "weight_decay": 0.0005,
    "width": 256,
    "dropout": 0.3,
    "ranking_weight": 0.005,
}


class TransformerSettings(MethodSettings):
    preset: Literal["default", "paper"] = "default"
    epochs: int = Field(256, ge=1, le=100_000)
    batch_size: int = Field(128, ge=1)
    learning_rate: float = Field(0.002, gt=0, le=1)
    weight_decay: float = Field(0.05, ge=0)
    width: int = Field(128, ge=8, le=4096, multiple_of=2)
    dropout: float = Field(0.2, ge=0, lt=1)
    ranking_weight: float = Field(0.0, ge=0)
    ranking_margin: float = Field(0.25, ge=0, le=1)
    focal_gamma: float = Field(0.0, ge=0)
    balance_classes: bool = False
    coherent: bool = True
    best_epoch: Literal["loss", "auroc"] = "loss"
    averaging: float = Field(0.9, ge=0, lt=1)
    token_scale: float = Field(0.1, gt=0)
    unmasked: float = Field(0.5, ge=0, le=1)
    linear_path: bool = True
    trees: bool = True
    refit_under: int = Field(2000, ge=0)
    patience: int | None = Field(8, ge=1)

    @model_validator(mode="before")
    @classmethod
    def _from_preset(cls, given: Any) -> Any:
        return (
            PAPER | given if isinstance(given, dict) and given.get("preset") == "paper" else given
        )
