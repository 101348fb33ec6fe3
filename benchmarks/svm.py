"""The grey matter SVM on simulated maps: what it learns, and its kernels for 2,000 scans."""

import argparse
import resource
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import nibabel as nib
import numpy as np
from grey_people import grey_people
from nilearn.maskers import NiftiLabelsMasker, NiftiMasker
from phantom import Phantom
from sklearn.metrics import roc_auc_score

from benchmarks import compare, cpu_seconds
from demdx.models.interface import FitOptions
from demdx.models.svm.kernels import kernel, read_centred
from demdx.models.svm.model import Svm

KINDS = ["NC", "AD", "FTD", "LBD"]
OPTIONS = "benchmark", 0, "cpu", {}, "svm"


def accuracy(folder: Path) -> bool:
    def areas(train, test):
        model = Svm.fit(train, train, FitOptions(*OPTIONS))
        chances = model.predict(test)
        known = model.description.diagnoses
        return model, np.array([roc_auc_score(test.labels[k], chances[k]) for k in known])

    phantom, random = Phantom.at(4), np.random.default_rng(0)
    sets = [grey_people(phantom, KINDS * 30, folder, seed, (0.2, 0.8)) for seed in (0, 1)]
    model, real = areas(*sets)
    print("AUROC:", dict(zip(model.description.diagnoses, real.round(3).tolist(), strict=True)))
    peaks = {
        kind: bool(phantom.regions[kind][model.grid.inside][abs(weights).argmax()])
        for (other, kind), weights in zip(
            model.description.pairs.values(), model.weights, strict=True
        )
        if other == "NC"
    }
    print("The largest weight lies in the shrunk region:", peaks)
    shuffled = (p.labels.sample(frac=1, random_state=random).set_axis(p.labels.index) for p in sets)
    chance = areas(*(replace(p, labels=one) for p, one in zip(sets, shuffled, strict=True)))[1]
    print(f"Mean AUROC with shuffled labels: {chance.mean():.3f}")

    ill = np.arange(120) % 2
    kinds, ages = np.where(ill, "AD", "NC"), random.normal(62 + 18 * ill, 7, (2, len(ill)))
    train, test = (grey_people(phantom, kinds, folder, 2 + n, (0, 0), ages[n]) for n in (0, 1))
    blind = areas(train.showing(np.array([False, True, True])), test)[1][0]
    adjusted = areas(train, test)[1][0]
    print(f"Groups that differ only in age: AUROC {blind:.3f} unadjusted, {adjusted:.3f} adjusted")
    return real.min() > 0.9 and all(peaks.values()) and max(chance.mean(), adjusted) < 0.6


def size(folder: Path, scans: int) -> bool:
    """Twenty maps at 2 mm are read over and over, which takes the memory that distinct ones do."""
    few = grey_people(Phantom.at(2), KINDS * 5, folder, 0)
    many, start = few.take(np.arange(scans) % len(few)), time.process_time()
    many.table["NACCAGE"] += np.random.default_rng(0).normal(size=scans)
    grid = Svm.fit(many, many, FitOptions(*OPTIONS)).grid
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(f"A fit on {scans} scans: {time.process_time() - start:.0f} s, {peak:.2f} GB at most")

    def ours():
        maps, _ = read_centred(grid, few.scans)
        return [kernel(maps, metric) for metric in grid.metrics]

    def theirs():
        mask = nib.Nifti1Image(grid.inside.astype(np.uint8), grid.affine)
        labels = nib.Nifti1Image(grid.volume(grid.regions).data, grid.affine)
        images = nib.concat_images([own[0].grey_matter for own in few.scans])
        maskers = NiftiMasker(mask), NiftiMasker(mask, smoothing_fwhm=8), NiftiLabelsMasker(labels)
        return [one @ one.T for one in (masker.fit_transform(images) for masker in maskers)]

    compare(f"Kernels of {len(few)} scans", cpu_seconds(ours), "nilearn", cpu_seconds(theirs, 1))
    return peak < 4


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["accuracy", "size"], help="(default: both)")
    parser.add_argument("--scans", type=int, default=2000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        accurate = given.part == "size" or accuracy(folder)
        small = given.part == "accuracy" or size(folder, given.scans)
    sys.exit(not (accurate and small))


if __name__ == "__main__":
    main()
