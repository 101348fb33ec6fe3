"""The public tables, each as one question, and their folds."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold

from demdx.models.interface import People
from demdx.tables.dictionary import Variable
from demdx.tables.task import DIAGNOSIS

FOLDS = 5
ASKED = "DE"  # Whatever the question, it is the only label, so each method fits it once.
UDS_NAMES = {"M/F": "SEX", "Gender": "SEX", "Age": "NACCAGE", "MMSE": "NACCMMSE"}  # For `bayesnet`.


def real_tables(data: Path) -> dict[str, People]:
    first = pd.read_csv(data / "oasis/oasis_cross-sectional.csv", index_col="ID")
    first = first[(first["Age"] >= 60) & first["CDR"].notna()]
    thickness = pd.read_csv(data / "oasis/antsThickness.csv", index_col="Subject")
    thickness = thickness.rename(lambda name: name[:13])
    second = pd.read_csv(data / "oasis/oasis_longitudinal.csv").query("Visit == 1")
    eeg = pd.read_csv(data / "ds004504/participants.tsv", sep="\t").query("Group != 'C'")
    shared = ["M/F", "Age", "SES", "MMSE", "eTIV", "nWBV", "ASF"]
    plain, impaired = first[[*shared, "Educ"]], first["CDR"] > 0
    return {
        "OASIS-1": question(plain, impaired),
        "OASIS-1 with thickness": question(plain.join(thickness), impaired),
        "OASIS-2": question(second[[*shared, "EDUC"]], second["CDR"] > 0),
        "ds004504, AD against FTD": question(eeg[["Gender", "Age", "MMSE"]], eeg["Group"] == "A"),
    }


def own_table(path: str, answer: str) -> People:
    """Read a CSV file in which every column is an input but `answer`, which has two values."""
    table = pd.read_csv(path).dropna(subset=answer)
    return question(table.drop(columns=answer), table[answer] == table[answer].max())


def question(inputs: pd.DataFrame, answer: pd.Series) -> People:
    table = inputs.reset_index(drop=True).rename(columns=UDS_NAMES)
    texts = table.select_dtypes(exclude="number").columns
    for name in texts:  # Backwards, so that men are 1 and women 2, as in the UDS.
        table[name] = table[name].rank(method="dense", ascending=False)
    variables = [Variable(n, "table", "category" if n in texts else "number") for n in table]
    labels = pd.DataFrame({ASKED: answer.to_numpy(float)}).reindex(columns=DIAGNOSIS.labels)
    return People(DIAGNOSIS, variables, table.astype(float), labels, [[] for _ in table.index])


def folds(people: People, seed: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Yield who trains, validates and is tested, in the pipeline's 3:1:1."""
    splitter = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    parts = [part for _, part in splitter.split(people.table, people.labels[ASKED])]
    for fold in range(FOLDS):
        test, validation, *train = parts[fold:] + parts[:fold]
        yield np.concatenate(train), validation, test
