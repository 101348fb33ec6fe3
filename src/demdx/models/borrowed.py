"""Another lab's model in a study's `models:`. Loading this imports nothing heavy."""

import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from demdx import layout
from demdx.errors import InputError
from demdx.models import METHODS, Method
from demdx.models.folder import CHECKSUMS, ModelFolder
from demdx.models.manifest import Manifest
from demdx.models.recipe import check_recipe
from demdx.mri.settings import MriSettings
from demdx.validation import Existing, Strict

ENDINGS = {"none": "untouched", "recalibrate": "recalibrated", "finetune": "finetuned"}
DONE = {
    "none": "was applied as it came, with its own thresholds",
    "recalibrate": "was recalibrated on the training people, by a slope and offsets",
    "finetune": "was fine-tuned on the training people, by rescaling its logits and adding to them",
}

WORD = re.compile(r"\w+")

_open = cache(ModelFolder.open)


class Borrowed(Strict):
    source: Existing = Field(alias="from")
    adapt: Literal["none", "recalibrate", "finetune"] = "none"
    name: str | None = Field(None, pattern=r"^\w[\w.-]*$")  # Of its results; else the folder's.

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if self.source.resolve().is_relative_to(layout.RESULTS.resolve()):
            raise ValueError(f"The study may rewrite {self.source}. Copy it out of `results`.")
        try:
            method = self.folder.method
        except InputError as error:
            raise ValueError(str(error)) from None
        if self.adapt == "finetune" and not method.finetunes:
            raise ValueError(f"{method.title} cannot be fine-tuned. Use `adapt: recalibrate`.")
        return self

    @property
    def folder(self) -> ModelFolder:
        return _open(self.source.resolve())

    @property
    def checksums(self) -> Path:
        """The one file that changes whenever the model does."""
        return self.source / CHECKSUMS

    @property
    def stem(self) -> str:
        return self.name or "-".join(WORD.findall(self.folder.path.name)) or "model"

    @property
    def lineage(self) -> str:
        """Name the model, for those that are adapted from it."""
        own = self.folder.manifest
        trained = f"trained on about {own.people:,} {own.who} from {', '.join(own.cohorts)}"
        earlier = f" (itself adapted from {own.parent})" if own.parent else ""
        return f"{own.method} {self.folder.digest}, {trained}{earlier}"

    @property
    def method(self) -> Method:
        """The parent's method, with a check of its inputs in place of its own analyses."""
        untouched = self.adapt == "none"
        return replace(
            self.folder.method,
            title=f"{self.stem}, {ENDINGS[self.adapt]}",
            description=f"Another study's model, {self.lineage}, {DONE[self.adapt]}.",
            scans=self.folder.method.scans if self._reads_scans else None,
            builds_on=(),
            check="",
            probe="demdx.explain.shift" * untouched,
            view="demdx.reports.methods.borrowed" * untouched,
        )

    @property
    def _reads_scans(self) -> bool:
        return bool(self.folder.manifest.scans and self.folder.manifest.scans.read)

    def check_settings(self, crosswalk: bool, mri: MriSettings | None) -> None:
        """Refuse a study whose tables or scans would not be prepared as the model's were."""
        manifest = self.folder.manifest
        if manifest.crosswalk != crosswalk:
            needed = str(manifest.crosswalk).lower()
            raise ValueError(f"The model in {self.source} needs `crosswalk: {needed}`. Set it.")
        if mri and manifest.scans:
            try:
                check_recipe(manifest.scans, mri, self.source)
            except InputError as error:
                raise ValueError(str(error)) from None

    def handed_down(self, local: Manifest) -> Manifest:
        """Complete an adapted model's manifest, which describes the local people, from this one."""
        own = self.folder.manifest
        theirs = {one.name: one for one in own.inputs if one.used}
        inputs = [
            theirs[one.name]
            if one.name in theirs and not one.overall
            else one.model_copy(update={"used": one.name in theirs})
            for one in local.inputs
        ]
        inherited = {
            "method": own.method,
            "parent": self.lineage,
            "inputs": inputs,
            "scans": own.scans or local.scans,
            "simulated": own.simulated or local.simulated,
            "adapted_to_real": not local.simulated,
        }
        return local.model_copy(update=inherited)

    def models(self) -> dict[str, "Borrowed | None"]:
        """Name this model and, if it is adapted, the untouched and the local one beside it."""
        models: dict[str, Borrowed | None] = {f"{self.stem}-{ENDINGS[self.adapt]}": self}
        if self.adapt != "none":
            models |= self.model_copy(update={"adapt": "none"}).models()
            models[self.folder.manifest.method] = None
        return models


def method_of(model: str, parent: Borrowed | None) -> Method:
    return parent.method if parent else METHODS[model]
