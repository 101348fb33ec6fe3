"""The CNN fits that `fusion` builds on, and their scores. Loading this imports nothing heavy."""

from pathlib import Path

from demdx.layout import AnalysisFiles
from demdx.tables.dictionary import Variable

INNER = "fusion_inner"
PARTS = 3
SCORES_FILE = "scores.parquet"
SCORE_INPUTS = {
    "DEMO": Variable("cnn:DEMO", "mri", label="The scan's DEMO score"),
    "ALZ": Variable("cnn:ALZ", "mri", label="The scan's ALZ score"),
}


def inner_name(fit: str, part: int | str) -> str:
    return f"{fit}-part-{part}"


def parts_of(files: AnalysisFiles, fit: str) -> list[Path]:
    """List the fold's own CNN, then the inner ones."""
    return [files.fit("cnn", fit), *(files.fit(INNER, inner_name(fit, n)) for n in range(PARTS))]
