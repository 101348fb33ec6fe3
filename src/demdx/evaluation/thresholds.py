"""Thresholds for calling a label, from validation predictions alone."""

import numpy as np
import pandas as pd

from demdx.evaluation.questions import Question, ask_all


def choose_thresholds(validation: pd.DataFrame) -> dict[tuple[str, str], float]:
    """Return a threshold for each label and suffix that has both classes among these people."""
    return {(q.label, q.suffix): youden(q) for q in ask_all(validation) if not q.obstacle()}


def youden(question: Question) -> float:
    """Maximize sensitivity plus specificity, halfway between the scores on either side."""
    levels, level = np.unique(question.score, return_inverse=True)
    worth = np.where(question.truth, question.negatives, -question.positives)
    best = int(np.argmax(np.bincount(level, worth)[::-1].cumsum()[::-1]))
    return float(levels[max(best - 1, 0) : best + 1].mean())
