"""The step that makes `models/<model>/`: the last fit, with all that its use elsewhere needs."""

import shutil
from importlib.metadata import version
from pathlib import Path
from typing import cast

import pandas as pd
from safetensors import safe_open

from demdx import layout
from demdx.evaluation.estimates import Estimator
from demdx.evaluation.scored import read_people, read_scored, sets_of, with_people
from demdx.evaluation.thresholds import choose_thresholds
from demdx.models import Method, Stage
from demdx.models.borrowed import Borrowed, method_of
from demdx.models.folder import CARD, seal
from demdx.models.folds import Folds
from demdx.models.interface import People, SavedModel
from demdx.models.manifest import Input, Manifest, ScanRecipe, Selective
from demdx.models.norms import Measured
from demdx.morphometry.norms import NORMS_FILE
from demdx.prediction.describing import describe_input, rounded_count, rounded_share
from demdx.prediction.record import conformal_limits, describe_population
from demdx.reports.card import model_card
from demdx.selection.cohorts import PERSON


def pack_model(
    folder: Path,
    model: str,
    seed: int,
    minimum: int,
    simulated: bool = False,
    crosswalk: bool = True,
    strip: str = "deepbet",
    registration: str = "builtin",
    parent: Borrowed | None = None,
) -> None:
    files, method = layout.AnalysisFiles(folder), method_of(model, parent)
    folds = Folds.read(files, method.scans, parent=parent, also=method.also_reads)
    everyone, out = read_people(files), files.model(model)
    task, last = folds.plan.task, folds.plan.fits[-1]
    shutil.copytree(files.fit(model, last) / "model", out, dirs_exist_ok=True)
    learnt_from = folds.sets(last).isin(["train", "validation"]).to_numpy()
    people, table = folds.people.take(learnt_from), folds.table[learnt_from]
    validations = [
        with_people(pd.read_parquet(files.fit(model, fit) / "validation.parquet"), everyone)
        for fit in folds.plan.fits
    ]
    # With folds, one validation part is too small to rule much out, so all of them are used.
    validated = pd.concat(validations).drop_duplicates(PERSON, keep="last")
    manifest = Manifest(
        made_by=f"demdx {version('demdx')}",
        method=model,
        simulated=simulated,
        task=task,
        within_days=folds.plan.within_days,
        labels=[label for label in task.labels if validated[f"p_{label}"].notna().any()],
        cohorts=sorted(table["cohort"].unique()),
        people=rounded_count(len(people), minimum),
        prevalence=_prevalence(people, minimum),
        minimum_group=minimum,
        crosswalk=crosswalk,
        scans=_scan_recipe(method, people, bool(folds.plan.measured), strip, registration),
        thresholds={"".join(key): at for key, at in choose_thresholds(validations[-1]).items()},
        conformal_limits=conformal_limits(validated, task, minimum),
        populations=[
            describe_population(name, scored, task, Estimator(seed, minimum))
            for name, scored in sets_of(read_scored(files, model, everyone))
            if len(scored) >= minimum
        ],
        inputs=_inputs(people, table, _used(method, people, out), minimum),
    )
    manifest = parent.handed_down(manifest) if parent else manifest
    from_scans = bool(folds.plan.measured or (method.scans == "measure" and folds.plan.scans))
    norms = Measured.of(folds, from_scans).norms(minimum)
    (out / NORMS_FILE).write_text(norms.model_dump_json(), "utf-8")
    seal(out, manifest)
    (out / CARD).write_text(model_card(manifest), "utf-8")


def _used(method: Method, people: People, saved: Path) -> set[str]:
    kind = cast(type[SavedModel], method.load())
    if issubclass(kind, Selective):
        return set(kind.load(saved).used_inputs())
    return set(people.table.dropna(axis=1, how="all").columns) if method.tables else set()


def _inputs(people: People, table: pd.DataFrame, used: set[str], minimum: int) -> list[Input]:
    texts = {
        name: list(column.dropna().unique())
        for name, column in table.select_dtypes(exclude="number").items()
    }
    return [
        describe_input(variable, people, texts.get(variable.name), variable.name in used, minimum)
        for variable in people.variables
    ]


def _prevalence(people: People, minimum: int) -> dict[str, float]:
    task, labels = people.task, people.labels
    affected = labels[labels[task.stages[-1]] == 1]
    known = {name: (affected if name in task.causes else labels)[name].dropna() for name in labels}
    return {
        str(name): rounded_share(int(has.sum()), len(has), minimum)
        for name, has in known.items()
        if has.sum() >= minimum
    }


def _scan_recipe(
    method: Method, people: People, measured: bool, strip: str, registration: str
) -> ScanRecipe | None:
    read: list[Stage] = [method.scans] if method.scans and any(people.scans) else []
    stages: list[Stage] = [*read, "measure"] if measured and "measure" not in read else read
    if not stages:
        return None
    weights = safe_open(layout.ENCODER, "np").metadata()["weights"] if "embed" in stages else None
    return ScanRecipe(
        stages=stages, read=bool(read), strip=strip, registration=registration, weights=weights
    )
