"""The files that make a cohort's folder of results a BIDS derivative dataset."""

from importlib.metadata import version
from pathlib import Path

from demdx.json_files import write_json
from demdx.mri.files import ROOT

NOT_BIDS = (
    *("*.status.json", "*.embedded.json", "*.measured.json", "*.embedding.npy", "*.png"),
    *("*_xfm.*", "scans.tsv", "left_out.tsv"),
)


def describe_dataset(cohort: str) -> list[Path]:
    description, ignored = ROOT / cohort / "dataset_description.json", ROOT / cohort / ".bidsignore"
    content = {
        "Name": f"{cohort}: brains in MNI152 space",
        "BIDSVersion": "1.10.0",
        "DatasetType": "derivative",
        "GeneratedBy": [{"Name": "demdx", "Version": version("demdx")}],
    }
    write_json(description, content)
    ignored.write_text("\n".join(NOT_BIDS) + "\n")
    return [description, ignored]
