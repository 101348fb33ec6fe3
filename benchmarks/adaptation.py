"""Another lab's transformer at simulated clinics of 400, with other prevalences and shifted scores.

Every setting is the default, so the figures are from five folds. Causes are given dementia.
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import pandas as pd
from clinics import calibration_error, mean_over_labels, parent_model, shifted_clinic
from sklearn.metrics import log_loss, roc_auc_score
from studies import choose, train

THEIRS, OURS, SEEDS = 3000, 400, (11, 12, 13)


def main() -> None:
    measures = {"calibration": calibration_error, "log loss": log_loss, "AUROC": roc_auc_score}
    found = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        parent = parent_model(Path(folder), THEIRS)
        models = [{"from": str(parent), "adapt": how} for how in ("recalibrate", "finetune")]
        for seed in SEEDS:
            train(study := choose({"cohorts": shifted_clinic(OURS, seed), "models": models}))
            for model in study.models:
                found[model, seed] = {k: mean_over_labels(m, model) for k, m in measures.items()}
    table = pd.DataFrame(found).T.sort_index()
    print(table.round(3), table.groupby(level=0).mean().round(3), sep="\n\n")
    errors, losses = (table[name].unstack() for name in ("calibration", "log loss"))
    repaired = errors.loc["big-recalibrated"] < errors.loc["big-untouched"] / 2
    best = losses.loc["big-finetuned"] < losses.loc[["big-untouched", "transformer"]].min()
    sys.exit(not (repaired & best).all())


if __name__ == "__main__":
    main()
