"""An analysis's metrics and curves, arranged by set of people, kind of label, and label."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from demdx.evaluation.metrics import GIVEN_DEMENTIA, Question, questions
from demdx.evaluation.ranking import Ranking
from demdx.layout import AnalysisFiles
from demdx.reports.curves import precision_recall_points, roc_points
from demdx.tables.task import DIAGNOSIS

INTERNAL_SETS = ("test", "cv")


@dataclass(frozen=True)
class Score:
    auroc: Any  # A row of metrics.parquet.
    aupr: Any
    roc: str
    precision_recall: str


@dataclass(frozen=True)
class LabelResult:
    people: int
    positives: int
    scores: dict[str, Score] = field(default_factory=dict)  # By model.
    obstacles: dict[str, str] = field(default_factory=dict)


def read_results(
    files: AnalysisFiles, models: list[str]
) -> dict[str, dict[str, dict[str, LabelResult]]]:
    """Return set, then `stages`, `causes` or `causes_among_everyone`, then label."""
    table = pd.read_parquet(files.metrics)
    metrics = {(row.model, row.set, row.label, row.metric): row for row in table.itertuples()}
    sets: dict[str, dict[str, dict[str, LabelResult]]] = {}
    for model in models:
        for question in questions(files, model):
            labels = sets.setdefault(question.set, {}).setdefault(_kind(question), {})
            counts = len(question.truth), int(question.truth.sum())
            result = labels.setdefault(question.label, LabelResult(*counts))
            if question.obstacle:
                result.obstacles[model] = question.obstacle
                continue
            key = model, question.set, question.label
            ranking = Ranking.of(question.truth, question.score)
            result.scores[model] = Score(
                metrics[*key, "auroc" + question.suffix],
                metrics[*key, "aupr" + question.suffix],
                roc_points(ranking),
                precision_recall_points(ranking),
            )
    return dict(sorted(sets.items(), key=lambda item: item[0] not in INTERNAL_SETS))


def _kind(question: Question) -> str:
    if question.label in DIAGNOSIS.stages:
        return "stages"
    return "causes" if question.suffix == GIVEN_DEMENTIA else "causes_among_everyone"
