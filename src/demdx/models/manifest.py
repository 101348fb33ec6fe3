"""All that a model folder says of its model. Every figure in it is about a group of people."""

from collections.abc import Collection
from typing import Protocol, runtime_checkable

from pydantic import BaseModel

from demdx.models import Stage
from demdx.tables.dictionary import Variable
from demdx.tables.task import Task

FORMAT_VERSION = 1
LEVELS = (0.05, 0.25, 0.5, 0.75, 0.95)
COVERAGE = 0.9


@runtime_checkable
class Selective(Protocol):
    """A model that does not read every variable that a training person had."""

    def used_inputs(self) -> Collection[str]: ...


class Spread(BaseModel, frozen=True):
    """An input's values in a group of training people. Counts are rounded, to hide small ones."""

    people: int
    mean: float | None = None  # This and the next three are for numbers.
    sd: float | None = None
    quantiles: list[float | None] = []  # At `LEVELS`; null where too few people lie beyond.
    range: tuple[float, float] | None = None  # The means of the lowest and the highest few.
    shares: dict[float, float] = {}  # Of a category's codes, but for the rare ones.


class Input(BaseModel, frozen=True):
    variable: Variable
    used: bool  # Whether the model reads it.
    codes: list[float] = []  # What the UDS allows: these, or else anything within `limits`.
    limits: tuple[float, float] | None = None
    texts: dict[float, str] | None = None  # For a category of text: the common ones, by code.
    known: float = 0  # The share of training people who have a value.
    strength: float = 0  # The share of the variance of their stage that it explains alone.
    overall: Spread | None = None
    by_label: dict[str, Spread] = {}

    @property
    def name(self) -> str:
        return self.variable.name

    @property
    def title(self) -> str:
        return self.variable.title

    @property
    def allowed(self) -> str:
        if self.texts is not None:
            return ", ".join([*self.texts.values(), "or other text"]).removeprefix("or other ")
        codes = ", ".join(f"{code:g}" for code in self.codes)
        return codes or ("{:g} to {:g}".format(*self.limits) if self.limits else "numbers")


class Band(BaseModel, frozen=True):
    """How often the likeliest answer was right, when its probability was from `low` to `high`."""

    question: str  # `stage` or `cause`.
    low: float
    high: float
    people: int
    right: float


class Population(BaseModel, frozen=True):
    """People who were held out of training, and how the model did on them."""

    name: str  # `test`, `cv`, or an external cohort's.
    cohorts: list[str]
    people: int
    median_age: float | None
    stages: dict[str, float]  # The share at each.
    auroc: dict[str, tuple[float, float, float]]  # With its interval; causes are given dementia.
    bands: list[Band]


class ScanRecipe(BaseModel, frozen=True):
    """How the training people's scans were processed, and so how new ones must be."""

    stages: list[Stage]
    read: bool  # Whether the method reads a scan's files, and not only its measurements.
    strip: str
    registration: str
    weights: str | None  # With `embed`: `published`, `untrained` or `sha256:...`.


class Manifest(BaseModel, frozen=True):
    format_version: int = FORMAT_VERSION
    made_by: str
    method: str  # Its key in `METHODS`.
    parent: str | None = None  # The model that this one was adapted from.
    simulated: bool  # Whether it or a parent was trained on simulated people.
    adapted_to_real: bool = False  # Whether, even so, the people described here are real.
    task: Task
    within_days: int | None = None  # In which a converter converts.
    labels: list[str]  # Those that the model covers.
    cohorts: list[str]  # Those that it was trained on.
    people: int
    prevalence: dict[str, float]  # Among training people; a cause's is given dementia.
    minimum_group: int
    crosswalk: bool
    scans: ScanRecipe | None
    thresholds: dict[str, float]
    # A label is ruled out below its limit. Without one, it had too few people to be ruled out.
    conformal_limits: dict[str, float]
    populations: list[Population]
    inputs: list[Input]

    @property
    def who(self) -> str:
        """The word for the training and held-out people."""
        return "simulated people" if self.simulated and not self.adapted_to_real else "people"

    @property
    def variables(self) -> list[Variable]:
        return [one.variable for one in self.inputs]
