"""Results of cohorts, analyses and models that the settings no longer name."""

import sys
from pathlib import Path

from demdx import layout
from demdx.settings import Study


def find_leftovers(study: Study) -> list[Path]:
    analyses = study.every_analysis
    cohorts = [path for part in ("tables", "mri") for path in layout.RESULTS.glob(f"{part}/*/")]
    found = [path for path in cohorts if path.is_dir() and path.name not in study.cohorts]
    found += [path for path in layout.RESULTS.glob("analyses/*") if path.name not in analyses]
    for name, analysis in analyses.items():
        folder = layout.AnalysisFiles.named(name).folder
        made = [*folder.glob("models/*"), *folder.glob("predictions/*")]
        found += [path for path in made if path.stem not in analysis.models]
    return sorted(found)


def name_leftovers(study: Study) -> None:
    """Keep anyone from taking them for this study's. They may be wanted, so they stay."""
    if found := find_leftovers(study):
        names = ", ".join(map(str, found))
        print(f"Not from these settings, and not used: {names}", file=sys.stderr)
