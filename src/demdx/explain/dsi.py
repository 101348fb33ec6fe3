"""Tolonen et al.'s analyses: each combination of sources, each pair, confidence, complete cases.

A source's curves do not depend on the other sources, so hiding it stands for training without.
"""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from pathlib import Path
from typing import cast

import numpy as np
import pandas as pd

from demdx.arrays import Marks, Singles
from demdx.evaluation.bootstrap import RESAMPLES, interval, wilson
from demdx.evaluation.estimates import Estimator, Row, tabulate
from demdx.evaluation.scored import sets_of
from demdx.explain.probe import Fitted
from demdx.models.dsi.diagnoses import TITLES, members_of
from demdx.models.dsi.hierarchy import SOURCES
from demdx.models.dsi.index import Index
from demdx.models.dsi.model import Dsi
from demdx.models.interface import People
from demdx.selection.inputs import MRI
from demdx.storage import write_table

ALL, COMMON = "All sources", "Common measures"
LEFT_OUT = (0, 0.25, 0.5, 0.75)
KEYS = ["set", "analysis", "subset"]
ACCURACY = ["cutoff", "label", "metric", "value", "low", "high", "n"]


def probe(fitted: Fitted, estimator: Estimator, out: Path) -> None:
    """Write `dsi_accuracy`, `dsi_pairs` and `dsi_confusion`."""
    folds, indices = fitted.folds, {f: cast(Dsi, m).index for f, m in fitted.models.items()}
    worth = np.sum([_worth(index, folds.people) for index in indices.values()], axis=0)
    common, complete = common_measures(folds.people.present(), worth)
    sources = {source.title for index in indices.values() for source in index.outline.tree.children}
    chosen, parts = _combinations([name for name in SOURCES if name in sources]), []
    for fit, index in indices.items():
        if len(people := folds.people.take(folds.held_out(fit).table.index.to_numpy())):
            verdicts = dict(_by_sources(index, people, chosen))
            readings = index.read(people.showing(common | (worth == 0)))
            verdicts[COMMON] = _verdicts(index, people, index.pairwise(readings))
            sets = folds.predictions(fit, people, pd.DataFrame(index=range(len(people))))["set"]
            parts += [one.assign(sources=name, set=sets) for name, one in verdicts.items()]
    table = pd.concat(parts).dropna(subset=["truth", "named"])
    _write(table.assign(complete=complete[table.index]), estimator, out)


def common_measures(present: Marks, worth: Singles) -> tuple[Marks, Marks]:
    """Take measures while half of the people have them all, and mark those people too.

    Those with the fewest gaps for their `worth` come first, or idle ones would crowd out the tests.
    """
    common, complete = np.zeros(len(worth), bool), np.ones(len(present), bool)
    gaps = 1 - present.mean(axis=0)
    for one in sorted(np.flatnonzero(worth), key=lambda one: gaps[one] / worth[one]):
        if (complete & present[:, one]).mean() >= 0.5:
            common[one], complete = True, complete & present[:, one]
    return common, complete


def accuracy_rows(people: pd.DataFrame, labels: list[str], estimator: Estimator) -> Iterator[Row]:
    """Balanced accuracy is the mean sensitivity, and needs enough people with every diagnosis."""
    right = people["truth"] == people["named"]
    shares = {("", "accuracy"): right}
    shares |= {(label, "sensitivity"): right[people["truth"] == label] for label in labels}
    found = {
        key: (*wilson(own.mean(), len(own)), len(own))
        for key, own in shares.items()
        if len(own) >= estimator.minimum
    }
    if len(found) == len(shares) > 2:
        value, _, _, count = np.array(list(found.values())[1:]).T
        random = np.random.default_rng(estimator.seed)
        # The same as resampling the people of each diagnosis.
        resamples = random.binomial(count.astype(int), value, (RESAMPLES, len(labels))) / count
        means = np.vstack([value, resamples]).mean(axis=1)
        found["", "balanced_accuracy"] = *interval(means), len(people)
    for key, cells in found.items():
        yield dict(zip(ACCURACY[1:], (*key, *cells), strict=True))


