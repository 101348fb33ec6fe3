from dataclasses import replace

import numpy as np
import pytest
import torch
from dense_reference import DenseNetwork
from scipy import stats
from studies import embedded, toy_people

from demdx.models.transformer.encoding import Encoding, mask_features
from demdx.models.transformer.network import Network, sinusoid
from demdx.models.transformer.settings import TransformerSettings


@pytest.fixture
def pair(tmp_path):
    """The network, its dense twin, and people with gaps and up to three scans."""
    torch.manual_seed(0)
    scans = [embedded(torch.randn(16, 4, 4, 4).numpy(), tmp_path, n) for n in range(5)]
    people = replace(toy_people(12, 0), scans=[scans[n % 3 :][: n % 4] for n in range(12)])
    people.table.iloc[0] = np.nan
    encoding = Encoding.learn(people)
    network = Network(encoding, 13, TransformerSettings(width=32, token_scale=1, dropout=0.3))
    return network, DenseNetwork(network), encoding.encode(people)


def test_the_closed_form_is_the_dense_layer(pair):
    network, dense, batch = pair
    ours, theirs = network.eval()(batch), dense.eval()(batch)
    assert ours.std(dim=0).min() > 1e-3
    torch.testing.assert_close(ours, theirs, atol=1e-5, rtol=0)
    ours.square().sum().backward()
    theirs.square().sum().backward()
    for name in ("readout", "tokens", "slopes", "scan_token.0.weight"):
        mine, other = (model.get_parameter(name).grad for model in (network, dense.ours))
        torch.testing.assert_close(mine, other, atol=1e-4, rtol=1e-4)


def test_dropout_spreads_the_logits_as_in_the_dense_layer(pair):
    network, dense, batch = pair
    copies = batch.take(torch.full((6000,), 4))
    with torch.no_grad():
        ours, theirs = network(copies), dense(copies)
    torch.testing.assert_close(ours.mean(dim=0), theirs.mean(dim=0), atol=0.02, rtol=0)
    torch.testing.assert_close(ours.std(dim=0), theirs.std(dim=0), atol=0, rtol=0.06)


def test_the_order_of_a_persons_scans_does_not_matter(pair):
    network, _, batch = pair
    turned = replace(batch, scans=[paths[::-1] for paths in batch.scans])
    torch.testing.assert_close(network.eval()(turned), network(batch))


def test_positions_are_vaswanis_sinusoids():
    angle = 3 / 10_000 ** (4 / 8)
    assert sinusoid(5, 8)[3, 4:6].tolist() == pytest.approx([np.sin(angle), np.cos(angle)])


def test_masking_keeps_a_uniform_number_of_uniformly_chosen_features():
    torch.manual_seed(0)
    present = torch.tensor([False, True, True, False, True, True]).expand(40_000, -1)
    kept = mask_features(present)
    assert not (kept & ~present).any()
    subsets, counts = kept.unique(dim=0, return_counts=True)
    of_that_size = {1: 4, 2: 6, 3: 4, 4: 1}
    expected = [40_000 / 4 / of_that_size[size] for size in subsets.sum(dim=1).tolist()]
    assert stats.chisquare(counts, expected).pvalue > 0.01
    assert not mask_features(torch.zeros(3, 4, dtype=torch.bool)).any()
