"""The settings of `fusion`."""

from demdx.models.settings import MethodSettings


class FusionSettings(MethodSettings):
    pass
