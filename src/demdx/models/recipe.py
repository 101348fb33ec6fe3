"""Whether scans would be processed as a model's training scans were."""

from pathlib import Path

from demdx.errors import InputError
from demdx.models.manifest import ScanRecipe
from demdx.mri.settings import MriSettings
from demdx.mri.weights import checkpoint_name


def check_recipe(recipe: ScanRecipe, mri: MriSettings, source: Path) -> None:
    pairs: dict[str, tuple[str, str]] = {
        "strip": (recipe.strip, mri.strip),
        "register": (recipe.registration, mri.registration),
    }
    if recipe.weights:
        pairs["weights"] = recipe.weights, _weights(mri)
    for key, (needed, given) in pairs.items():
        if needed != given:
            wanted = needed.replace("sha256:", "the file whose SHA-256 is ")
            raise InputError(
                f"The model in {source} was trained on scans that were processed otherwise: "
                f"`mri.{key}` is {given} here. Set it to {wanted}."
            )


def _weights(mri: MriSettings) -> str:
    if mri.weights in ("published", "untrained"):
        return mri.weights
    return checkpoint_name(Path(mri.weights).expanduser())
