"""A whole Lean file: the checker, the definitions, the steps, and at its end the statement as the paper has it."""

from collections.abc import Mapping, Sequence
from textwrap import fill

from workbench.export.errors import NotExported
from workbench.export.lean.certificates import Laws
from workbench.export.lean.fragment import plain, true
from workbench.export.lean.ledgers import Importable, LedgerWriter, Proved, listed, stated
from workbench.export.lean.names import FIELD, checker, identifier, numbered, title_name
from workbench.export.lean.printing import Preamble, Writer
from workbench.kernel.ledger import cited
from workbench.kernel.terms import Claim, Definition

_OPENING = """\
-- {title}
--
-- Check this file with `lean FILE`, which prints nothing if all is well. It needs Lean 4.33, and no library.
-- What it proves is the theorem at its end. To read that, you need only the parts "Numbers" and "Definitions".
import Lean.Elab.ElabRules

namespace Workbench
noncomputable section
set_option linter.unusedVariables false
set_option linter.unusedSectionVars false
set_option linter.unusedSimpArgs false
"""
_AFTER_CHECKER = f"""\
set_option autoImplicit false
set_option Elab.async false -- or all the certificates would be in memory at once
set_option maxRecDepth 100000
set_option maxHeartbeats 0
variable {{{FIELD} : Type}} [OrderedField {FIELD}]"""


def lean_file(results: Sequence[Proved], citations: Mapping[str, Claim], stated_ids: Sequence[str] = ()) -> str:
    """The last result, or those of `stated_ids`. Each comes after what it uses. Raises NotExported."""
    preamble = Preamble()
    laws, steps = Laws(preamble), []
    trusted = {id: stated(f"cited.{_field(id)}", cited(claim), plain(claim.goal)) for id, claim in citations.items()}
    sources = dict(trusted)
    for result in results:
        try:
            writer = LedgerWriter(result, sources, preamble, laws)
            steps.append(writer.text())
        except NotExported as reason:
            raise reason if result is results[-1] else NotExported(f"it uses {result.id}, and {reason}") from None
        sources[result.id] = writer.source
    fields = [f"  {_field(id)} : {_quantified(source, preamble, integers=False)}" for id, source in trusted.items()]
    shown = [result for result in results if result.id in stated_ids] or results[-1:]
    statements = [_statement(result, sources[result.id], trusted, preamble) for result in shown]
    parts = [
        _OPENING.format(title="; ".join(result.title for result in shown)),
        f"section Checker\n\n{checker()}\nend Checker",  # so that its variables hide none of the paper's names
        _AFTER_CHECKER,
        "/-! ## Definitions\n\nA name's arguments include the variables that the paper leaves unwritten. -/",
        "namespace Paper",
        *preamble.definitions,
        "end Paper\nopen Paper",
        "/-! ## The formulas as data, and the laws that the certificates cite -/",
        "\n".join(preamble.data),
        *laws.theorems(),
        "/-! ## Steps -/",
        _setting(preamble, fields),
        *steps,
        "end",
        "/-! ## Statement -/",
        *statements,
    ]
    return "\n\n".join(part.strip() for part in parts if part) + "\n"


def _field(id: str) -> str:
    return f"«{id}»"


def _classes(preamble: Preamble) -> list[str]:
    return [f"[{name} {FIELD}]" for name in sorted(preamble.classes)]


def _setting(preamble: Preamble, fields: Sequence[str]) -> str:
    """What every step takes: the opaque functions, and what is cited of them."""
    cited = " ".join(["Cited", FIELD, *map(preamble.name, preamble.opaque)])
    parameters = " ".join([f"({FIELD} : Type) [OrderedField {FIELD}]", *preamble.signatures(preamble.opaque)])
    functions = ", ".join(_on_a_list(preamble.name(f), f) for f in preamble.opaque)
    has_floors = "Archimedean" in preamble.classes
    proof = "fun _ => inferInstance" if has_floors else "nofun"
    return "\n".join(
        [
            f"structure Cited {parameters} : Prop where",
            *fields,
            "\nsection",
            " ".join(
                ["variable", *_classes(preamble), *preamble.signatures(preamble.opaque, "{}"), f"(cited : {cited})"]
            ),
            "include cited",
            f"def functions (_ : {cited}) : List (List {FIELD} → {FIELD}) := [{functions}]",
            f"def floors := {str(has_floors).lower()}",
            f"theorem archimedean : floors = true → Archimedean {FIELD} := {proof}",
        ]
    )


