"""Check the algebra in mathematical papers."""

import sys
from importlib import import_module
from typing import Any

# Each name is imported on first use, so that a command pays only for the libraries it needs.
_HOMES = {
    "InputError": "workbench.errors",
    "Paper": "workbench.derivation.paper",
    "step": "workbench.derivation.proof",
    "verify": "workbench.report.verifying",
    "recheck": "workbench.derivation.recheck",
    "SMNMF": "workbench.nmf.estimator",
    "factorize": "workbench.nmf.commands",
    "run_experiments": "workbench.nmf.commands",
    "Answer": "workbench.prover.answers",
    "prove": "workbench.prover.answers",
    "prove_file": "workbench.prover.answers",
    "audit_file": "workbench.audit.run",
    "rlct_bounds": "workbench.rlct.bounds",
    "measure_rlct": "workbench.rlct.measurement",
    "choose_rank": "workbench.rlct.selection",
    "rlct_report": "workbench.rlct.pages",
    "rank_report": "workbench.rlct.pages",
    "watch": "workbench.derivation.watching",
    "explain": "workbench.teaching.explaining",
    "worksheet": "workbench.teaching.worksheets",
    "mark": "workbench.teaching.marking",
    "mark_class": "workbench.teaching.marking",
    "write_marks": "workbench.teaching.gradebook",
    "serve": "workbench.teaching.live.server",
    "new": "workbench.teaching.starting",
    "Enumeration": "workbench.enumeration.results",
    "enumerate_claim": "workbench.enumeration.command",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'workbench' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__


def _typeset(shown: Any) -> dict[str, str]:
    from workbench.teaching.notebook import bundle

    return bundle(shown)


def load_ipython_extension(shell: Any) -> None:
    """Show verdicts, results and formulas as mathematics. Classes are given by name, so that nothing is imported."""
    for module, name in (
        ("kernel.terms", "Term"),
        ("prover.answers", "Answer"),
        ("derivation.findings", "Result"),
        ("derivation.findings", "Findings"),
    ):
        shell.display_formatter.mimebundle_formatter.for_type_by_name(f"workbench.{module}", name, _typeset)


if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    load_ipython_extension(_shell)
