"""A person's inputs on the case page: what they speak for, and how they compare with others'."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from demdx.models.manifest import Input, Spread
from demdx.reports.case import Case
from demdx.tables.answers import meanings

LISTED, COMPARED, CAUSES_COMPARED = 5, 6, 2
NEGLIGIBLE = 0.005


@dataclass(frozen=True)
class Finding:
    title: str
    value: str
    shift: float  # Its Shapley value.


@dataclass(frozen=True)
class Balance:
    """How the findings take a label from `start`, with none known, to its probability."""

    start: float
    supporting: list[Finding]
    opposing: list[Finding]
    rest: float

    @property
    def largest(self) -> float:
        return max((abs(one.shift) for one in self.supporting + self.opposing), default=1)


@dataclass(frozen=True)
class Comparison:
    """A value among each diagnosis's. Places along the scale are from 0 to 100."""

    title: str
    value: str
    shares: dict[str, float | None]  # For a category: who has the same answer, unless few do.
    quantiles: dict[str, list[float | None]]  # For a number, as places.
    place: float = 0
    scale: tuple[float, float] = (0, 0)


def number(value: float) -> str:
    return f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def in_words(one: Input, value: float) -> str:
    if one.texts is not None:
        return one.texts.get(value, "an uncommon answer")
    return meanings(one.variable).get(value, number(value))


def balance(case: Case, label: str) -> Balance:
    explanation = case.explanation
    column = explanation.labels.index(label)
    shifts, inputs = explanation.values[0, :, column], case.manifest.inputs

    def strongest(sign: int) -> Iterator[Finding]:
        for place in np.argsort(-sign * shifts, kind="stable")[:LISTED]:
            if sign * (shift := float(shifts[place])) < NEGLIGIBLE:
                return
            if place == len(inputs):
                yield Finding("MRI", "the scan", shift)
            else:
                one = inputs[place]
                yield Finding(one.title, _value(case, one), shift)

    supporting, opposing = list(strongest(1)), list(strongest(-1))
    rest = float(shifts.sum()) - sum(one.shift for one in supporting + opposing)
    return Balance(float(explanation.baseline[column]), supporting, opposing, rest)


def comparisons(case: Case) -> Iterator[Comparison]:
    """Take the inputs that weigh most in the answer."""
    explanation, causes = case.explanation, case.causes[:CAUSES_COMPARED] if case.cause else []
    labels = [*case.manifest.task.stages, *causes]
    said = np.isin(explanation.labels, [str(case.stage), str(case.cause)])
    weights = np.abs(explanation.values[0, :-1][:, said]).sum(axis=1)
    inputs = (case.manifest.inputs[place] for place in np.argsort(-weights, kind="stable"))
    known = [one for one in inputs if one.name in case.values and one.by_label.keys() & labels]
    for one in known[:COMPARED]:
        spreads = {label: one.by_label[label] for label in labels if label in one.by_label}
        yield _compare(one, case.values[one.name], _value(case, one), spreads)


def unusual(case: Case) -> dict[str, list[str]]:
    """List the values that the model has hardly met, under the reason."""
    found = defaultdict(list)
    for one in (one for one in case.manifest.inputs if one.name in case.values):
        value, overall = case.values[one.name], one.overall
        if overall is None:
            found["Inputs that few training people had"].append(one.title)
        elif overall.range and not overall.range[0] <= value <= overall.range[1]:
            usual = " to ".join(map(number, overall.range))
            found["Outside the training range"].append(f"{one.title}: {number(value)} ({usual})")
        elif not overall.range and value not in overall.shares:
            rare = f"{one.title}: {_value(case, one)}"
            found["Answers that few training people gave"].append(rare)
    return found


def missing(case: Case) -> list[Input]:
    """List the absent inputs, the most telling first. A flag for an impossible test is not one."""
    absent = (one for one in case.manifest.inputs if one.used and one.name not in case.values)
    return sorted((one for one in absent if not one.variable.test), key=lambda one: -one.strength)


def _value(case: Case, one: Input) -> str:
    return in_words(one, case.values[one.name]) + " (converted)" * (one.name in case.converted)


def _compare(one: Input, value: float, words: str, spreads: dict[str, Spread]) -> Comparison:
    if one.variable.kind == "category":
        shares = {label: spread.shares.get(value) for label, spread in spreads.items()}
        return Comparison(one.title, words, shares, {})
    every = [value, *(q for spread in spreads.values() for q in spread.quantiles if q is not None)]
    low, high = min(every), max(every)

    def place(at: float) -> float:
        return round(100 * (at - low) / (high - low), 1) if high > low else 50

    quantiles = {
        label: [None if q is None else place(q) for q in spread.quantiles]
        for label, spread in spreads.items()
    }
    return Comparison(one.title, words, {}, quantiles, place(value), (low, high))
