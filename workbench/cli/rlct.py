"""workbench rlct M N H H0"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from workbench.cli.progress import progress
from workbench.errors import InputError
from workbench.rlct.bounds import Threshold, rlct_bounds
from workbench.rlct.standing import Asymptotics, numeral, span

if TYPE_CHECKING:
    from workbench.rlct.measurement import Measurement


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("M", type=int, help="rows of the matrix")
    add("N", type=int, help="columns of the matrix")
    add("H", type=int, help="the model's inner dimension")
    add("H0", type=int, help="the truth's non-negative rank")
    add("--rank", type=int, metavar="R", help="the truth's ordinary rank")
    add("--factor-ranks", type=int, nargs=2, metavar=("A", "B"), help="the ranks of the true factors, for (130)")
    add("--shapes", nargs=2, metavar=("PHI_U", "PHI_V"), help="of Gamma priors on the factors' entries, such as 1/2 2")
    add("-n", "--samples", type=int, metavar="N", help="a sample size, for the generalization error and free energy")
    add("--measure", action="store_true", help="estimate the threshold by parallel tempering")
    add("--seed", type=int, metavar="S", help="of the measurement (default: 0)")
    add("--sweeps", type=int, metavar="K", help="the most that a measurement may take (default: 16000)")
    add("--out", metavar="DIR", help="write a report of every inner dimension from H0 to H there")


def run(arguments: Namespace) -> int:
    sizes = arguments.M, arguments.N, arguments.H, arguments.H0
    known = rlct_bounds(*sizes, rank=arguments.rank, factor_ranks=arguments.factor_ranks, shapes=arguments.shapes)
    terms = None if arguments.samples is None else known.asymptotics(arguments.samples)
    options = {name: given for name in ("seed", "sweeps") if (given := getattr(arguments, name)) is not None}
    if options and not arguments.measure:
        raise InputError(f"--{next(iter(options))} has an effect only with --measure")
    measurements = _measurements(known, arguments, options)
    measured = measurements[-1] if measurements else None
    if arguments.json:
        fields = {"measured": measured and measured.value, "measurement": measured and measured.as_json()}
        print(json.dumps(known.as_json() | fields | {"asymptotics": terms and terms.as_json()}))
    else:
        print(*_bounds(known), *_terms(terms, known), *_measured(measured, known), sep="\n")
        if arguments.out is not None:
            print(f"\nReport: rlct.html in {arguments.out}")
    return 3 if any(one.failure for one in measurements) else 0


def _measurements(known: Threshold, arguments: Namespace, options: dict[str, Any]) -> list[Measurement]:
    with progress() as show:
        if arguments.out is not None:
            from workbench.rlct.pages import rlct_report

            return rlct_report(known, arguments.out, measure=arguments.measure, progress=show, **options)
        if arguments.measure:
            from workbench.rlct.measurement import measure_rlct

            return [measure_rlct(known, progress=show, **options)]
    return []


def _bounds(known: Threshold) -> Iterator[str]:
    yield known.setting
    statements = {bound: f"λ {bound.relation} {numeral(bound.value)}" for bound in known.bounds}
    width = max(map(len, statements.values()))
    for ours, heading in ((False, "In the paper:"), (True, "Ours, not in the paper and unrefereed:")):
        if bounds := [bound for bound in known.bounds if bound.ours == ours]:
            yield f"\n{heading}"
        for bound in bounds:
            yield f"  {statements[bound]:{width}}  {bound.source} (rlct-nmf/{bound.proof})"
            yield f"  {'':{width}}    if {bound.hypotheses}"
    yield ""
    yield from known.conclusions


def _terms(terms: Asymptotics | None, known: Threshold) -> Iterator[str]:
    if terms is None:
        return
    yield f"\nWith n = {terms.samples:,}, by (7) and (6), if the KL divergence is equivalent to the squared error:"
    yield "  expected generalization error  λ/n + o(1/n)"
    yield "  free energy                    n S_n + λ log n + O_p(log log n)"
    # Corollary 3.1 puts (13) in place of λ, and no other bound.
    corollary = not known.shapes and not known.paper.lower and known.paper.upper == known.paper_bound
    rows = [("By the paper's Corollary 3.1" if corollary else "By the paper's bounds", terms.paper)]
    rows += [("By our unrefereed reading", terms.ours)] if terms.unrefereed else []
    for whose, (error, energy) in rows:
        yield f"{whose}: λ/n {span(*error, numeral)}, and λ log n {span(*energy, '{:.6g}'.format)}."


def _measured(measured: Measurement | None, known: Threshold) -> Iterator[str]:
    if measured is None:
        return
    if measured.failure:
        yield f"\nNot measured, as the sampler has not mixed: {measured.failure}. More --sweeps may help."
    else:
        truth = f", for a truth of rank {known.H_0}" if known.r is None else ""
        yield f"\nMeasured: λ = {measured.value:.3f} ± {measured.standard_error:.3f} (standard error){truth}"
    yield (
        f"  R-hat {measured.r_hat:.3f}, {measured.effective_sweeps:,} effective sweeps, "
        f"lowest swap rate {measured.swap_rate:.0%}; {measured.sweeps:,} sweeps of {measured.rungs} rungs a run"
    )
