"""Where each scan's results live. The rules and the steps both take their paths from here."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path

from demdx.layout import RESULTS

ROOT, WORK, TOOLS = RESULTS / "mri", RESULTS / "work", RESULTS / "tools"
SPACE = "MNI152NLin6Asym"
SEQUENCES = ("T1w", "T2w", "FLAIR", "SWI")
MEASURED_SEQUENCES = ("T1w", "FLAIR")


def scan_id(cohort: str, participant_id: str, source: str, sequence: str) -> str:
    """Name a scan as `<cohort>/sub-<label>/anat/sub-<label>_acq-<hash>_<sequence>`.

    The hash tells apart scans, and people whose identifiers give the same BIDS label.
    """
    subject = "sub-" + (re.sub(r"^sub-|[^A-Za-z0-9]", "", participant_id)[:64] or "x")
    digest = hashlib.sha256(f"{participant_id}\n{source}".encode()).hexdigest()[:10]
    return f"{cohort}/{subject}/anat/{subject}_acq-{digest}_{sequence}"


@dataclass(frozen=True)
class ScanFiles:
    """The results of one scan, as BIDS derivatives under `root`."""

    scan: str
    root: Path = ROOT

    @property
    def sequence(self) -> str:
        return self.scan.rpartition("_")[2]

    @property
    def status(self) -> Path:
        """Always written, and last. The other files exist only as far as the scan got."""
        return self.root / f"{self.scan}.status.json"

    @property
    def stripped(self) -> Path:
        """The status of SynthStrip's job."""
        return WORK / f"{self.scan}.stripped.json"

    @property
    def registered(self) -> Path:
        """The status of FSL's job."""
        return WORK / f"{self.scan}.registered.json"

    @property
    def preparation(self) -> list[Path]:
        """The statuses of the jobs that may have prepared it, in order."""
        return [self.stripped, self.registered, self.status]

    @property
    def embedded(self) -> Path:
        """The status of the job that embeds it."""
        return self.root / f"{self.scan}.embedded.json"

    @property
    def embedding(self) -> Path:
        return self.root / f"{self.scan}.embedding.npy"

    @property
    def measured(self) -> Path:
        """The status of the job that measures it."""
        return self.root / f"{self.scan}.measured.json"

    @property
    def corrected(self) -> Path:
        return self._named(f"space-{SPACE}_desc-biascorrected_{self.sequence}.nii.gz")

    @property
    def grey_matter(self) -> Path:
        return self._named(f"space-{SPACE}_label-GM_desc-modulated_probseg.nii.gz")

    @property
    def smoothed_grey_matter(self) -> Path:
        return self._named(f"space-{SPACE}_label-GM_desc-smoothed_probseg.nii.gz")

    @property
    def jacobian(self) -> Path:
        return self._named(f"space-{SPACE}_desc-jacobian_{self.sequence}.nii.gz")

    @property
    def warp(self) -> Path:
        return self._named(f"space-{SPACE}_desc-warp_xfm.nii.gz")

    @property
    def labels(self) -> Path:
        """The person's own regions, on the grid of `image`."""
        return self._named(f"space-{SPACE}_dseg.nii.gz")

    def tissue(self, name: str) -> Path:
        """The share of each voxel of `image` that is GM, WM or CSF."""
        return self._named(f"space-{SPACE}_label-{name}_probseg.nii.gz")

    @property
    def lesions(self) -> Path:
        return self._named(f"space-{SPACE}_label-WMH_mask.nii.gz")

    @property
    def overlay(self) -> Path:
        return self.root / f"{self.scan}.measured.png"

    @property
    def picture(self) -> Path:
        return self.root / f"{self.scan}.png"

    @property
    def image(self) -> Path:
        return self._named(f"space-{SPACE}_desc-preproc_{self.sequence}.nii.gz")

    @property
    def sidecar(self) -> Path:
        return self._named(f"space-{SPACE}_desc-preproc_{self.sequence}.json")

    @property
    def mask(self) -> Path:
        return self._named(f"space-{SPACE}_desc-brain_mask.nii.gz")

    @property
    def matrix(self) -> Path:
        return self._named(f"from-{self.sequence}_to-{SPACE}_mode-image_xfm.mat")

    @property
    def prepared(self) -> list[Path]:
        return [self.image, self.mask, self.matrix, self.sidecar, self.picture]

    @property
    def maps(self) -> list[Path]:
        """What measuring a T1 or a FLAIR may write."""
        tissues = map(self.tissue, ("GM", "WM", "CSF"))
        warped = [self.grey_matter, self.smoothed_grey_matter, self.jacobian, self.warp]
        return [self.corrected, *tissues, self.labels, *warped, self.lesions, self.overlay]

    def _named(self, ending: str) -> Path:
        return self.root / f"{self.scan.rpartition('_')[0]}_{ending}"
