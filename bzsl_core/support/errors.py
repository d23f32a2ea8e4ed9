"""The one exception for anything that a user can put right."""


class InputError(ValueError):
    """A bad path, file or parameter. The message names the cause and the remedy."""
