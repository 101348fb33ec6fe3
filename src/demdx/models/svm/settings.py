"""The settings of `svm`."""

from demdx.models.settings import MethodSettings


class SvmSettings(MethodSettings):
    pass
