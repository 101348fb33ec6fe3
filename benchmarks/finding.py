"""Time the finding of a BIDS folder of 10,000 scans with sidecars and dates, against pybids.

    python -m benchmarks.finding [SCANS]

The files end after their headers, so no voxel can be read. Both include Python's start.
"""

import gzip
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path
from shutil import rmtree

import nibabel as nib

from benchmarks import compare, cpu_seconds
from demdx import layout
from demdx.mri.manifest import read_scans

OURS = """
from demdx.mri.find import ScanSettings, find_scans
find_scans({"x": ScanSettings(scans="raw")})
"""
PEER = "import bids; bids.BIDSLayout('raw', validate=False)"


def write_folder(count: int) -> None:
    header = nib.Nifti1Header()
    header.set_data_shape((176, 256, 256))
    for number in range(count):
        subject, name = f"sub-{number // 2}", f"sub-{number // 2}_ses-{number % 2}"
        session = Path("raw", subject, f"ses-{number % 2}")
        (session / "anat").mkdir(parents=True)
        (session / f"anat/{name}_T1w.nii.gz").write_bytes(gzip.compress(header.binaryblock))
        (session / f"anat/{name}_T1w.json").write_text('{"SeriesDescription": "MPRAGE"}')
        dates = f"filename\tacq_time\nanat/{name}_T1w.nii.gz\t2020-01-02\n"
        (session / f"{name}_scans.tsv").write_text(dates)


def run(code: str) -> None:
    rmtree(".snakemake", ignore_errors=True)
    subprocess.run([sys.executable, "-c", code], check=True)


if __name__ == "__main__":
    scans = int(sys.argv[1]) if sys.argv[1:] else 10_000
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_folder(scans)
        ours = cpu_seconds(lambda: run(OURS))
        assert sum(bool(scan.date) for scan in read_scans(layout.FOUND_SCANS)) == scans
        print(f"{scans:,} scans found in {ours:.1f} CPU s", flush=True)
        compare("Finding", ours, "pybids", cpu_seconds(lambda: run(PEER), repeats=1))
