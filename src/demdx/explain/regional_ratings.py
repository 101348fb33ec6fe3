"""Ratings of atrophy or pathology by region, and whether a model's maps agree with them."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from scipy import stats

from demdx.errors import InputError
from demdx.evaluation.estimates import Row
from demdx.evaluation.significance import outcome
from demdx.explain.parcels import Parcels, areas
from demdx.selection.cohorts import PERSON
from demdx.sheets.names import fold, identifier
from demdx.sheets.sheet import Sheet, read_list
from demdx.validation import suggest

UNNAMED = "rating"
UDS_RATING = "HIPPATR"
COLUMNS = ["statistic", "p", "people", "note"]


def gather_ratings(path: Path | None, people: pd.DataFrame) -> pd.DataFrame:
    """Return `measure`, `region` and `rating` by row of `people`, from the UDS and the file."""
    rated = people.reindex(columns=[UDS_RATING]).set_axis(["rating"], axis=1).astype(float)
    uds = rated.assign(measure=f"Atrophy on MRI ({UDS_RATING})", region="hippocampus")
    return pd.concat([uds, *([read_ratings(path, people)] if path else [])]).dropna()


def read_ratings(path: Path, people: pd.DataFrame) -> pd.DataFrame:
    """Rows for people outside the study are passed over."""
    sheet = read_list(path, ["participant_id", "region", "rating"], ["cohort", "measure"])
    regions, problem = _regions(sheet), "is not a rating. Give 0 or more, or leave it empty."
    table = pd.DataFrame({"region": regions, "rating": sheet.numbers("rating", problem, low=0)})
    measures = pd.Series([text or UNNAMED for (text,) in sheet.rows("measure")])
    table["measure"] = measures.groupby(measures.map(fold)).transform("first")
    keys = [name for name in PERSON if name in sheet]
    for name in keys:
        table[name] = [identifier(text) for (text,) in sheet.rows(name)]
    rated = people[keys].reset_index(names="row").merge(table, on=keys)
    if rated.empty:
        raise InputError(f"{path} names nobody in the study. Check its {' and '.join(keys)}.")
    if (rated.groupby(keys)["row"].nunique() > 1).any():
        raise InputError(f"{path}: cohorts share identifiers. Add a column called cohort.")
    return rated.set_index("row")[["measure", "region", "rating"]]


def agreement(
    means: pd.DataFrame, ratings: pd.DataFrame, parcels: Parcels, minimum: int
) -> Iterator[Row]:
    """Correlate each rating with `means`, of people x regions. A person's ratings are averaged."""
    for (measure, area), rated in ratings.groupby(["measure", "region"]):
        rating = rated["rating"].groupby(level=0).mean()
        rating = rating[rating.index.isin(means.index)]
        volumes = parcels.regions["ml"].filter(areas()[str(area)])
        row: Row = {"measure": measure, "region": area, "people": len(rating)}
        if len(rating) < minimum:
            yield row | {"note": f"fewer than {minimum} rated people have a map"}
        else:
            mapped = means.loc[rating.index, volumes.index] @ volumes
            yield row | outcome("Spearman rho", stats.spearmanr, rating, mapped)


def _regions(sheet: Sheet) -> list[str]:
    """Take the words of a name in any order, as in "Left temporal lobe" and "Temporal, left"."""

    def words(name: str) -> frozenset[str]:
        return frozenset(re.findall(r"[a-z]+", name.casefold())) - {"lobe"}

    cells, known = sheet["region"], {words(name): name for name in areas()}
    regions = [known.get(words(text), "") for (text,) in sheet.rows("region")]
    if "" in regions:
        text = int(cells.rows[regions.index("")])
        hint = suggest(cells.texts[text], areas())
        raise sheet.fault(cells, text, f"is no region of the atlas. {hint}")
    return regions
