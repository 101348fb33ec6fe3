"""A lab's machine for the tests: the stand-ins for outside programs, and heads that they know."""

import os
import shutil
import sys
from pathlib import Path

import nibabel as nib
import numpy as np
import pandas as pd

from demdx.fingerprints import file_sha256
from demdx.mri.resampling import resample
from demdx.mri.template import load_template
from demdx.mri.volume import Volume
from demdx.simulate.heads import true_transform, write_head

PAPER = {"strip": "synthstrip", "engine": "native", "register": "flirt", "weights": "untrained"}


class Lab:
    def __init__(self, folder):
        self.bin = folder / "bin"
        shutil.copytree(Path(__file__).with_name("standins"), self.bin)
        for program in self.bin.iterdir():
            program.write_text(program.read_text().replace("/usr/bin/env python", sys.executable))
        for answers in ("masks", "transforms"):
            (self.bin / answers).mkdir()
        self.path = f"{self.bin}:{os.defpath}"

    def add_head(self, path, seed):
        """Write a simulated head, and give the stand-ins its true mask and transform."""
        write_head(path, seed, {})
        image, template = nib.load(path), load_template()
        brain = Volume((template.data > 0).astype(np.float32), template.affine)
        mask = resample(brain, np.linalg.inv(true_transform(seed)), image.shape, image.affine)
        self.teach(path, mask.data > 0.5, true_transform(seed))
        return path

    def teach(self, path, mask, to_template):
        nib.save(nib.Nifti1Image(mask.astype(np.uint8), nib.load(path).affine), self.mask(path))
        np.savetxt(self.bin / "transforms" / self.mask(path).stem, to_template)

    def mask(self, path):
        return self.bin / "masks" / f"{file_sha256(path)[:16]}.nii.gz"

    def misbehave(self, path, script):
        """Have SynthStrip run `script` when it meets this scan."""
        self.mask(path).with_suffix("").with_suffix(".sh").write_text(script)


def write_scan_list(paths, folder=Path()):
    """List one T1 for each of the first people of `clinic_table`."""
    people = [f"{number:04d}" for number in range(len(paths))]
    scans = pd.DataFrame({"participant_id": people, "path": paths, "sequence": "T1w"})
    scans.to_csv(folder / "scans.tsv", sep="\t", index=False)


def checksums(folder, *patterns):
    """Those of the results that must not depend on where or how often a study ran."""
    patterns = patterns or ("mri/**/*", "tables/**/*", "predictions/*", "metrics.parquet")
    files = (path for pattern in patterns for path in (folder / "results").glob(pattern))
    return {str(path.relative_to(folder)): file_sha256(path) for path in files if path.is_file()}
