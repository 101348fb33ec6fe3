"""How many scanned people a CNN needs. Loading this does without PyTorch."""

from demdx.errors import InputError
from demdx.models.interface import FitOptions, People

FEWEST = 2  # Training people.


def check_people(
    train: People, validation: People, options: FitOptions, fewest: int = FEWEST
) -> None:
    learning, checking = len(train.scanned()), len(validation.scanned())
    if learning < fewest or not checking:
        raise InputError(
            f"{options.name} needs usable T1 scans of {fewest} training people and 1 validation"
            f" person, and has {learning} and {checking}. Add scans, or take it out of `models`."
        )
