"""The CNN's DeepLIFT maps: those of groups in the report, and a person's on the case page."""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING, cast

import nibabel as nib
import numpy as np
from markupsafe import Markup
from scipy import ndimage

from demdx.explain.parcels import Parcels
from demdx.morphometry.atlas import REGIONS
from demdx.mri.files import ScanFiles
from demdx.reports.brains import brain_map
from demdx.reports.case import Case
from demdx.reports.charts import Chart, Gallery, forest
from demdx.reports.methods import region_network
from demdx.reports.pages import render
from demdx.reports.results import Results, Rows, Table, label_name, not_computed, p_value, span

if TYPE_CHECKING:
    from demdx.models.cnn.model import Cnn

BLUR_MM = 2.5  # The sigma by which pictures are smoothed. The files are not.
FULL_COLOUR = 0.999  # The quantile of a map's size that is drawn so.
CHARTED_REGIONS, NAMED_REGIONS = 12, 4


def section(results: Results, gallery: Gallery, model: str) -> Markup:
    links = results.probed(model, "deeplift_network")
    scores = {
        score: {
            "maps": _group_maps(results, model, score, rows),
            "regions": [_regions(score, rows)],
            "networks": [
                chart
                for diagnosis, own in rows.by("diagnosis").items()
                for chart in region_network.views(
                    _name(diagnosis), own, links.where(score=score, diagnosis=diagnosis)
                )
            ],
            "hubs": region_network.hubs(
                {_name(d): own for d, own in links.where(score=score).by("diagnosis").items()}
            ),
        }
        for score, rows in results.probed(model, "deeplift_regions").by("score").items()
    }
    return render(
        "methods/cnn.html",
        results=results,
        gallery=gallery,
        simulated=gallery.simulated,
        folder=results.files.probes(model),
        scores=scores,
        links=region_network.LINKS,
        ratings=_ratings(results, results.probed(model, "deeplift_ratings")),
    )


def panel(case: Case) -> Markup:
    return scan_panel(cast("Cnn", case.model), case)


def scan_panel(cnn: "Cnn", case: Case) -> Markup:
    if not (scans := tuple(case.person.scans[0])):
        return Markup()
    demo = case.answer["score_DEMO"]
    return render(
        "methods/cnn_panel.html",
        stages=case.person.task.stages,
        cutoffs=cnn.description.readout.cutoffs,
        demo=demo,
        alz=case.answer.get("score_ALZ") if case.cause else None,
        maps=_person_maps(cnn, scans, demo),
    )


@lru_cache(maxsize=8)
def _person_maps(
    cnn: "Cnn", scans: tuple[ScanFiles, ...], _demo: float
) -> dict[str, Mapping[str, object]]:
    """The page asks on every keystroke. The score tells a new scan from an old one of its name."""
    grid, maps = cnn.description.grid, dict[str, Mapping[str, object]]()
    parcels, starts = Parcels.on(grid.shape, grid.affine), cnn.scorer.of_image(cnn.template)
    for (score, voxels), start in zip(
        cnn.attributions(scans, cnn.template).items(), starts, strict=False
    ):
        sums = parcels.means(voxels) * parcels.regions["ml"]
        image = _blurred(nib.Nifti1Image(voxels, grid.affine))
        maps[score] = {
            "picture": brain_map(image, _limit(image), f"What moves {score}, per mL"),
            "reference": float(start),
            "raised": [
                REGIONS[name].label for name in sums[sums > 0].nlargest(NAMED_REGIONS).index
            ],
            "lowered": [
                REGIONS[name].label for name in sums[sums < 0].nsmallest(NAMED_REGIONS).index
            ],
        }
    return maps


def _group_maps(results: Results, model: str, score: str, regions: Rows) -> Iterator[Markup]:
    """Draw each diagnosis on one scale."""
    groups, folder = regions.by("diagnosis"), results.files.probes(model)
    paths = (folder / f"deeplift_{score}_{diagnosis}.nii.gz" for diagnosis in groups)
    images = [_blurred(nib.Nifti1Image.from_filename(path)) for path in paths]
    limit = max(map(_limit, images))
    for image, (diagnosis, rows) in zip(images, groups.items(), strict=True):
        about = (
            f"{_name(diagnosis)}, mean of {results.count(rows.records[0].people)} people, per mL"
        )
        yield brain_map(image, limit, about)


def _blurred(image: nib.Nifti1Image) -> nib.Nifti1Image:
    """Smooth a map, and give it per millilitre."""
    spacing = np.array(image.header.get_zooms())
    per_ml = image.get_fdata(dtype=np.float32) * np.float32(1000 / spacing.prod())
    return nib.Nifti1Image(ndimage.gaussian_filter(per_ml, BLUR_MM / spacing), image.affine)


def _limit(image: nib.Nifti1Image) -> float:
    return float(np.quantile(np.abs(image.dataobj), FULL_COLOUR)) or 1


def _regions(score: str, rows: Rows) -> Chart:
    largest = sorted(rows.records, key=lambda row: -abs(row.value))
    names = list(dict.fromkeys(row.region for row in largest))[:CHARTED_REGIONS]
    points = {
        _name(diagnosis): {REGIONS[name].label: span(own.one(region=name)) for name in names}
        for diagnosis, own in rows.by("diagnosis").items()
    }
    about = "Means over held-out people, with 95% intervals"
    return forest(f"Regions that move {score} most", about, f"{score} per mL", points, guide=0)


def _ratings(results: Results, rows: Rows) -> Table:
    body = [
        [
            row.measure,
            row.region.replace("_", " ").capitalize(),
            row.score,
            results.count(row.people),
            *([not_computed(row.note)] if row.note else [f"{row.statistic:+.2f}", p_value(row.p)]),
        ]
        for row in rows.records
    ]
    return Table(["Rating", "Region", "Map", "People", "Spearman's rho", "p"], body, headings=3)


def _name(diagnosis: str) -> str:
    return "Other dementia" if diagnosis == "nADD" else label_name(diagnosis)
