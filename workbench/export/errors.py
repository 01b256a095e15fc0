"""Why a result has no file in some format."""


class NotExported(Exception):
    """Its message is a clause, to follow "not exported, because"."""
