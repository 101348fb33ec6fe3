"""Differential diagnosis of dementia from brain MRI and clinical tables."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any

WORKFLOW = (Path(__file__).parent / "workflow" / "Snakefile").resolve()


def __getattr__(name: str) -> Any:
    """Offer `demdx.predict`, without making every step load it or depend on its code."""
    if name == "predict":
        return resolve_name("demdx.prediction.predict:predict")
    raise AttributeError(f"module 'demdx' has no attribute '{name}'")
