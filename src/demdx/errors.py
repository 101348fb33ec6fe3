"""The one error that users are meant to see."""


class InputError(Exception):
    """Something that the user can mend. The message names the file, the place and the remedy."""
