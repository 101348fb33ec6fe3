"""The settings of `bayesnet`."""

from demdx.models.settings import MethodSettings


class BayesnetSettings(MethodSettings):
    pass
