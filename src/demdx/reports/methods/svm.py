"""The machines' weight maps in the report, and Klöppel's radar plot on the case page."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, cast

import nibabel as nib
import numpy as np
from markupsafe import Markup

from demdx.evaluation.questions import Family
from demdx.morphometry.atlas import REGIONS
from demdx.morphometry.inputs import INTRACRANIAL, volume_of
from demdx.morphometry.norms import AGE, SEX
from demdx.reports.brains import brain_map
from demdx.reports.case import Case
from demdx.reports.casepage import percent
from demdx.reports.charts import Gallery
from demdx.reports.decisions import usefulness
from demdx.reports.pages import render
from demdx.reports.results import Record, Results, Rows, Table
from demdx.storage import read_notes

if TYPE_CHECKING:
    from demdx.models.svm.model import Svm

COVARIATES = {AGE: "age", SEX: "sex", INTRACRANIAL: "head size"}
FULL_COLOUR = 0.995  # The quantile of a map's size that is drawn so.
LESION_LOBES, FULL_LOAD = ("frontal", "temporal"), 0.1


@dataclass(frozen=True)
class Spoke:
    name: str
    text: str
    length: float | None  # From 0 to 1, unless it is not known.


def section(results: Results, gallery: Gallery, model: str) -> Markup:
    folder, maps = results.files.probes(model), results.probed(model, "svm_maps").by("label")
    notes, pairs = read_notes(folder / "svm_maps.parquet"), Family("pairs", tuple(maps))
    useful = results.probed(model, "svm_usefulness")
    scores = {
        name: (_areas(results, rows), usefulness(useful.where(set=name), pairs))
        for name, rows in results.probed(model, "svm_pairs").by("set").items()
    }
    return render(
        "methods/svm.html",
        results=results,
        simulated=gallery.simulated,
        folder=folder,
        adjusted=[COVARIATES[name] for name in notes["adjusted"]],
        unadjusted=[text for name, text in COVARIATES.items() if name not in notes["adjusted"]],
        left_out=notes["left_out"],
        scores=scores,
        maps=[(_weights(folder, rows.records[0]), rows.records) for rows in maps.values()],
    )


def panel(case: Case) -> Markup:
    if not case.person.scans[0]:
        return Markup()
    about, known = cast("Svm", case.model).description, case.person.table.dropna(axis=1)
    chances = case.answer[about.diagnoses].items()
    spokes = [*(Spoke(str(name), percent(p), p) for name, p in chances), *_lesions(case)]
    angles = np.linspace(0, 2 * np.pi, len(spokes), endpoint=False)
    return render(
        "methods/svm_panel.html",
        spokes=list(zip(spokes, np.sin(angles).round(3), -np.cos(angles).round(3), strict=True)),
        full_load=FULL_LOAD,
        pairs=[(b, a, case.answer[f"score_{pair}"]) for pair, (a, b) in about.pairs.items()],
        about=about,
        percent=percent,
        lacking=[
            COVARIATES[n] for n in (AGE, SEX) if n in about.covariates.scales and n not in known
        ],
    )


def _lesions(case: Case) -> Iterator[Spoke]:
    for lobe in LESION_LOBES:
        name, lesions = f"{lobe.capitalize()} lesions", volume_of(f"wmh_{lobe}")
        parts = [volume_of(one.name) for one in REGIONS.values() if one.lobe == lobe]
        found = case.measurements.reindex([lesions, *parts])
        if found.isna().any():
            yield Spoke(name, "no FLAIR", None)
        else:
            load = found[lesions] / found[parts].sum()
            yield Spoke(name, f"{found[lesions]:.1f} mL, {load:.1%}", min(load / FULL_LOAD, 1))


def _areas(results: Results, rows: Rows) -> Table:
    body = [
        [row.label, *results.classes(row), results.figure(row)]
        for row in rows.where(metric="auroc").records
    ]
    return Table(["Pair", "First", "Second", "AUROC"], body)


def _weights(folder: Path, row: Record) -> Markup:
    """Draw the change in log odds for each millilitre of grey matter that is lost."""
    image = nib.Nifti1Image.from_filename(folder / f"weights_{row.pair}.nii.gz")
    per_ml = image.get_fdata() * -1000 / np.prod(image.header.get_zooms())
    limit = float(np.quantile(np.abs(per_ml[per_ml != 0]), FULL_COLOUR))
    caption = f"{row.label}: log odds for each mL of grey matter lost"
    return brain_map(nib.Nifti1Image(per_ml, image.affine), limit, caption)
