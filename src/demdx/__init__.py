"""Differential diagnosis of dementia from brain MRI and clinical tables."""

from pathlib import Path

WORKFLOW = (Path(__file__).parent / "workflow" / "Snakefile").resolve()
