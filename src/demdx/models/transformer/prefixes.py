"""Logits after each step of an order of inputs, in one pass.

With one constant query, attention is a ratio of two sums over the tokens that are shown. Along an
order both are running totals, and the linear maps that follow are applied to each token beforehand.
The linear path is a running total too.
"""

import torch
from torch import Tensor

from demdx.models.interface import Orders
from demdx.models.transformer.classifier import Classifier
from demdx.models.transformer.columns import Indices
from demdx.models.transformer.encoding import Batch
from demdx.models.transformer.network import Network

STEPS_AT_ONCE = 1024  # What fits the processor's cache.
SINGLE_RANGE, DOUBLE_RANGE = 60, 600  # Of scores whose exponentials each precision can hold.


@torch.no_grad()
def logits_along(classifier: Classifier, person: Batch, owners: Indices, steps: Orders) -> Tensor:
    """Return orders x (steps + 1) x questions. `owners` are the features' inputs, scans last."""
    network = classifier.eval().network
    table, probe = network.table_and_probe()
    tokens, present = _tokens(network, table, person)
    # The learned tokens are always shown. They belong to one more input, which leads every order.
    always, inputs = int(owners.max()) + 1, torch.from_numpy(owners)
    owner = torch.full((len(tokens),), always - 1)
    owner[: len(network.readout)] = always
    owner[len(network.readout) :][: len(owners) - 1] = inputs[:-1]
    sums, weights = _sums(network, tokens[present], probe, owner[present], always + 1)
    terms = person.terms.T * torch.cat([classifier.term_table(), classifier.weights], dim=1)
    linear = terms.new_zeros(always + 1, terms.shape[1])
    linear.index_add_(0, inputs[classifier.feature_of_term], terms)
    added, direct = (part.contiguous() for part in linear.tensor_split([table.shape[1]], dim=1))
    led = torch.nn.functional.pad(torch.from_numpy(steps), (1, 0), value=always)
    parts = []
    for some in led.split(max(1, STEPS_AT_ONCE // led.shape[1])):
        states = sums[some].cumsum_(dim=1).div_(weights[some].cumsum(dim=1)[..., None]).float()
        if len(terms):
            states += added[some].cumsum_(dim=1)
        parts.append(network.heads(network.finish(states)))
    return torch.cat(parts) + classifier.from_evidence(direct[led].cumsum_(dim=1))


def _tokens(network: Network, table: Tensor, person: Batch) -> tuple[Tensor, Tensor]:
    """Return one person's tokens, learned ones first and scans last, and which are present."""
    features = table[person.rows[0]]
    features[: len(network.slopes)] += person.values[0, :, None] * network.slopes
    tokens = torch.cat([network.readout, features, network.scan_tokens(person)[0]])
    return tokens, torch.cat(
        [torch.ones(len(network.readout), dtype=torch.bool), person.present[0]]
    )


def _sums(
    network: Network, tokens: Tensor, probe: Tensor, owner: Tensor, inputs: int
) -> tuple[Tensor, Tensor]:
    """Return what each input adds to attention's numerator, and to its denominator."""
    scores = tokens @ probe
    scores -= scores.max()
    precise = scores.double() if scores.min() < -SINGLE_RANGE else scores
    weights = precise.clamp(min=-DOUBLE_RANGE).exp()
    # Weights that sum to 1 leave constants alone, so the biases and the residual go in here too.
    values = weights[:, None] * (network.readout[0] + network.mix(network.value(tokens)))
    sums = values.new_zeros(inputs, values.shape[1]).index_add_(0, owner, values)
    return sums, weights.new_zeros(inputs).index_add_(0, owner, weights)
