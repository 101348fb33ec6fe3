"""The CNN and fusion on simulated heads with known atrophy, on a 4 mm grid."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from phantom import Phantom
from scanned_people import fit_fusion, half_and_half, with_atrophy
from sklearn.metrics import roc_auc_score

from demdx.models.cnn.model import Cnn
from demdx.models.cnn.reference import mean_brain
from demdx.models.interface import FitOptions

SPACING, SIZES = 4, (240, 60, 240)  # Training, validation and test people.
SETTINGS = {"epochs": 30, "batch_size": 16}
Findings = Iterator[tuple[str, bool]]  # Each with whether it meets its target.


def auroc(model, people, label: str) -> float:
    chances, truth = model.predict(people), people.labels[label]
    if label not in people.task.causes:
        return roc_auc_score(truth, chances[label])
    among = people.labels["DE"] == 1
    return roc_auc_score(truth[among], (chances[label] / chances["DE"])[among])


def maps(model, train, test, phantom) -> Findings:
    brains = {"mean": mean_brain(model.description.grid, train), "template": model.template}
    for (cause, sign), brain in product([("AD", 1), ("FTD", -1)], brains):
        ill = test.take(test.labels[cause] == 1)
        each = [model.attributions(scans, brains[brain]) for scans in ill.scans]
        region = phantom.regions[cause]
        for score, towards in (("DEMO", 1), ("ALZ", sign)):
            mean = towards * np.mean([one[score] for one in each], axis=0)
            inside, share = region.flat[mean.argmax()], abs(mean[region]).sum() / abs(mean).sum()
            sizes = (
                f"{share:.0%} of its size in {region.sum() / phantom.brain.sum():.0%} of the brain"
            )
            place = "inside" if inside else "outside"
            yield f"{score} map of {cause} against the {brain}: peak {place}, {sizes}", inside


def findings(folder: Path) -> Findings:
    phantom, options = Phantom.at(SPACING), FitOptions("benchmark", 0, "cpu", SETTINGS)
    *learn, test = (with_atrophy(phantom, n, folder, seed) for seed, n in enumerate(SIZES))
    model = Cnn.fit(*learn, options)
    for label in ("NC", "DE", "AD"):
        yield f"CNN, {label}: AUROC {(area := auroc(model, test, label)):.3f}", area >= 0.9
    yield from maps(model, learn[0], test, phantom)

    *learn, test = (
        replace(p, labels=p.labels.sample(frac=1, random_state=seed).set_axis(p.labels.index))
        for seed, p in enumerate([*learn, test])
    )
    model = Cnn.fit(*learn, options)
    for label in ("NC", "DE", "AD"):
        area = auroc(model, test, label)
        yield f"CNN on shuffled labels, {label}: AUROC {area:.3f}", abs(area - 0.5) < 0.12

    *learn, test = (half_and_half(phantom, n, folder, seed) for seed, n in enumerate(SIZES))
    fusion = fit_fusion(*learn, options, folder)
    both, scans, tables = (auroc(m, test, "DE") for m in (fusion, fusion.cnn, fusion.without_scan))
    areas = f"fusion {both:.3f}, CNN {scans:.3f}, CatBoost {tables:.3f}"
    yield f"Half of the signal in each, DE: AUROC of {areas}", both > max(scans, tables)


def main() -> None:
    missed = False
    with TemporaryDirectory() as folder:
        for text, met in findings(Path(folder)):
            print(f"Simulated. {text}" + ("" if met else "  MISSED"), flush=True)
            missed |= not met
    sys.exit(missed)


if __name__ == "__main__":
    main()
