"""`demdx predict`, and the same from Python."""

import logging
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np
import pandas as pd

from demdx.errors import InputError
from demdx.models.chances import verdicts
from demdx.models.folder import ModelFolder
from demdx.models.manifest import Input
from demdx.prediction.batch import KEYS, Batch, Problem
from demdx.prediction.reading import PLAIN, check_has_inputs, read_batch
from demdx.reports.casepage import case_page
from demdx.reports.pages import render
from demdx.sheets.writing import write_csv
from demdx.storage import write_table
from demdx.tables.task import LABEL_NAMES

log = logging.getLogger(__name__)

Place = str | Path
PAGES_WRITTEN, LONGEST_WITH_PAGES = 100, 10_000  # rows
SCORED_AT_ONCE = 32_768  # rows
PROBLEMS_SHOWN = 10


def predict(
    models: Place | Sequence[Place],
    table: pd.DataFrame | Place | None = None,
    *,
    format: str = PLAIN,
    cohort: str | None = None,
    scans: Place | None = None,
    scan_ids: Place | None = None,
    scan_sequence: str | None = None,
    scan_axes: str | None = None,
    configfile: Place | None = None,
    out: Place | None = None,
    pages: int | None = None,
    page_for: Sequence[str] = (),
) -> pd.DataFrame:
    """Score every row with every model. The options are those of `demdx predict`.

    Parameters
    ----------
    models
        A model folder, or several.
    table
        A DataFrame, a file or a download, in `format`.
    format
        `inputs` if the columns have the inputs' names, or else a cohort's format or a mapping file.
    cohort
        For an assay that was kept apart by cohort: the one whose scale the table's is on.
    scans, scan_ids, scan_sequence, scan_axes
        As in a study's settings. `scans` may also be one image, and needs `out`.
    configfile
        A file whose `mri:` says where this machine's scan tools and weights are.
    out
        A folder for the predictions and the case pages. Without it, nothing is written.
    pages, page_for
        The first `pages` rows get a case page, and so do the people in `page_for`. The default is
        100, or none for a table of over 10,000 rows or where `page_for` is given.

    Returns
    -------
    A row for each row of the table and each model. What was not used is logged as a warning.
    """
    folders = open_models([models] if isinstance(models, Place) else models)
    source = Path(table) if isinstance(table, Place) else table
    batch = None if source is None else read_batch(source, format, inputs_of(folders), cohort)
    if scans is not None:
        found = {"scans": scans, "scan_ids": scan_ids, "scan_sequence": scan_sequence}
        batch = _add_scans(batch, folders, found | {"scan_axes": scan_axes}, configfile, out)
    if batch is None:
        raise InputError("There is nobody to score. Give a `table`, `scans` or both.")
    for name, folder in folders.items():
        if not (scans and folder.manifest.scans):
            check_has_inputs(
                batch, folder, name, table if isinstance(table, Place) else "The table"
            )
    rows = _rows_with_pages(batch, pages, page_for)
    predictions = score(batch, folders)
    _warn(batch.problems, folders)
    if out is not None:
        _write_tables(predictions, batch, folders, Path(out))
        _write_pages(batch, rows, folders, Path(out) / "cases")
    return predictions


def open_models(paths: Sequence[Place]) -> dict[str, ModelFolder]:
    """Name each model after its folder, or by its path where two folders have one name."""
    if not paths:
        raise InputError("Name a model folder, such as results/models/transformer.")
    places = dict.fromkeys(map(Path, paths))
    names = Counter(path.resolve().name for path in places)
    return {
        name if names[name := path.resolve().name] == 1 else str(path): ModelFolder.open(path)
        for path in places
    }


def inputs_of(folders: dict[str, ModelFolder]) -> list[Input]:
    """List each input once, as described by the first model that uses it."""
    every = [one for folder in folders.values() for one in folder.manifest.inputs]
    inputs: dict[str, Input] = {}
    for one in sorted(every, key=lambda one: not one.used):
        inputs.setdefault(one.name, one)
    return list(inputs.values())


