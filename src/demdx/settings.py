"""A study's settings: their names, defaults and checks. `config/README.md` explains them."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    Field,
    PlainSerializer,
    PlainValidator,
    create_model,
    model_validator,
)

from demdx import layout
from demdx.devices import Device
from demdx.errors import InputError
from demdx.evaluation.settings import EvaluationSettings
from demdx.models import METHODS, Method
from demdx.models.borrowed import Borrowed, method_of
from demdx.models.settings import MethodSettings
from demdx.mri.finding.settings import ScanSettings
from demdx.mri.settings import MriSettings
from demdx.selection.inputs import InputSettings
from demdx.selection.settings import Choice, ConversionSettings, PeopleSettings, Sharing
from demdx.simulate.settings import SimulationSettings
from demdx.tables.mapping import load_mapping
from demdx.tables.task import TASKS
from demdx.validation import Strict, suggest

NAME = r"\w[\w.-]*"


def _folder_name(name: str) -> str:
    if not re.fullmatch(NAME, name):
        raise ValueError("This name becomes a folder's: use letters, digits, '_', '-' and '.'.")
    return name


def _method(name: str) -> str:
    if name not in METHODS:
        raise ValueError(f"'{name}' is not a model. {suggest(name, METHODS)}")
    return name


def _listed(given: Any) -> str | Borrowed:
    if isinstance(given, dict | Borrowed):
        return Borrowed.model_validate(given)
    return _method(str(given))


Name = Annotated[str, AfterValidator(_folder_name)]
_Listed = Annotated[str | Borrowed, PlainValidator(_listed), PlainSerializer(lambda one: one)]


class Cohort(ScanSettings):
    format: str | None = None
    role: Literal["train", "external"] = "train"
    simulated: bool = False

    @property
    def is_simulated(self) -> bool:
        return self.simulated or not {self.tables, self.scans}.isdisjoint(layout.SIMULATED_FILES)

    @model_validator(mode="after")
    def _complete(self) -> Self:
        if not self.tables and not self.scans:
            raise ValueError("A cohort needs `tables`, `scans` or both.")
        if self.tables and not self.format:
            raise ValueError("Add the tables' `format`: a built-in one, or a mapping file's path.")
        if (self.scan_ids or self.scan_sequence) and not self.is_searched:
            raise ValueError("`scan_ids` and `scan_sequence` apply when `scans` is a folder.")
        return self


# A section for each method that has settings.
_SECTIONS: dict[str, Any] = {
    name: (method.settings, method.settings())
    for name, method in METHODS.items()
    if method.settings.model_fields
}
if TYPE_CHECKING:
    MethodSections = Strict
else:
    MethodSections = create_model("MethodSections", __base__=Strict, **_SECTIONS)


class Analysis(MethodSections):
    task: Literal["diagnosis", "conversion"] = "diagnosis"
    conversion: ConversionSettings = ConversionSettings()
    people: PeopleSettings = PeopleSettings()
    inputs: InputSettings = InputSettings()
    listed: list[_Listed] = Field(["transformer"], alias="models", min_length=1)

    @model_validator(mode="after")
    def _fit_for_task(self) -> Self:
        sources: dict[str, Path] = {}
        for one in (one for one in self.listed if isinstance(one, Borrowed)):
            if sources.setdefault(one.stem, one.source) != one.source:
                raise ValueError(f"Two model folders are called {one.stem}. Give each a `name`.")
            if one.folder.manifest.task != TASKS[self.task]:
                raise ValueError(f"The model in {one.source} is not for the task of {self.task}.")
        for model, method in self.methods.items():
            if self.task not in method.tasks:
                raise ValueError(f"{model} cannot learn {self.task}. Take it out of `models`.")
        return self

    @property
    def parents(self) -> dict[str, Borrowed | None]:
        """Name each model once, with the other lab's model that it comes from, if any."""
        parents: dict[str, Borrowed | None] = {}
        for one in self.listed:
            parents |= one.models() if isinstance(one, Borrowed) else {one: None}
        return parents

    @property
    def models(self) -> list[str]:
        return list(self.parents)

    @property
    def methods(self) -> dict[str, Method]:
        return {model: method_of(model, parent) for model, parent in self.parents.items()}

    @property
    def untouched(self) -> dict[str, Borrowed]:
        return {model: one for model, one in self.parents.items() if one and one.adapt == "none"}

    @property
    def saved(self) -> list[str]:
        """The models that get a folder of their own."""
        return [m for m, method in self.methods.items() if method.saved and m not in self.untouched]

    @property
    def needing_scans(self) -> dict[str, dict[str, Any]]:
        """The settings of each model that cannot be fitted without enough scans."""
        return {m: self.model_settings(m) for m, method in self.methods.items() if method.check}

    @property
    def choice(self) -> Choice:
        conversion = self.conversion if self.task == "conversion" else None
        theirs = (one.folder.manifest.inputs for one in self.untouched.values())
        return Choice(
            people=self.people,
            inputs=self.inputs,
            wanted=[one.name for inputs in theirs for one in inputs if one.used],
            conversion=conversion,
            trains=len(self.untouched) < len(self.models),
        )

    def section(self, model: str) -> MethodSettings:
        parent = self.parents.get(model)
        if parent and parent.adapt != "finetune":
            return MethodSettings()
        return getattr(self, parent.folder.manifest.method if parent else model, MethodSettings())

    def model_settings(self, model: str) -> dict[str, Any]:
        return self.section(model).model_dump(mode="json")


