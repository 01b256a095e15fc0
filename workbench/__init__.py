"""Check the algebra in mathematical papers."""

from importlib import import_module
from typing import Any

# Each name is imported on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "InputError": "workbench.errors",
    "Paper": "workbench.derivation.paper",
    "step": "workbench.derivation.proof",
    "verify": "workbench.verification",
    "recheck": "workbench.derivation.recheck",
    "SMNMF": "workbench.nmf.estimator",
    "factorize": "workbench.nmf.commands",
    "run_experiments": "workbench.nmf.commands",
    "Answer": "workbench.proving",
    "prove": "workbench.proving",
    "prove_file": "workbench.proving",
    "audit_file": "workbench.audit.run",
    "rlct_bounds": "workbench.rlct.bounds",
    "measure_rlct": "workbench.rlct.measurement",
    "choose_rank": "workbench.rlct.selection",
    "rlct_report": "workbench.rlct.pages",
    "rank_report": "workbench.rlct.pages",
    "watch": "workbench.watching",
    "explain": "workbench.teaching.explaining",
    "worksheet": "workbench.teaching.worksheets",
    "mark": "workbench.teaching.marking",
    "new": "workbench.teaching.starting",
    "Enumeration": "workbench.enumeration",
    "enumerate_claim": "workbench.enumeration",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
