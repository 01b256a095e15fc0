"""The search for certificates and counterexamples. Nothing here is trusted."""

from workbench.prover.decision import decide, restrict
from workbench.prover.methods import certify
from workbench.prover.outcome import Outcome

__all__ = ["Outcome", "certify", "decide", "restrict"]
