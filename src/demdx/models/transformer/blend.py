"""The network's logits and the trees', put together."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from demdx.arrays import Singles
from demdx.models.transformer.additive import PRESENCE, Additive
from demdx.models.transformer.columns import Indices
from demdx.models.transformer.trees import Trees
from demdx.models.transformer.weighing import Weights, crowding

UNUSUAL = 0.1  # The share of training people who count as having few inputs.
SCANT = 0.5  # The cover below which the answer is drawn to the priors, reaching them at 0.


@dataclass(frozen=True)
class Blend:
    """Only the network was trained with inputs hidden, so it alone answers when most are."""

    priors: Singles  # The log-odds among the training people.
    weights: Singles  # Of the network's departure from them. The trees' are in their leaves.
    trees: Trees
    rivalry: Singles
    cover: Additive  # 1 or more for a person with the usual share of the inputs that matter.
    blank: Singles  # The network's logits from no inputs. Its linear path keeps them off `priors`.
    slopes: Singles  # Fine-tuning changes these two.
    correction: Additive

    @classmethod
    def start(cls, trees: Trees, linear: Additive, values: Singles, priors: Singles) -> Self:
        """`values` are the training people's."""
        shaped = (linear.shapes != PRESENCE).any(axis=1)
        columns, term = np.unique(linear.columns[shaped], return_inverse=True)
        sizes = np.zeros((len(columns), len(priors)), np.float32)
        np.add.at(sizes, term, linear.weights[shaped] ** 2)
        shapes = np.tile(np.array(PRESENCE, np.float32), (len(columns), 1))
        cover = Additive(columns, shapes, sizes, np.full_like(priors, 1e-9))
        usual = np.quantile(cover.logits(values), UNUSUAL, axis=0).astype(np.float32)
        ones, zeros = np.ones_like(priors), np.zeros_like(priors)
        cover = cover.times(ones / usual)
        return cls(priors, ones, trees, zeros, cover, priors, ones, Additive.constant(zeros))

    def weighed(self, by: Weights, blank: Singles) -> Self:
        return replace(
            self,
            weights=by.network,
            trees=self.trees.times(by.trees),
            rivalry=by.rivalry,
            blank=blank,
            correction=Additive.constant(by.offsets),
        )

    def corrected(self, correction: Additive, slopes: Singles) -> Self:
        both = self.correction.times(slopes).plus(correction)
        return replace(self, slopes=self.slopes * slopes, correction=both)

    def logits(self, network: Singles, values: Singles) -> Singles:
        trees, cover = self.trees.logits(values, len(self.priors)), self.cover.logits(values)
        return self._mix(network, trees, cover) + self.correction.logits(values)

    def along(self, network: Singles, values: Singles, turns: Indices) -> Singles:
        """Do as `Additive.along`, given the same from the network."""
        route = values, turns, network.shape[1] - 1
        trees, cover = self.trees.along(*route, len(self.priors)), self.cover.along(*route)
        return self._mix(network, trees, cover) + self.correction.along(*route)

    def _mix(self, network: Singles, trees: Singles, cover: Singles) -> Singles:
        change = (self.weights - 1) * (network - self.priors) + trees
        logits = network + cover.clip(max=1) ** 2 * change
        logits += (1 - cover / SCANT).clip(min=0) * (self.priors - self.blank)
        return np.asarray(self.slopes * (logits - crowding(logits, self.priors, self.rivalry)))
