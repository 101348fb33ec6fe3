"""What a cohort's settings say about finding its scans."""

from typing import Annotated, Literal

from pydantic import AfterValidator

from demdx.mri.formats import ARCHIVE, checked_axes
from demdx.validation import Existing, Strict


class ScanSettings(Strict):
    scans: Existing | None = None
    tables: Existing | None = None
    scan_ids: Existing | None = None
    scan_sequence: Literal["T1w", "T2w", "FLAIR", "SWI"] | None = None
    scan_axes: Annotated[str, AfterValidator(checked_axes)] | None = None

    @property
    def is_searched(self) -> bool:
        """Whether `scans` is a folder or an archive, and not a list."""
        return bool(self.scans and (self.scans.is_dir() or ARCHIVE.search(self.scans.name)))
