"""New people's scans. They go through the workflow's own rules, in a small study of their own."""

import contextlib
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from demdx import WORKFLOW, layout
from demdx.errors import InputError
from demdx.models import Stage
from demdx.models.folder import ModelFolder
from demdx.models.recipe import check_recipe
from demdx.morphometry.inputs import with_measurements
from demdx.mri.files import SEQUENCES, ScanFiles
from demdx.mri.finding import sequences
from demdx.mri.finding.folder import Row
from demdx.mri.finding.images import Image
from demdx.mri.finding.lists import locate, read_rows, write_rows
from demdx.mri.finding.settings import ScanSettings
from demdx.mri.formats import VOLUME
from demdx.mri.manifest import read_scans
from demdx.mri.settings import MriSettings
from demdx.prediction.batch import KEYS, SCAN_STUDY, Batch, Problem, RowScan
from demdx.selection.visits import pair_scans
from demdx.tables.complete import times
from demdx.tables.mapping import LARGEST
from demdx.validation import read_yaml

COHORT = "new"
OUTCOMES: dict[Stage, Path] = {"embed": layout.EMBEDDINGS, "measure": layout.MEASUREMENTS}


def scan_tools(folders: list[ModelFolder], configfile: Path | None) -> MriSettings:
    """Take the models' settings, with what a file's `mri:` says of this machine's tools."""
    recipes = {folder.path: recipe for folder in folders if (recipe := folder.manifest.scans)}
    first = next(iter(recipes.values()))
    weights = next((one.weights for one in recipes.values() if one.weights), None)
    own = {"strip": first.strip, "register": first.registration}
    own["weights"] = "untrained" if weights == "untrained" else "published"
    given = read_yaml(configfile, "file of settings", LARGEST) if configfile else {}
    if not isinstance(given, dict) or not isinstance(section := given.get("mri") or {}, dict):
        raise InputError(f"{configfile} needs a section `mri:` with `key: value` pairs.")
    mri = MriSettings.checked(own | section, configfile or next(iter(recipes)))
    for path, recipe in recipes.items():
        try:
            check_recipe(recipe, mri, path)
        except InputError as error:
            where = "`mri:` goes in the file given as `configfile`, and applies to every model."
            raise InputError(f"{error} {where}") from None
    return mri


def with_scans(
    batch: Batch | None, found: ScanSettings, mri: MriSettings, stages: list[Stage], out: Path
) -> Batch:
    """Process the scans and give them to the rows. Without a table, each visit is a row."""
    study = out / SCAN_STUDY
    (study / "config").mkdir(parents=True, exist_ok=True)
    people = [] if batch is None else list(batch.table["participant_id"].unique())
    tools = mri.model_dump(mode="json", exclude_none=True)
    tools |= {k: str(p.resolve()) for k in ("weights", "image") if (p := _file(tools.get(k)))}
    config = {"cohorts": {COHORT: _cohort(found, people, study)}, "mri": tools}
    (study / "config/config.yaml").write_text(yaml.safe_dump(config), "utf-8")
    command = [sys.executable, "-P", "-m", "snakemake", "-s", str(WORKFLOW), "--cores=all", *stages]
    if subprocess.run([*command, "--quiet", "all"], cwd=study, check=False).returncode:
        raise InputError(f"The scans could not be processed. The logs are in {study}/results/logs.")
    with contextlib.chdir(study):
        return replace(_attach(batch, stages), out=out)


def _file(name: str | None) -> Path | None:
    return path if name and (path := Path(name).expanduser()).is_file() else None


def _cohort(found: ScanSettings, people: list[str], study: Path) -> dict[str, Any]:
    """Every path is made absolute, since the rules run in `study`."""
    source = Path(found.scans or "")
    if not found.is_searched:
        rows = [_lone(found, people)] if VOLUME.search(source.name) else read_rows(source)
        for row in rows:
            row.image = replace(row.image, path=str(locate(row.image.path, source).absolute()))
        write_rows(rows, study / "scans.tsv")
        return {"scans": "scans.tsv", "scan_axes": found.scan_axes}
    cohort = {k: str(v.resolve()) if isinstance(v, Path) else v for k, v in vars(found).items()}
    if not people:
        return cohort
    # The people in a folder are matched to these spellings.
    pd.DataFrame({"id": people}).to_csv(study / "people.csv", index=False)
    (study / "people.yaml").write_text("id: id\n", "utf-8")
    return cohort | {"tables": "people.csv", "format": "people.yaml"}


def _lone(found: ScanSettings, people: list[str]) -> Row:
    path = Path(found.scans or "").absolute()
    if len(people) > 1:
        raise InputError(f"{path} is one scan, for {len(people)} people. Give a folder or a list.")
    if (sequence := found.scan_sequence or sequences.by_name(path.name, {})) not in SEQUENCES:
        raise InputError(f"The name {path.name} tells no sequence. Give one as `scan-sequence`.")
    return Row(Image(str(path)), people[0] if people else VOLUME.sub("", path.name), sequence, {})


def _attach(batch: Batch | None, stages: list[Stage]) -> Batch:
    scans, checked = read_scans(layout.FOUND_SCANS), pd.read_parquet(layout.QC)
    if batch is None:
        visits = [(scan.participant_id, scan.date, scan.day) for scan in scans]
        table = times(pd.DataFrame(visits, columns=KEYS).drop_duplicates(ignore_index=True))
        batch = Batch(table.astype({"day": float}))
    pairs = pair_scans(batch.table[KEYS].assign(cohort=COHORT), scans)
    pairs = pairs[pairs["counts"] & pairs["scan"].isin(_ok(checked))]
    outcomes = {stage: pd.read_parquet(OUTCOMES[stage]) for stage in stages}
    usable = {stage: _ok(outcome) for stage, outcome in outcomes.items()}
    used = [
        RowScan(
            row,
            scan,
            [stage for stage in stages if scan in usable[stage] and _is_read(scan, stage)],
        )
        for scan, row in zip(pairs["scan"], pairs["row"].tolist(), strict=True)
    ]
    table = batch.table
    if "measure" in stages:
        # A scan may serve several visits, and is given to one row at a time.
        for _, some in pairs.groupby(pairs.groupby("scan").cumcount()):
            table = with_measurements(table, dict(zip(some["scan"], some["row"], strict=True)))
    spare = checked[(checked["status"] == "ok") & ~checked["scan"].isin(pairs["scan"])]
    reason = "It is within six months of no row of the table, or cannot be dated."
    faults = [checked, *outcomes.values(), spare.assign(status="", reason=reason)]
    return Batch(table, [*batch.problems, *_problems(pd.concat(faults))], used)


def _ok(outcomes: pd.DataFrame) -> set[str]:
    return set(outcomes.loc[outcomes["status"] == "ok", "scan"])


def _is_read(scan: str, stage: Stage) -> bool:
    """A FLAIR is measured too, but methods read only a T1's maps."""
    return stage == "embed" or ScanFiles(scan).sequence == "T1w"


def _problems(outcomes: pd.DataFrame) -> Iterator[Problem]:
    for row in outcomes[outcomes["status"] != "ok"].fillna({"participant_id": ""}).itertuples():
        text = f"The scan {Path(str(row.source)).name} was not used. {row.reason!s}"
        yield Problem(text, str(row.participant_id))
