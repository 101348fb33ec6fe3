"""The step that questions a fitted model: inputs hidden, Shapley values, and its own embeddings."""

import importlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from demdx.arrays import Marks
from demdx.devices import Device
from demdx.evaluation import hidden
from demdx.evaluation.estimates import COLUMNS, CONTRAST, Estimator, tabulate
from demdx.evaluation.maps import write_map
from demdx.evaluation.questions import CAUSES, STAGES
from demdx.evaluation.scored import read_people
from demdx.explain import summaries
from demdx.explain.shapley import explain
from demdx.layout import AnalysisFiles
from demdx.models import RETRAINED_ON_SUBSETS
from demdx.models.adaptation import load_model
from demdx.models.borrowed import Borrowed, method_of
from demdx.models.folds import Folds
from demdx.models.interface import FitOptions, Model, Representing
from demdx.selection.cohorts import PERSON
from demdx.storage import write_table


@dataclass(frozen=True)
class Fitted:
    """A model's fits. Each person is scored by the one that held them out."""

    folds: Folds
    models: dict[str, Model]
    regional_ratings: Path | None = None
    parent: Borrowed | None = None

    def predict(self, shown: Marks) -> pd.DataFrame:
        """Score everyone held out from the inputs that are `shown`, and add their labels."""
        everyone, parts = self.folds.people, []
        shown = np.broadcast_to(shown, (len(everyone), len(everyone.inputs)))
        for fit, model in self.models.items():
            if len(people := self.folds.held_out(fit)):
                people = people.showing(shown[people.table.index])
                parts.append(self.folds.predictions(fit, people, model.predict(people)))
        return pd.concat(parts).join(everyone.labels.add_prefix("label_"))


def probe_model(
    folder: Path,
    model: str,
    settings: dict[str, Any],
    seed: int,
    device: Device,
    minimum: int,
    explained: int,
    permutations: int,
    scans_used: bool = False,
    regional_ratings: Path | None = None,
    parent: Borrowed | None = None,
) -> None:
    """Write `probes/<model>/`. A saved model is loaded; a baseline is fitted again, alike."""
    files, method = AnalysisFiles(folder), method_of(model, parent)
    learnt = method.settings(**settings).learns_from()
    folds = Folds.read(files, method.scans, learnt, parent, method.also_reads)
    out = files.probes(model)
    options = FitOptions(str(out), seed, device, settings, model)
    models = {
        fit: load_model(method, files.fit(model, fit) / "model")
        if method.saved
        else method.load().fit(*folds.train_and_validation(fit), options)
        for fit in folds.plan.fits
    }
    fitted = Fitted(folds, models, regional_ratings, parent)
    estimator = Estimator(seed, minimum, (STAGES, CAUSES))
    whole = fitted.predict(folds.people.present())
    # A method that reads only the scan has no input to hide, or to share its answer among.
    retrain = options if model == RETRAINED_ON_SUBSETS else None
    subsets = _on_subsets(fitted, retrain) if method.tables else []
    table = pd.concat([whole.head(0).assign(inputs=""), *subsets])
    write_table(table.filter(regex="^(?!label_)"), out / "subsets.parquet")
    if method.tables:
        _write_missing_data(fitted, whole, estimator, out)
        chosen = summaries.choose_explained(folds.people.labels.loc[whole.index], explained, seed)
        _write_shapley(fitted, whole.loc[chosen], permutations, estimator, out)
    if isinstance(last := models[folds.plan.fits[-1]], Representing):
        people = read_people(files, scans_used)
        write_map(people, lambda rows: last.represent(folds.people.take(rows)), out, estimator)
    if method.probe:
        importlib.import_module(method.probe).probe(fitted, estimator, out)


def _write_missing_data(
    fitted: Fitted, whole: pd.DataFrame, estimator: Estimator, out: Path
) -> None:
    costs = [
        row
        for scenario in hidden.scenarios(fitted.folds.people, estimator.seed)
        for row in hidden.cost_rows(scenario, fitted.predict(scenario.shown), whole, estimator)
    ]
    table = tabulate(costs, ["set", "kind", "removed"], COLUMNS + CONTRAST)
    write_table(table, out / "missing_data.parquet")


def _on_subsets(fitted: Fitted, retrain: FitOptions | None) -> Iterator[pd.DataFrame]:
    folds = fitted.folds
    for name, shown in hidden.subsets(folds.people):
        models = dict(fitted.models)
        for fit, model in fitted.models.items():
            if retrain and len(folds.held_out(fit)):
                train, validation = (p.showing(shown) for p in folds.train_and_validation(fit))
                models[fit] = model.fit(train, validation, retrain)
        yield Fitted(folds, models).predict(shown).assign(inputs=name)


def _write_shapley(
    fitted: Fitted, chosen: pd.DataFrame, permutations: int, estimator: Estimator, out: Path
) -> None:
    everyone = fitted.folds.people
    columns = ["value", *(f"shapley_{label}" for label in everyone.task.labels)]
    parts = [tabulate([], ["input"], columns).astype(dict.fromkeys(columns, np.float32))]
    for fit, model in fitted.models.items():
        people = fitted.folds.held_out(fit)
        if len(people := people.take(people.table.index.isin(chosen.index))):
            explanation = explain(model, people, permutations, estimator.seed)
            parts.append(summaries.shapley_table(explanation, people))
    table = pd.concat(parts)
    texts = fitted.folds.table.select_dtypes(exclude="number").columns
    table.loc[table["input"].isin(texts), "value"] = np.nan  # Their codes mean nothing to a reader.
    write_table(chosen[[*PERSON, "set"]].join(table, how="inner"), out / "shapley.parquet")
    ranking, swarm = summaries.summarize(table, everyone.labels, estimator.minimum)
    keys = ["label", "input"]
    write_table(tabulate(ranking, keys, summaries.RANKING_COLUMNS), out / "ranking.parquet")
    write_table(tabulate(swarm, keys, summaries.SWARM_COLUMNS), out / "beeswarm.parquet")
