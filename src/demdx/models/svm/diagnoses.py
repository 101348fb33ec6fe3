"""Which diagnoses the machines tell apart, and who has each."""

from collections.abc import Sequence

import pandas as pd

from demdx.errors import InputError
from demdx.models.interface import FitOptions, People
from demdx.models.svm.settings import SvmSettings


def diagnosis_of(people: People, diagnoses: Sequence[str]) -> "pd.Series[str]":
    """Name each person's primary diagnosis, or the last stage where that is one of `diagnoses`."""
    last = people.task.stages[-1]
    return people.primary.mask((people.labels[last] == 1) & (last in diagnoses), last)


def choose_diagnoses(train: People, _: People, options: FitOptions) -> tuple[list[str], list[str]]:
    """Return the diagnoses that enough scanned people have, and the others.

    If no cause has enough people, dementia of any cause is one diagnosis.
    """
    people, task = train.scanned(), train.task
    settings = SvmSettings.model_validate(options.settings)
    wanted = [task.stages[0], *(name for name in task.causes if name in settings.causes)]
    if not any((people.primary == name).sum() >= settings.fewest for name in wanted[1:]):
        wanted.append(task.stages[-1])
    counts = diagnosis_of(people, wanted).value_counts().reindex(wanted, fill_value=0)
    kept = [name for name in wanted if counts[name] >= settings.fewest]
    if len(kept) < 2:
        raise InputError(
            f"{options.name} needs two diagnoses with usable T1 scans of {settings.fewest} training"
            f" people each, and has {', '.join(f'{name} {n}' for name, n in counts.items())}."
            " Add scans, lower `svm.fewest`, or take it out of `models`."
        )
    return kept, [name for name in wanted if name not in kept]
