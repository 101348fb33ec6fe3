"""t-SNE maps of people's embeddings, and how much their sites and diagnoses have in common."""

from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.metrics import adjusted_mutual_info_score, mutual_info_score

from demdx.arrays import Floats, Singles
from demdx.evaluation.bins import bin_points
from demdx.evaluation.estimates import Estimator, Row, tabulate
from demdx.storage import write_table

MAPPED = 1000  # People at most: the time grows faster than their number.
CLUSTERS = 10
ORIGINS = ("cohort", "site", "scanner")
MAP_COLUMNS = ["x", "y", "people"]
INFORMATION_COLUMNS = ["information", "adjusted", "n", "note"]


def write_map(
    people: pd.DataFrame,
    embed: Callable[[NDArray[np.intp]], Floats | Singles],
    folder: Path,
    estimator: Estimator,
) -> None:
    """Write `map.parquet` and `map_information.parquet`. `embed` takes values of the index."""
    points: list[Row] = []
    information: list[Row] = []
    people = people.sample(min(MAPPED, len(people)), random_state=estimator.seed).sort_index()
    fewest = max(2 * estimator.minimum, CLUSTERS)
    if len(people) < fewest:
        information.append({"note": f"fewer than {fewest} people have an embedding"})
    elif not np.ptp(vectors := embed(people.index.to_numpy()), axis=0).any():
        information.append({"note": "everyone has the same embedding"})
    else:
        vectors = PCA(min(30, *vectors.shape), random_state=estimator.seed).fit_transform(vectors)
        tsne = TSNE(perplexity=min(30, len(people) // 3), max_iter=500, random_state=estimator.seed)
        plane = tsne.fit_transform(vectors)
        count = min(CLUSTERS, len(people) // estimator.minimum, len(np.unique(vectors, axis=0)))
        clusters = KMeans(count, random_state=estimator.seed).fit_predict(vectors)
        people = people.assign(cluster=clusters, diagnosis=diagnosis(people))
        for by in ("diagnosis", *ORIGINS):
            if people[by].nunique() > 1:
                points += _points(plane, people[by], by, estimator.minimum)
                information.append(mutual_information(people, "cluster", by))
    write_table(tabulate(points, ["by", "group"], MAP_COLUMNS), folder / "map.parquet")
    write_table(information_table(information), folder / "map_information.parquet")


def diagnosis(people: pd.DataFrame) -> "pd.Series[str]":
    """Name Qiu's four classes: NC, MCI, AD, and other dementia."""
    named = people["stage"].mask((people["stage"] == "DE") & (people["label_AD"] == 1), "AD")
    return named.mask((named == "DE") & (people["label_AD"] == 0), "Other dementia")


def mutual_information(people: pd.DataFrame, first: str, second: str) -> Row:
    """In nats, and adjusted for chance, which gives 0 for unrelated groupings and 1 for equal."""
    both = people[[first, second]].dropna()
    row = {"first": first, "second": second, "n": len(both)}
    if (both.nunique() < 2).any():
        return row | {"note": "only one value" if len(both) else "not recorded"}
    codes = [pd.factorize(both[name])[0] for name in (first, second)]
    return row | {
        "information": mutual_info_score(*codes),
        "adjusted": adjusted_mutual_info_score(*codes),
    }


def information_table(rows: list[Row]) -> pd.DataFrame:
    return tabulate(rows, ["first", "second"], INFORMATION_COLUMNS)


def _points(plane: Floats, groups: "pd.Series[str]", by: str, minimum: int) -> Iterator[Row]:
    for group in sorted(groups.dropna().unique()):
        members = plane[(groups == group).to_numpy()]
        for part in bin_points(members, max(minimum, 2)) if len(members) >= minimum else ():
            x, y = part.mean(axis=0)
            yield {"by": by, "group": group, "x": x, "y": y, "people": len(part)}
