"""Where the tables behind the report live. Loading this imports nothing heavy."""

from dataclasses import dataclass
from pathlib import Path

from demdx import layout

COMPARISONS = layout.RESULTS / "comparisons.parquet"
SIMULATED_READERS = layout.RESULTS / "simulated/readers.csv"
RETRAINED_ON_SUBSETS = "catboost"  # An analysis with this model compares the others' probes to it.


@dataclass(frozen=True)
class EvaluationFiles(layout.AnalysisFiles):
    """An analysis's results, with a folder of tables for each step that evaluates it."""

    @property
    def evaluation(self) -> Path:
        return self.folder / "evaluation"

    @property
    def shortcuts(self) -> Path:
        return self.folder / "shortcuts"

    def probes(self, model: str) -> Path:
        return self.folder / "probes" / model


def files_of(analysis: str) -> EvaluationFiles:
    return EvaluationFiles(layout.AnalysisFiles.named(analysis).folder)