def score(batch: Batch, folders: dict[str, ModelFolder]) -> pd.DataFrame:
    parts = []
    for name, folder in folders.items():
        manifest, people = folder.manifest, batch.people(folder.manifest)
        some = np.array_split(np.arange(len(people)), -(-len(people) // SCORED_AT_ONCE))
        scored = [folder.model.predict(people.take(rows)) for rows in some]
        answers = pd.concat(scored, ignore_index=True)
        said = verdicts(people, answers[manifest.labels], manifest)
        columns = [
            batch.table[KEYS].assign(model=name, simulated=manifest.simulated),
            said[["stage", "cause"]],
            answers.reindex(columns=manifest.task.labels).add_prefix("p_"),
            said.filter(like="possible_").astype("boolean"),
            answers.filter(regex="^score_"),
        ]
        parts.append(pd.concat(columns, axis=1))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)


def _add_scans(
    batch: Batch | None,
    folders: dict[str, ModelFolder],
    found: dict[str, Place | None],
    configfile: Place | None,
    out: Place | None,
) -> Batch | None:
    # Finding scans brings libraries that tables do without.
    from demdx.mri.finding.settings import ScanSettings
    from demdx.prediction.scans import scan_tools, with_scans

    recipes = [recipe for folder in folders.values() if (recipe := folder.manifest.scans)]
    settings = ScanSettings.checked(found, "The options")
    if not recipes:
        raise InputError("No model here was trained on scans. Leave `scans` out.")
    if out is None:
        raise InputError("Scans are processed in a folder. Give one as `out`.")
    mri = scan_tools(list(folders.values()), Path(configfile) if configfile else None)
    stages = sorted({stage for recipe in recipes for stage in recipe.stages})
    return with_scans(batch, settings, mri, stages, Path(out))


def _rows_with_pages(batch: Batch, pages: int | None, page_for: Sequence[str]) -> list[int]:
    people = batch.table["participant_id"]
    if pages is None:
        pages = 0 if page_for or len(people) > LONGEST_WITH_PAGES else PAGES_WRITTEN
    if strangers := [name for name in page_for if not (people == name).any()]:
        raise InputError(f"A page was asked for '{strangers[0]}', who is not in the table.")
    return np.flatnonzero(people.isin(page_for) | (people.index < pages)).tolist()


def _warn(problems: list[Problem], folders: dict[str, ModelFolder]) -> None:
    for name in (name for name, folder in folders.items() if folder.manifest.simulated):
        log.warning("%s was trained on simulated data, and says nothing of real patients.", name)
    for problem in problems[:PROBLEMS_SHOWN]:
        log.warning("%s", problem.text)
    if more := problems[PROBLEMS_SHOWN:]:
        log.warning("%d more such problems are in problems.csv, given `out`.", len(more))


def _write_tables(
    predictions: pd.DataFrame, batch: Batch, folders: dict[str, ModelFolder], out: Path
) -> None:
    digests = {name: folder.digest for name, folder in folders.items()}
    write_table(predictions, out / "predictions.parquet", models=digests)
    dates = predictions["visit_date"].dt.date
    write_csv(predictions.assign(visit_date=dates), out / "predictions.csv")
    columns = ["participant_id", "column", "text"]
    problems = pd.DataFrame(map(asdict, batch.problems), columns=columns, dtype="str")
    write_csv(problems, out / "problems.csv")
    batch.write(out)
    log.info("%d rows are scored in %s", len(batch.table), out / "predictions.csv")


def _write_pages(batch: Batch, rows: list[int], folders: dict[str, ModelFolder], out: Path) -> None:
    out.mkdir(exist_ok=True)
    for old in out.glob("row-*.html"):
        old.unlink()
    pages = []
    for row in rows:
        subject = batch.only(row).subject(folders)
        file = f"row-{row + 1}-{re.sub(r'[^A-Za-z0-9]+', '_', subject.name)[:40]}.html"
        (out / file).write_text(case_page(subject), "utf-8")
        answers = [(case.stage, case.cause) for case in subject.cases.values()]
        pages.append({"file": file, "name": subject.name, "when": subject.when, "answers": answers})
    index = render(
        "case/index.html",
        pages=pages,
        rows=len(batch.table),
        models=list(folders),
        simulated=any(folder.manifest.simulated for folder in folders.values()),
        names=LABEL_NAMES,
    )
    (out / "index.html").write_text(index, "utf-8")
    log.info("%d case pages are listed in %s", len(pages), out / "index.html")
    if len(pages) < len(batch.table):
        log.info("For others, give --pages or --page-for, or use `demdx serve`.")
