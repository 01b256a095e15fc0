"""Z3, for counterexamples and for what no certificate covers."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from threading import Thread
from typing import Any

from workbench.kernel.digits import rational, rational_text
from workbench.kernel.numbers import Number, add, multiply
from workbench.kernel.surds import root
from workbench.kernel.terms import Claim, opaque_names
from workbench.kernel.values import Point
from workbench.prover.budget import Budget
from workbench.prover.smtlib import Inexpressible, Script, symbol
from workbench.prover.witnesses import OpenTable, fails, is_number, settled

MAX_SECONDS = 60.0  # some of Z3's procedures hardly count their resources
MAX_MEGABYTES = 1_000
RESOURCES_PER_EFFORT = 300


def ask(claim: Claim, budget: Budget) -> Point | bool:
    """A point at which the kernel finds the claim to fail; otherwise whether Z3 says that there is none."""
    try:
        script = Script(claim)
    except Inexpressible:
        return False
    if script.recursive:  # Z3 cannot do induction, and small points have been tried
        return False
    import z3

    budget.spend()
    context = z3.Context()  # a fresh one, so that an answer does not depend on earlier questions
    solver = z3.Solver(ctx=context)
    solver.set(rlimit=int(min(budget.effort * RESOURCES_PER_EFFORT, 2**32 - 1)), max_memory=MAX_MEGABYTES, ctrl_c=False)
    answers: list[Any] = []

    def solve() -> None:
        with suppress(z3.Z3Exception):  # out of memory, or interrupted
            solver.from_string("\n".join(script.commands))
            answers.append(solver.check())

    # On a thread, so that neither the time limit nor Ctrl-C has to wait for Z3.
    thread = Thread(target=solve, daemon=True)
    thread.start()
    try:
        thread.join(min(budget.seconds, MAX_SECONDS * budget.patience))
    finally:
        if late := thread.is_alive():
            context.interrupt()
            thread.join(0.1)
    if late or answers != [z3.sat]:
        return not late and answers == [z3.unsat]
    return _witness(claim, solver.model())


def _witness(claim: Claim, model: Any) -> Point | bool:
    import z3

    declarations = {f"|{declaration.name()}|": declaration for declaration in model.decls()}

    def value(name: str, arguments: Sequence[Any] = ()) -> Number:
        if (declaration := declarations.get(symbol(name))) is None:
            return 0
        at = (z3.RealVal(rational_text(x), model.ctx) for x in arguments)
        return _number(model.eval(declaration(*at), model_completion=True))

    point = {x.value: value(x.value) if is_number(x) else OpenTable(partial(value, x.value)) for x in claim.variables}
    point |= {name: OpenTable(partial(value, name)) for name in opaque_names(claim)}
    return settled(point) if fails(claim, point) else False


def _number(x: Any) -> Number:
    """Z3's number exactly, if it is rational or quadratic; otherwise a fraction close to it."""
    import z3

    if not z3.is_algebraic_value(x):
        return rational(x.as_string())
    close = rational(x.approx(20).as_string())
    coefficients = [rational(c.as_string()) for c in x.poly()]
    if len(coefficients) != 3:
        return close
    c, b, a = coefficients
    centre = -b / (2 * a)
    return add(centre, multiply(1 if close > centre else -1, root(centre**2 - c / a, 2)))
