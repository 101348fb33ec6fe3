"""The labels that models learn, and how they are related."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Task:
    """Each person is at exactly one stage. Only people at the last stage have causes."""

    stages: tuple[str, ...]
    causes: tuple[str, ...]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.stages + self.causes


LABEL_NAMES = {
    "NC": "Normal cognition",
    "MCI": "Mild cognitive impairment",
    "DE": "Dementia",
    "AD": "Alzheimer's disease",
    "LBD": "Lewy body disease",
    "VD": "Vascular brain injury",
    "PRD": "Prion disease",
    "FTD": "Frontotemporal degeneration",
    "NPH": "Normal pressure hydrocephalus",
    "SEF": "Systemic and external factors",
    "PSY": "Psychiatric conditions",
    "TBI": "Traumatic brain injury",
    "ODE": "Other causes",
    "STABLE": "Stable MCI",
    "CONVERTER": "Conversion to Alzheimer's dementia",
}
DIAGNOSIS = Task(stages=tuple(LABEL_NAMES)[:3], causes=tuple(LABEL_NAMES)[3:13])
CONVERSION = Task(stages=("STABLE", "CONVERTER"), causes=())
TASKS = {"diagnosis": DIAGNOSIS, "conversion": CONVERSION}
EVERY_TASK = Task(DIAGNOSIS.stages + CONVERSION.stages, DIAGNOSIS.causes)  # For what serves both.