_ANALYSIS_KEYS = {name: field.alias or name for name, field in Analysis.model_fields.items()}


class Study(Analysis, Sharing):
    """The main analysis, with what all analyses share."""

    seed: int = Field(0, ge=0, lt=2**31)
    device: Device = "auto"
    cohorts: dict[Name, Cohort] = Field(min_length=1)
    crosswalk: bool = True
    mri: MriSettings = MriSettings()
    evaluation: EvaluationSettings = EvaluationSettings()
    simulation: SimulationSettings = SimulationSettings()
    analyses: dict[Name, Analysis] = {}

    @model_validator(mode="before")
    @classmethod
    def _inherit(cls, given: Any) -> Any:
        """Complete each named analysis from the main one, key by key within each section."""
        if not isinstance(given, dict) or not isinstance(given.get("analyses"), dict):
            return given
        main = {key: given[key] for key in _ANALYSIS_KEYS.values() if key in given}
        analyses = {name: _override(main, own) for name, own in given["analyses"].items()}
        return given | {"analyses": analyses}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if layout.MAIN in self.analyses:
            raise ValueError(f"The analysis name '{layout.MAIN}' is taken. Choose another.")
        for name, cohort in self.cohorts.items():
            if (cohort.role == "external" or self.untouched) and name in ("test", "cv"):
                raise ValueError(f"The name '{name}' is taken. Give the external cohort another.")
        if self.split.is_single and (self.evaluation.folds or 1) > 1:
            raise ValueError("A split by date or with a fixed test is single. Remove `folds`.")
        if len({cohort.is_simulated for cohort in self.cohorts.values()}) > 1:
            raise ValueError("Simulated and real cohorts cannot share a study. Remove one kind.")
        for analysis in self.every_analysis.values():
            for one in analysis.untouched.values():
                one.check_settings(self.crosswalk, self.mri if self.scanned else None)
        return self

    @property
    def every_analysis(self) -> dict[str, Analysis]:
        main = Analysis(**{key: getattr(self, name) for name, key in _ANALYSIS_KEYS.items()})
        return {layout.MAIN: main, **self.analyses}

    @property
    def sharing(self) -> Sharing:
        return Sharing(**{key: getattr(self, key) for key in Sharing.model_fields})

    @property
    def roles(self) -> dict[str, str]:
        """The cohorts that have tables, with their roles."""
        return {name: cohort.role for name, cohort in self.cohorts.items() if cohort.tables}

    @property
    def scanned(self) -> dict[str, ScanSettings]:
        """The cohorts that have scans, with only the settings that finding them depends on."""
        fields = ScanSettings.model_fields
        return {
            name: ScanSettings(**{key: getattr(cohort, key) for key in fields})
            for name, cohort in self.cohorts.items()
            if cohort.scans
        }

    def table_files(self, name: str) -> list[Path]:
        """List the files that a cohort's harmonization depends on, its mapping file among them."""
        cohort = self.cohorts[name]
        if not cohort.tables or not cohort.format:
            raise InputError(f"The cohort {name} has no `tables`.")
        own_mapping = [path for path in [Path(cohort.format)] if path.is_file()]
        return own_mapping + load_mapping(cohort.format).files(cohort.tables)


def load_study(config: Any, source: object) -> Study:
    """Check the settings and the mappings that they name. No table or scan is opened."""
    study = Study.checked(config, source)
    for name, cohort in study.cohorts.items():
        if cohort.format:
            try:
                load_mapping(cohort.format)
            except InputError as error:
                raise InputError(f"{source}, at cohorts.{name}.format: {error}") from None
    return study


def read_study(config: Path) -> Study:
    try:
        return load_study(yaml.safe_load(config.read_bytes()), config)
    except yaml.YAMLError as error:
        raise InputError(f"{config} is not valid YAML: {error}") from None


def _override(main: dict[str, Any], own: Any) -> Any:
    if not isinstance(own, dict):
        return main if own is None else own
    return main | {
        key: main[key] | value
        if isinstance(value, dict) and isinstance(main.get(key), dict)
        else value
        for key, value in own.items()
    }
