"""The hook by which Jupyter shows a verdict or a result as mathematics."""

from importlib import import_module


class Displayed:
    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        # Typesetting lies above everything that inherits this, so it is looked up only when a notebook asks.
        return dict(import_module("workbench.teaching.notebook").bundle(self))