def _worth(index: Index, people: People) -> Singles:
    """Give each of `people.inputs` its squared relevance, summed over the pairs."""
    worth: dict[str, float] = defaultdict(float)
    for group in index.outline.groups:
        relevance = index.curves[group.name].relevance
        for node, own in zip(index.outline.features(group.children), relevance, strict=True):
            if not node.children:
                worth[MRI.name if node.paired else node.name] += np.square(own).sum()
    return np.array([worth[one.name] for one in people.inputs], np.float32)


def _combinations(sources: list[str]) -> dict[str, tuple[str, ...]]:
    fewer = (some for size in range(1, len(sources)) for some in combinations(sources, size))
    return {" + ".join(some): some for some in fewer} | {ALL: tuple(sources)}


def _by_sources(
    index: Index, people: People, chosen: dict[str, tuple[str, ...]]
) -> Iterator[tuple[str, pd.DataFrame]]:
    readings = index.read(people)
    for name, sources in chosen.items():
        yield name, _verdicts(index, people, index.pairwise(readings, sources))


def _verdicts(index: Index, people: People, pairwise: Singles) -> pd.DataFrame:
    """Give the diagnosis that is true, the one that is named, and whether the truth beat each."""
    names, totals = np.array(index.outline.diagnoses), index.totals(pairwise)
    members = members_of(people, index.outline.diagnoses)
    truth, rows = members.argmax(axis=0), people.table.index
    leads = index.leads(pairwise)[truth, :, np.arange(len(people))]
    table = pd.DataFrame((np.sign(leads) + 1) / 2, rows, names).add_prefix("beat_")
    return table.assign(
        truth=pd.Series(names[truth], rows).where(members.sum(axis=0) > 0),
        named=pd.Series(names[totals.argmax(axis=0)], rows).where(~np.isnan(totals[0])),
        highest=totals.max(axis=0),
    )


def _write(table: pd.DataFrame, estimator: Estimator, out: Path) -> None:
    accuracy, pairs, confusion = [], [], []
    for name, verdicts in sets_of(table):
        by_sources = {str(key): own for key, own in verdicts.groupby("sources", sort=False)}
        counts = by_sources[ALL]["truth"].value_counts()
        labels = [label for label in TITLES if counts.get(label, 0) >= estimator.minimum]
        for keys, people in _subsets(by_sources):
            keys["set"] = name
            accuracy += [keys | row for row in accuracy_rows(people, labels, estimator)]
            if keys["analysis"] == "sources":
                pairs += [keys | row for row in _pair_rows(people, labels, estimator.minimum)]
            if keys["analysis"] == "confidence":
                cells = people.groupby(["truth", "named"]).size().reset_index(name="people")
                confusion += [keys | cast(Row, row) for row in cells.to_dict("records")]
    write_table(tabulate(accuracy, KEYS, ACCURACY), out / "dsi_accuracy.parquet")
    write_table(tabulate(pairs, [*KEYS, "first", "second"], ["value"]), out / "dsi_pairs.parquet")
    cells = tabulate(confusion, [*KEYS, "truth", "named"], ["people"])
    write_table(cells, out / "dsi_confusion.parquet")


def _subsets(by_sources: dict[str, pd.DataFrame]) -> Iterator[tuple[Row, pd.DataFrame]]:
    for sources, people in by_sources.items():
        if sources != COMMON:
            yield {"analysis": "sources", "subset": sources}, people
        if sources in (ALL, COMMON):
            for who, some in (("everyone", people), ("complete cases", people[people["complete"]])):
                yield {"analysis": "complete", "subset": f"{sources}, {who}"}, some
    ranked = by_sources[ALL].sort_values("highest", kind="stable")
    for share in LEFT_OUT:
        kept = ranked[ranked["highest"] >= ranked["highest"].iloc[int(share * len(ranked))]]
        cutoff = round(float(kept["highest"].iloc[0]), 2) if share else 0
        yield {"analysis": "confidence", "subset": f"{share:.0%}", "cutoff": cutoff}, kept


def _pair_rows(people: pd.DataFrame, labels: list[str], minimum: int) -> Iterator[Row]:
    groups = people.filter(like="beat_").groupby(people["truth"].to_numpy())
    wins = groups.mean().where(groups.count() >= minimum).reindex(labels)
    for first, second in combinations(labels, 2):
        value = np.mean([wins.loc[first, f"beat_{second}"], wins.loc[second, f"beat_{first}"]])
        yield {"first": first, "second": second, "value": value}
