"""Clinicians against the model, alone and averaged with it, as in Xue et al."""

import itertools
from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy import stats

from demdx.arrays import Floats
from demdx.evaluation.bootstrap import interval, resample
from demdx.evaluation.estimates import Estimator, Row
from demdx.evaluation.measures import AREAS, areas
from demdx.evaluation.questions import Question, too_few
from demdx.evaluation.significance import outcome
from demdx.selection.cohorts import PERSON
from demdx.tables.task import EVERY_TASK

SCORE_COLUMNS = ["metric", "value", "low", "high", "positives", "negatives", "note"]
TEST_COLUMNS = ["statistic", "low", "high", "p", "readers", "positives", "negatives", "note"]
RATERS = ("reader", "assisted", "model")
MEAN_READER = "mean"
CALLED_FROM = 0.5  # The confidence at which a reader has made a diagnosis.
BETWEEN_READERS, WITH_MODEL = "Pearson r between readers", "Pearson r with the model"
KAPPA, KAPPA_WITH_MODEL = "Cohen's kappa between readers", "Cohen's kappa with the model"


def reader_tables(
    ratings: pd.DataFrame, scored: pd.DataFrame, estimator: Estimator
) -> dict[str, list[Row]]:
    """Use the rated people whom the model held out, from whichever set."""
    tables: dict[str, list[Row]] = {"readers": [], "reader_tests": []}
    cases = scored.set_index(PERSON)
    for (panel, rated), label in itertools.product(ratings.groupby("panel"), EVERY_TASK.labels):
        if f"rated_{label}" not in rated or rated[f"rated_{label}"].isna().all():
            continue
        confidence = rated.pivot_table(f"rated_{label}", PERSON, "reader")
        known = cases[[f"label_{label}", f"p_{label}"]].dropna()
        confidence = confidence[confidence.index.isin(known.index)]
        truth, model = known.loc[confidence.index].to_numpy(float).T
        keys = {"panel": panel, "label": label}
        counts = {"positives": int(truth.sum()), "negatives": int((truth == 0).sum())}
        note = too_few(counts["positives"], counts["negatives"], estimator.minimum)
        if note:
            note = note if len(truth) else "no rated person was held out and has this label"
            tables["reader_tests"].append(keys | counts | {"note": note})
            continue
        scores = _scores(confidence, truth == 1, model, estimator.seed)
        tests = [
            *_gains(pd.DataFrame(scores)),
            *_separation(confidence, truth == 1, model),
            *_agreement(confidence, model, estimator.seed),
        ]
        tables["readers"] += (keys | row for row in scores)
        counts["readers"] = len(confidence.columns)
        tables["reader_tests"] += (keys | counts | row for row in tests)
    return tables


def _scores(confidence: pd.DataFrame, truth: np.ndarray, model: Floats, seed: int) -> list[Row]:
    """Score each reader on their own cases: alone, averaged with the model, and the model alone."""
    asked = {}
    for reader in confidence:
        own = confidence[reader].to_numpy(float)
        rows = np.flatnonzero(~np.isnan(own))
        for rater, score in zip(RATERS, (own, (own + model) / 2, model), strict=True):
            asked[reader, rater] = Question("", "", rows, truth[rows], score[rows], np.empty(0))
    scorable = [key for key, question in asked.items() if not question.obstacle()]
    statistics = [areas(asked[key], len(truth)) for key in scorable]
    values = dict(zip(scorable, resample(statistics, len(truth), seed), strict=True))
    for rater in RATERS if scorable else ():
        each = [values[key] for key in scorable if key[1] == rater]
        values[MEAN_READER, rater] = {m: np.mean([one[m] for one in each], axis=0) for m in AREAS}
        everyone = np.arange(len(truth))
        asked[MEAN_READER, rater] = Question("", "", everyone, truth, model, np.empty(0))
    found = []
    for (key, question), metric in itertools.product(asked.items(), AREAS):
        figures = interval(values[key][metric], metric) if key in values else (np.nan,) * 3
        cells = metric, *figures, question.positives, question.negatives, question.obstacle()
        found.append(
            {"reader": key[0], "rater": key[1], **dict(zip(SCORE_COLUMNS, cells, strict=True))}
        )
    return found


def _gains(scores: pd.DataFrame) -> Iterator[Row]:
    """Test whether readers do better when they are averaged with the model."""
    for metric in AREAS:
        chosen = scores[(scores["metric"] == metric) & (scores["reader"] != MEAN_READER)]
        each = chosen.pivot(index="reader", columns="rater", values="value").dropna()
        name, gains = f"Wilcoxon, {metric}", each["assisted"] - each["reader"]
        if (gains != 0).sum() < 2:
            yield {"test": name, "note": "fewer than two readers change"}
        else:
            yield outcome(name, stats.wilcoxon, gains, alternative="greater")


def _separation(confidence: pd.DataFrame, truth: np.ndarray, model: Floats) -> Iterator[Row]:
    """Test whether confidence is higher for the people who have the label."""
    for who, score in (("readers", confidence.mean(axis=1).to_numpy()), ("model", model)):
        samples = score[truth], score[~truth]
        yield outcome(
            f"Brunner-Munzel, {who}", stats.brunnermunzel, *samples, alternative="greater"
        )


def _agreement(confidence: pd.DataFrame, model: Floats, seed: int) -> Iterator[Row]:
    """Average each measure over the pairs that it is defined for, on the cases that both rated."""
    readers = list(confidence.to_numpy(float).T)
    calls = [np.where(np.isnan(one), np.nan, one >= CALLED_FROM) for one in readers]
    pairs = {
        BETWEEN_READERS: list(itertools.combinations(readers, 2)),
        WITH_MODEL: [(one, model) for one in readers],
        KAPPA: list(itertools.combinations(calls, 2)),
        KAPPA_WITH_MODEL: [(one, 1.0 * (model >= CALLED_FROM)) for one in calls],
    }

    def statistic(weights: Floats) -> dict[str, Floats]:
        means = {}
        for name, some in pairs.items():
            each = np.reshape([_alike(*pair, weights, name) for pair in some], (-1, len(weights.T)))
            defined = np.isfinite(each)
            means[name] = np.where(defined, each, 0).sum(axis=0) / defined.sum(axis=0)
        return means

    for name, values in resample([statistic], len(model), seed)[0].items():
        value, low, high = interval(values)
        note = "no pair has varied scores for the same people" if np.isnan(value) else None
        yield {"test": name, "statistic": value, "low": low, "high": high, "note": note}


def _alike(first: Floats, second: Floats, weights: Floats, measure: str) -> Floats:
    both = ~np.isnan(first + second)
    x, y = first[both], second[both]
    totals = np.stack([np.ones(len(x)), x, y, x * x, y * y, x * y]) @ weights[both]
    mean_x, mean_y, xx, yy, xy = totals[1:] / totals[0]
    covariance = xy - mean_x * mean_y
    if measure in (KAPPA, KAPPA_WITH_MODEL):
        return np.asarray(2 * covariance / (mean_x + mean_y - 2 * mean_x * mean_y))
    spreads = np.stack([xx - mean_x**2, yy - mean_y**2])
    return np.asarray(covariance / np.sqrt(np.where(spreads > 1e-14, spreads, np.nan).prod(axis=0)))
