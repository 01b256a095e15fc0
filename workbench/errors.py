"""The two ways in which a run ends without a verdict."""


class InputError(ValueError):
    """The user's input is at fault. The message names the place and the cause."""


class InternalError(RuntimeError):
    """Two independent checks disagree, so neither is believed."""
