"""How many scanned people fusion needs: someone in each of its parts."""

from demdx.models.cnn import needs
from demdx.models.fusion.parts import PARTS
from demdx.models.interface import FitOptions, People


def check_people(train: People, validation: People, options: FitOptions) -> None:
    needs.check_people(train, validation, options, fewest=PARTS)
