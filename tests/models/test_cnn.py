"""The CNN's layers, targets, training and DeepLIFT, on coarse simulated heads."""

from dataclasses import replace

import nibabel as nib
import numpy as np
import pandas as pd
import pytest
import torch
from cnn_reference import PlainNetwork
from hypothesis import given, settings
from hypothesis import strategies as st
from phantom import Phantom
from scanned_people import with_atrophy
from sklearn.metrics import roc_auc_score
from studies import options

from demdx.errors import InputError
from demdx.models.cnn.deeplift import deeplift
from demdx.models.cnn.model import Cnn
from demdx.models.cnn.network import Network
from demdx.models.cnn.scans import Grid
from demdx.models.cnn.targets import by_scan, loss
from demdx.models.cnn.training import Trainer
from demdx.models.interface import People
from demdx.tables.task import DIAGNOSIS, Task

NAN = np.nan


@pytest.fixture(scope="module")
def phantom():
    return Phantom.at(8)


@pytest.fixture(scope="module")
def people(phantom, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scans")
    return [with_atrophy(phantom, n, folder, seed, 4) for seed, n in enumerate((48, 24, 24))]


@pytest.fixture(scope="module")
def model(people):
    return Cnn.fit(*people[:2], options(method="cnn", epochs=20, batch_size=8))


def test_the_full_grid_has_the_papers_layers():
    PlainNetwork(Network((182, 218, 182)).weights(), blocks=4, features=5760)  # Or it raises.


@settings(max_examples=4)
@given(st.integers(0, 2**16))
def test_skipping_the_background_changes_no_score_or_gradient(seed):
    torch.manual_seed(seed)
    shape = (torch.randint(4, (3,)) + torch.tensor([35, 35, 35])).tolist()
    scans = torch.zeros(2, 1, *shape, dtype=torch.float64)
    for scan in scans:
        box = [slice(*sorted(torch.randperm(size + 1)[:2].tolist())) for size in shape]
        scan[0, *box].uniform_(1, 4)
    ours = Network(shape).double()
    plain = PlainNetwork(ours.weights(), blocks=2, features=40 * 2**3).double()
    results = []
    for network in (ours, plain):
        network.heads.eval()
        (scores := network(scans)).square().sum().backward()
        results.append([scores, network.blocks[0].weight.grad, network.blocks[2].running_var])
    torch.testing.assert_close(*results)


def test_deeplift_adds_up_to_the_change_in_each_score():
    torch.manual_seed(0)
    network, (scan, reference) = Network((37, 41, 39)), 4 * torch.rand(2, 1, 37, 41, 39)
    scan[:, :12] = reference[:, :12]
    for _ in range(15):  # Batch normalization learns the scale, so that units lie on both sides.
        network(scan[None] * torch.rand(1).add(0.5))
    maps = deeplift(network, scan, reference)
    change = (network(scan[None]) - network(reference[None]))[0]
    assert change.abs().min() > 1e-3
    torch.testing.assert_close(maps.sum(dim=(1, 2, 3)), change, atol=1e-5, rtol=1e-3)
    assert not maps[:, :12].any()


def test_targets_follow_partial_labels_and_classes_are_drawn_evenly():
    rows = [[1, 0, 0, 0]] * 2 + [[NAN, NAN, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1], [NAN, NAN, 1, 0]]
    labels = pd.DataFrame(rows, columns=["NC", "MCI", "DE", "AD"])
    scans = [["a"], ["b", "c"], ["d"], ["e"], ["f"], ["g"]]
    wanted, weights = by_scan(People(DIAGNOSIS, [], labels[[]], labels, scans))
    expected = [[0, 0, NAN]] * 3 + [[0, 1, NAN], [2, 2, 1], [2, 2, 1], [2, 2, 0]]
    np.testing.assert_array_equal(wanted, expected)
    np.testing.assert_allclose(weights, [1 / 2, 1 / 4, 1 / 4, 1, 1 / 4, 1 / 4, 1 / 2])
    scores = torch.tensor([[0.5, 9], [0.5, 9], [1.0, 0]])
    found = loss(scores, wanted[[0, 3, 4]], torch.ones(3))
    assert found.item() == pytest.approx((0.25 + 0 + 1) / 3 + np.log(2))


def test_it_learns_where_the_atrophy_is(model, people, phantom):
    test, chances = people[2], model.predict(people[2])
    ill = test.labels["DE"] == 1
    assert roc_auc_score(test.labels["NC"], chances["NC"]) > 0.9
    assert roc_auc_score(test.labels["AD"][ill], chances["score_ALZ"][ill]) > 0.9
    np.testing.assert_allclose(chances[["NC", "MCI", "DE"]].sum(axis=1), 1)
    for cause in ("AD", "FTD"):
        own = test.take(test.labels[cause] == 1)
        maps = np.array([model.attributions(scans, model.template)["DEMO"] for scans in own.scans])
        assert phantom.regions[cause].flat[maps.mean(axis=0).argmax()]
        change = model.scores(own)["DEMO"] - model.scorer.of_image(model.template)[0].item()
        np.testing.assert_allclose(maps.sum(axis=(1, 2, 3)), change, atol=1e-3)


def test_the_cutoffs_give_the_validation_peoples_counts(model, people):
    counts = model.predict(people[1])["score_COG"].value_counts()
    assert counts.to_dict() == {0: 6, 1: 6, 2: 12}


def test_a_saved_model_reads_each_scan_once_and_averages_a_persons(
    model, people, tmp_path, monkeypatch
):
    (first,), (second,) = people[2].scans[:2]
    some = replace(people[2].take(np.arange(4)), scans=[[first], [], [second], [first, second]])
    model.save(tmp_path)
    expected, loaded, read, reads = model.predict(some), Cnn.load(tmp_path), Grid.read, []
    monkeypatch.setattr(Grid, "read", lambda grid, scan: reads.append(scan) or read(grid, scan))
    for _ in range(2):
        pd.testing.assert_frame_equal(loaded.predict(some), expected)
    assert reads == [first, second]
    assert expected.iloc[1].isna().all()
    assert expected["score_DEMO"][3] == pytest.approx(expected["score_DEMO"][[0, 2]].mean(), 1e-5)


def test_an_interrupted_fit_resumes_to_the_same_weights(people, tmp_path, monkeypatch):
    train, validation = (some.take(np.arange(8)) for some in people[:2])
    run_epoch, epochs = Trainer.run_epoch, []

    def counted(trainer, *arguments):
        epochs.append(trainer.epoch)
        if epochs == [0, 1, 2]:
            raise KeyboardInterrupt
        return run_epoch(trainer, *arguments)

    def fit(work, seed=0):
        given = replace(options(seed, "cnn", epochs=4, batch_size=4), work=work)
        Cnn.fit(train, validation, given)
        return next(work.rglob("checkpoint.*")).read_bytes()

    unbroken = fit(tmp_path / "unbroken")
    monkeypatch.setattr(Trainer, "run_epoch", counted)
    with pytest.raises(KeyboardInterrupt):
        fit(tmp_path / "broken")
    assert fit(tmp_path / "broken") == unbroken
    assert epochs == [0, 1, 2, 2, 3]
    assert fit(tmp_path / "broken", seed=1) != unbroken  # Another fit's checkpoint is not used.


def test_it_takes_its_labels_from_the_task(people):
    task = Task(("STABLE", "CONVERTER"), ())
    train, validation = (
        replace(
            p, task=task, labels=p.labels.eval("CONVERTER = DE\nSTABLE = 1 - DE")[list(task.labels)]
        )
        for p in (some.take(np.arange(8)) for some in people[:2])
    )
    chances = Cnn.fit(train, validation, options(method="cnn", epochs=1)).predict(validation)
    assert list(chances) == ["STABLE", "CONVERTER", "score_DEMO", "score_COG"]


def test_downsampling_keeps_voxels_in_their_places(people):
    (scan,) = people[0].scans[0]
    image, grid = nib.load(scan.corrected), Grid.of(scan, 2)
    whole, coarse = image.get_fdata()[:22, :28, :22], grid.read(scan)[0].double().numpy()
    centres = [
        nib.affines.apply_affine(
            affine, np.average(np.indices(v.shape).reshape(3, -1), 1, v.ravel())
        )
        for v, affine in ((whole, image.affine), (coarse, grid.affine))
    ]
    np.testing.assert_allclose(*centres, atol=0.3)
    assert coarse.mean() == pytest.approx(1, abs=0.01)


def test_a_fit_needs_validation_scans_and_a_prediction_its_own_grid(model, people, tmp_path):
    unscanned = replace(people[1], scans=[[]] * len(people[1]))
    with pytest.raises(InputError, match="needs usable T1 scans"):
        Cnn.fit(people[0], unscanned, options(method="cnn"))
    with pytest.raises(InputError, match="not on the CNN's grid"):
        model.predict(with_atrophy(Phantom.at(10), 4, tmp_path, 0))
