"""The settings of `dsi`."""

from demdx.models.settings import MethodSettings


class DsiSettings(MethodSettings):
    pass
