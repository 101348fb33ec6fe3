"""The settings of `cnn`."""

from demdx.models.settings import MethodSettings


class CnnSettings(MethodSettings):
    pass