def _on_a_list(name: str, function: Definition) -> str:
    return " ".join(["fun args =>", name, *(f"(args.getD {i} 0)" for i in range(len(function.parameters)))])


def _quantified(source: Importable, preamble: Preamble, integers: bool) -> str:
    writer = Writer(preamble, source.variables, integers)
    whole = [] if integers else [f"AllWhole {listed(source.variables, 'int')}"]
    implication = " → ".join([*whole, *map(writer.premise, (*source.hypotheses, source.conclusion))])
    return f"∀ {writer.binders(source.variables)}, {implication}" if source.variables else implication


def _statement(result: Proved, source: Importable, trusted: Mapping[str, Importable], preamble: Preamble) -> str:
    writer, goal = Writer(preamble, source.variables, integers=True), plain(result.claim.goal)
    names = [numbered("h", i) for i in range(1, len(source.hypotheses) + 1)]
    hypotheses = " ".join(f"({name} : {writer.text(h)})" for name, h in zip(names, source.hypotheses, strict=True))
    citations = [f"({_field(id)} : {_quantified(fact, preamble, integers=True)})" for id, fact in trusted.items()]
    conclusion = writer.text(goal)
    field = " ".join([f"({FIELD} : Type) [OrderedField {FIELD}]", *_classes(preamble)])
    head = [field, " ".join(preamble.signatures(preamble.opaque)), *citations, writer.binders(source.variables)]
    head += [hypotheses, f": {conclusion} := by"]
    variables = [f"({identifier(x.value)} : {FIELD})" for x in source.variables]
    wholes = "".join("⟨⟨_, rfl⟩, " for x in source.variables if x.op == "int")
    proof = " ".join([source.name, *variables, f"{wholes}trivial{'⟩' * wholes.count('rfl')}", *map(_recast, names)])
    proof = f"({proof}).2" if true(result.claim.goal) is not goal else f"({proof})"
    bridges = ", ".join(f"\n    {_bridge(id, fact)}" for id, fact in trusted.items())
    return "\n".join(
        [
            f"-- {result.title}\ntheorem Results.{title_name(result.id)}",
            *(_wrapped(line) for line in head if line),
            f"  have cited : {' '.join(['Cited', FIELD, *map(preamble.name, preamble.opaque)])} := ⟨{bridges}⟩",
            f"  have := {proof}",
            f"  exact recast% {FIELD} this",
        ]
    )


def _recast(proof: str) -> str:
    return f"(recast% {FIELD} {proof})"


def _bridge(id: str, citation: Importable) -> str:
    """From a citation about `Int`s to one about whole numbers of the field."""
    variables = [identifier(x.value) for x in citation.variables]
    wholes = [f"⟨{identifier(x.value)}, rfl⟩" for x in citation.variables if x.op == "int"]
    names = [numbered("g", i) for i in range(1, len(citation.hypotheses) + 1)]
    pattern = f"⟨{', '.join(wholes)}, -⟩" if wholes else "-"
    fact = " ".join([_field(id), *variables, *map(_recast, names)])
    return f"(by rintro {' '.join([*variables, pattern, *names])}; exact recast% {FIELD} ({fact}))"


def _wrapped(line: str) -> str:
    return fill(
        line, 120, initial_indent=" " * 4, subsequent_indent=" " * 6, break_long_words=False, break_on_hyphens=False
    )
