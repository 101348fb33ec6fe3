"""Whether predictions agree with ratings, biomarkers and autopsy, as Xue and Qiu et al. test it."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from demdx.evaluation import significance as tests
from demdx.evaluation.estimates import Row
from demdx.evaluation.significance import Groups, Test
from demdx.tables.task import DIAGNOSIS

Levels = Callable[["pd.Series[float]"], dict[str, "pd.Series[bool]"]]
KEYS = ["topic", "evidence", "column", "score", "stage"]
TEST_COLUMNS = ["test", "between", "statistic", "p", "auroc", "n", "is_input", "note"]
GROUP_COLUMNS = ["level", "people", "lower_quartile", "median", "upper_quartile"]
SEVERITY = "severity"  # The expected stage, from 0 (NC) to 2 (dementia), like Qiu's DEMO score.
EVERY_STAGE = "all"


def above(cutoff: float) -> Levels:
    return lambda values: {"negative": values <= cutoff, "positive": values > cutoff}


def below(cutoff: float) -> Levels:
    return lambda values: {"negative": values >= cutoff, "positive": values < cutoff}


def graded(*ranges: tuple[float, float]) -> Levels:
    return lambda values: {str(n): values.between(*ends) for n, ends in enumerate(ranges)}


def bands(*ranges: tuple[float, float]) -> Levels:
    names = [f"{low:g}" if low == high else f"{low:g} to {high:g}" for low, high in ranges]
    return lambda values: {n: values.between(*ends) for n, ends in zip(names, ranges, strict=True)}


_PRESENT = above(0)


@dataclass(frozen=True)
class Check:
    evidence: str
    column: str
    score: str  # A label, or SEVERITY.
    levels: Levels = _PRESENT
    tests: tuple[Test, ...] = (tests.higher,)
    years_to_death: float | None = None  # The most that may pass after the visit.
    stages: tuple[str, ...] = (EVERY_STAGE, *DIAGNOSIS.stages)


_CDR = bands(*((grade, grade) for grade in (0, 0.5, 1, 2, 3)))
_BOXES = bands((0, 0), (0.5, 2), (2.5, 4), (4.5, 9), (9.5, 18))
_ORDERED = (tests.kruskal_and_dunn, tests.trend)
_ABC = (tests.anova_and_tukey, tests.trend)
_AUTOPSY = {
    "AD": {
        "NPTHAL": "Thal phase above 0",
        "NACCBRAA": "Braak stage above 0",
        "NACCNEUR": "Neuritic plaques",
        "NPADNC": "AD neuropathologic change",
        "NACCAMY": "Amyloid angiopathy",
        "NACCARTE": "Arteriolosclerosis",
    },
    "VD": {"NPOLD": "Old microinfarcts", "NACCARTE": "Arteriolosclerosis"},
    "FTD": {"NPFTDTDP": "TDP-43 pathology"},
    "LBD": {"NACCLEWY": "Lewy body pathology"},
}
CHECKS = {
    "Clinical ratings": [
        Check("Global CDR", "CDRGLOB", "DE", _CDR, _ORDERED),
        Check("CDR sum of boxes", "CDRSUM", "DE", _BOXES, _ORDERED),
        Check("MCI due to AD", "mci_due_to_ad", "AD", tests=(tests.different,), stages=("MCI",)),
    ],
    "Biomarkers": [
        Check("Amyloid PET", "AMYLPET", "AD"),
        Check("Centiloids above 20", "centiloids", "AD", above(20), (tests.higher_if_normal,)),
        Check("CSF amyloid", "AMYLCSF", "AD"),
        Check("Tau PET", "TAUPETAD", "AD"),
        Check("Tau SUVr above 1.74", "tau_suvr", "AD", above(1.74)),
        Check("CSF tau", "CSFTAU", "AD"),
        Check("FDG PET pattern of AD", "FDGAD", "AD"),
        Check("FDG SUVr below 1.21", "fdg_suvr", "AD", below(1.21)),
        Check("Hippocampal atrophy", "HIPPATR", "AD"),
        Check("FDG PET pattern of FTD", "FDGFTLD", "FTD"),
        Check("MRI pattern of FTD", "MRFTLD", "FTD"),
        Check("DaTscan", "DATSCAN", "LBD"),
    ],
    "Neuropathology": [
        *(
            Check(evidence, column, label, years_to_death=3)
            for label, findings in _AUTOPSY.items()
            for column, evidence in findings.items()
        ),
        Check("A score", "NPTHAL", SEVERITY, graded((0, 0), (1, 2), (3, 3), (4, 5)), _ABC, 2),
        Check("B score", "NACCBRAA", SEVERITY, graded((0, 0), (1, 2), (3, 4), (5, 6)), _ABC, 2),
        Check("C score", "NACCNEUR", SEVERITY, graded((0, 0), (1, 1), (2, 2), (3, 3)), _ABC, 2),
    ],
}
SOURCES = [
    *dict.fromkeys(check.column for some in CHECKS.values() for check in some),
    *("visit_date", "NACCYOD", "NACCMOD"),
]


def evidence_rows(people: pd.DataFrame, inputs: Collection[str], minimum: int) -> Iterator[Row]:
    """Yield a row for each test, or for why there is none, and one for each `level` tested."""
    scores = {label: people[f"p_{label}"].to_numpy(float) for label in DIAGNOSIS.labels}
    scores[SEVERITY] = np.nan_to_num(scores["MCI"]) + 2 * scores["DE"]
    years, stage_of = years_to_death(people).to_numpy(), people["stage"].to_numpy()
    for topic, check in ((topic, check) for topic, some in CHECKS.items() for check in some):
        score = scores[check.score]
        levels = {k: v.to_numpy() for k, v in check.levels(people[check.column]).items()}
        recorded = np.any(list(levels.values()), axis=0)
        timely = recorded & (years <= check.years_to_death if check.years_to_death else True)
        obstacle = _obstacle(check, recorded.any(), timely.any(), not np.isnan(score).all())
        for stage in check.stages[:1] if obstacle else check.stages:
            chosen = timely & ~np.isnan(score) & ((stage_of == stage) | (stage == EVERY_STAGE))
            groups = {name: score[chosen & members] for name, members in levels.items()}
            cells = topic, check.evidence, check.column, check.score, stage
            keys = dict(zip(KEYS, cells, strict=True)) | {"is_input": check.column in inputs}
            rows = [{"note": obstacle}] if obstacle else _compare(groups, check, minimum)
            yield from (keys | row for row in rows)


def years_to_death(people: pd.DataFrame) -> "pd.Series[float]":
    """Count from the visit to the middle of the month of death, or of its year if that is all."""
    visit = pd.to_datetime(people["visit_date"]).dt
    death = people["NACCYOD"] + (people["NACCMOD"].fillna(6.5) - 0.5) / 12
    return (death - visit.year - visit.day_of_year / 365.25).astype(float)


def _obstacle(check: Check, recorded: bool, timely: bool, covered: bool) -> str | None:
    if not recorded:
        return "not recorded"
    if not timely:
        return f"nobody is known to have died within {check.years_to_death:g} years of the visit"
    return None if covered else "not covered by the model"


def _compare(groups: Groups, check: Check, minimum: int) -> Iterator[Row]:
    groups = {level: scores for level, scores in groups.items() if len(scores) >= minimum}
    if len(groups) < 2:
        yield {"note": f"no two groups of {minimum} people"}
        return
    sizes: Row = {"n": sum(map(len, groups.values()))}
    if len(groups) == 2:
        sizes["auroc"] = tests.chance_of_higher(groups)
    for test in check.tests:
        yield from (row | sizes for row in test(groups))
    for level, scores in groups.items():
        cells = level, len(scores), *np.quantile(scores, [0.25, 0.5, 0.75])
        yield dict(zip(GROUP_COLUMNS, cells, strict=True))
