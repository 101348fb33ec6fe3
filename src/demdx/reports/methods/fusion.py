"""What fusion's trees rest on, and the maps of the CNN inside it."""

from typing import TYPE_CHECKING, cast

from markupsafe import Markup

from demdx.reports.case import Case
from demdx.reports.charts import Gallery
from demdx.reports.methods import cnn, trees
from demdx.reports.results import Results

if TYPE_CHECKING:
    from demdx.models.fusion.model import Fusion

NO_SCAN = Markup("<p>Without a measured T1 scan, trees grown on the tables alone answered.</p>")


def section(results: Results, gallery: Gallery, model: str) -> Markup:
    """If `cnn` is listed too, its section has the same maps."""
    maps = Markup() if "cnn" in results.models else cnn.section(results, gallery, model)
    return trees.section(results, gallery, model) + maps


def panel(case: Case) -> Markup:
    return trees.panel(case) + (cnn.scan_panel(cast("Fusion", case.model).cnn, case) or NO_SCAN)
