"""Where results live in a study folder. Scans' own files are in `demdx.mri.files`."""

from dataclasses import dataclass
from pathlib import Path

RESULTS = Path("results")
SIMULATED_NACC = RESULTS / "simulated/nacc.csv"
SIMULATED_EXTERNAL = RESULTS / "simulated/external.csv"
SIMULATED_SCANS = RESULTS / "simulated/scans.tsv"
SIMULATED_READERS = RESULTS / "simulated/readers.csv"
SIMULATED_FILES = (SIMULATED_NACC, SIMULATED_EXTERNAL, SIMULATED_SCANS, SIMULATED_READERS)
SIMULATED_TRUTH = RESULTS / "simulated/truth.parquet"
SIMULATED_HEADS = RESULTS / "simulated/heads"
FOUND_SCANS = RESULTS / "mri/found.json"
GOOD_SCANS = RESULTS / "mri/good.json"
EMBEDDINGS = RESULTS / "mri/embeddings.parquet"
MEASURED_SCANS = RESULTS / "mri/measured.json"
MEASUREMENTS = RESULTS / "mri/measurements.parquet"
REGIONS = RESULTS / "mri/regions.parquet"
LEFT_OUT_SCANS = RESULTS / "mri/left_out.json"
LISTINGS = RESULTS / "work/listings.json"
QC = RESULTS / "mri/qc.parquet"
REVIEW = RESULTS / "mri/index.html"
UNMATCHED = RESULTS / "mri/unmatched.tsv"
DECISIONS = Path("review.tsv")  # The user's, saved from the review page.
PUBLISHED_WEIGHTS = RESULTS / "weights/model_swinvit.pt"
ENCODER = RESULTS / "weights/encoder.safetensors"
SYNTHSTRIP = RESULTS / "tools/synthstrip.json"
FSL = RESULTS / "tools/fsl.json"
COMPARISONS = RESULTS / "comparisons.parquet"
REPORT = RESULTS / "report"
PROBLEMS = RESULTS / "logs/problems.txt"
PROVENANCE = RESULTS / "provenance"
VERSIONS = PROVENANCE / "versions.json"  # Written last.
STEPS = PROVENANCE / "steps.parquet"
RECEIPTS = PROVENANCE / "receipts"

MAIN = "main"


def visits(cohort: str) -> Path:
    return RESULTS / "tables" / cohort / "visits.parquet"


def cohort_exclusions(cohort: str) -> Path:
    return RESULTS / "tables" / cohort / "exclusions.parquet"


@dataclass(frozen=True)
class AnalysisFiles:
    """The results of one analysis."""

    folder: Path

    @classmethod
    def named(cls, name: str) -> "AnalysisFiles":
        return cls(RESULTS if name == MAIN else RESULTS / "analyses" / name)

    @property
    def participants(self) -> Path:
        return self.folder / "tables/participants.parquet"

    @property
    def exclusions(self) -> Path:
        return self.folder / "tables/exclusions.parquet"

    @property
    def plan(self) -> Path:
        return self.folder / "tables/plan.json"

    @property
    def scans_counted(self) -> Path:
        return self.folder / "work/scans_counted"

    @property
    def metrics(self) -> Path:
        return self.folder / "metrics.parquet"

    @property
    def evaluation(self) -> Path:
        return self.folder / "evaluation"

    @property
    def shortcuts(self) -> Path:
        return self.folder / "shortcuts"

    @property
    def anatomy(self) -> Path:
        return self.folder / "anatomy"

    def fit(self, model: str, fit: str) -> Path:
        return self.folder / "fits" / model / fit

    def work(self, model: str, fit: str) -> Path:
        return self.folder / "work/fits" / model / fit

    def model(self, model: str) -> Path:
        return self.folder / "models" / model

    def probes(self, model: str) -> Path:
        return self.folder / "probes" / model

    def predictions(self, model: str) -> Path:
        return self.folder / "predictions" / f"{model}.parquet"
