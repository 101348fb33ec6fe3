"""Opening a model folder, which may have come from another lab. None of its content is run."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import ValidationError

from demdx.errors import InputError
from demdx.fingerprints import file_sha256
from demdx.models import METHODS, Method
from demdx.models.manifest import FORMAT_VERSION, Manifest

if TYPE_CHECKING:
    from demdx.models.interface import SavedModel

MANIFEST = "manifest.json"
CHECKSUMS = "SHA256SUMS"  # As `sha256sum` writes them.
CARD = "card.html"  # Not among the checksums, since authors may add to it.


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    manifest: Manifest

    @classmethod
    def open(cls, path: Path) -> Self:
        """Check every file and read the manifest. The method is imported when `model` is used."""
        if not (path / MANIFEST).is_file():
            raise InputError(
                f"{path} is not a model folder, or is damaged: it has no {MANIFEST}. "
                "Name a folder such as results/models/transformer."
            )
        text = (path / MANIFEST).read_bytes()
        _check_version(path, text)
        _check_files(path)
        try:
            manifest = Manifest.model_validate_json(text)
        except ValidationError as error:
            place = ".".join(map(str, error.errors()[0]["loc"]))
            raise _damaged(path, f"{MANIFEST} is wrong at {place}") from None
        if manifest.method not in METHODS or not METHODS[manifest.method].saved:
            raise _newer(path, f"its method is '{manifest.method}'")
        return cls(path, manifest)

    @property
    def method(self) -> Method:
        return METHODS[self.manifest.method]

    @cached_property
    def digest(self) -> str:
        """A short name for exactly this model, wherever the folder is."""
        return file_sha256(self.path / CHECKSUMS)[:12]

    @cached_property
    def model(self) -> "SavedModel":
        from demdx.models.adaptation import load_model

        self.method.load()  # A library that is not installed is no fault of the folder's.
        try:
            return load_model(self.method, self.path)
        except Exception as error:  # Each method's library has errors of its own.
            raise InputError(
                f"The model in {self.path} cannot be loaded ({' '.join(str(error).split()):.200}). "
                f"It is damaged, or needs the version that saved it: {self.manifest.made_by}."
            ) from error


def seal(path: Path, manifest: Manifest) -> None:
    """Write the manifest beside a method's files, and the checksums of them all."""
    (path / MANIFEST).write_text(manifest.model_dump_json(indent=1), "utf-8")
    files = sorted(file for file in path.rglob("*") if file.is_file())
    lines = [
        f"{file_sha256(file)}  {file.relative_to(path).as_posix()}\n"
        for file in files
        if file != path / CHECKSUMS and file.name != CARD
    ]
    (path / CHECKSUMS).write_text("".join(lines), "utf-8")


def _check_version(path: Path, text: bytes) -> None:
    try:
        version = int(json.loads(text)["format_version"])
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise _damaged(path, f"{MANIFEST} cannot be read") from None
    if version > FORMAT_VERSION:
        raise _newer(path, f"its format is {version}, and this one reads up to {FORMAT_VERSION}")


def _check_files(path: Path) -> None:
    if not (path / CHECKSUMS).is_file():
        raise _damaged(path, f"{CHECKSUMS} is missing")
    lines = (path / CHECKSUMS).read_text("utf-8", "replace").splitlines()
    digests = {name: digest for digest, _, name in (line.partition("  ") for line in lines)}
    if MANIFEST not in digests:
        raise _damaged(path, f"{CHECKSUMS} does not list {MANIFEST}")
    present = {file.relative_to(path).as_posix() for file in path.rglob("*") if file.is_file()}
    for name, digest in digests.items():
        if name not in present:
            raise _damaged(path, f"{name} is missing")
        if file_sha256(path / name) != digest:
            raise _damaged(path, f"{name} is not as it was saved")
    # Copying one model over another leaves the files that only the first had, to be loaded too.
    kinds = {Path(name).suffix for name in digests} - {""}
    for name in sorted(present - digests.keys()):
        if Path(name).suffix in kinds and not Path(name).name.startswith("."):
            raise InputError(f"The model in {path} was not saved with {name}. Move that file out.")


def _damaged(path: Path, problem: str) -> InputError:
    return InputError(f"The model folder {path} is damaged: {problem}. Copy it again, whole.")


def _newer(path: Path, sign: str) -> InputError:
    return InputError(f"The model in {path} is from a newer version of demdx: {sign}. Upgrade.")
