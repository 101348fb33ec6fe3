"""When a shortcut comes near a model."""

import pandas as pd

from demdx.evaluation.questions import CAUSES, STAGES

PREVALENCE, DEMENTIA_KNOWN = "prevalence", "knowing who has dementia"
NEAR = 0.75  # Of the way from chance to the model's AUROC.
SURE = 4  # Standard errors above chance: many are looked at, and pooled folds scatter more.
KEYS = ["set", "label", "metric"]


def near_shortcuts(shortcuts: pd.DataFrame, metrics: pd.DataFrame, minimum: int) -> pd.DataFrame:
    """Return the rows of `shortcuts` that come near one model's `metrics`, with its `model_value`.

    Only stages, and causes among people with dementia, are judged.
    """
    judged = pd.DataFrame(
        [(label, "auroc" + f.suffix) for f in (STAGES, CAUSES) for label in f.labels],
        columns=["label", "metric"],
    )
    theirs = metrics[[*KEYS, "value"]].rename(columns={"value": "model_value"})
    rows = shortcuts.merge(judged).merge(theirs, on=KEYS)
    gain = rows["value"] - 0.5
    error = ((rows["n"] + 1) / (12 * rows["positives"] * rows["negatives"])) ** 0.5  # By chance.
    return rows[
        ~rows["shortcut"].isin([PREVALENCE, DEMENTIA_KNOWN])
        & (rows[["positives", "negatives"]].min(axis=1) >= minimum)
        & (gain > SURE * error)
        & (gain >= NEAR * (rows["model_value"] - 0.5))
    ]
