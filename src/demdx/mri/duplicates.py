"""Finding the same image, or the same brain, filed under two people."""

from typing import Any

import numpy as np
import pandas as pd

SAME_BRAIN = 0.84  # The share of two signatures' bits that agree. Strangers reach 0.69, SD 0.02.
BLOCK = 1000  # Scans compared with all others at once.


def copies(qc: pd.DataFrame) -> dict[int, int]:
    """Map each row to one of another person in its cohort that has the same voxels."""
    pairs: dict[Any, Any] = {}
    repeated = qc[qc["voxels"].notna() & qc.duplicated(["cohort", "voxels"], keep=False)]
    for _, group in repeated.groupby(["cohort", "voxels"])["participant_id"]:
        people = group.drop_duplicates()
        if len(people) > 1:
            first, second = people.index[:2]
            pairs |= {row: second if one == people[first] else first for row, one in group.items()}
    return pairs


def look_alikes(qc: pd.DataFrame) -> dict[int, int]:
    """Map each row to the likest of another person, if their folds are as alike as one brain's."""
    signed = qc[qc["signature"].notna()]
    if signed.empty:
        return {}
    packed = np.frombuffer(bytes.fromhex("".join(signed["signature"])), np.uint8)
    signs = np.unpackbits(packed).reshape(len(signed), -1).astype(np.float32) * 2 - 1
    person = signed.groupby(["cohort", "participant_id"]).ngroup().to_numpy()
    pairs: dict[int, int] = {}
    for start in range(0, len(signed), BLOCK):
        block = slice(start, start + BLOCK)
        agreement = (signs[block] @ signs.T / signs.shape[1] + 1) / 2
        agreement[person[block, None] == person] = 0
        alike = agreement.max(axis=1) >= SAME_BRAIN
        others = signed.index[agreement.argmax(axis=1)]
        pairs |= dict(zip(signed.index[block][alike], others[alike], strict=True))
    return pairs
