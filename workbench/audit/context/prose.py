"""What the English around a formula says of its role: that it is supposed, denied, being solved or a definition."""

import re

from workbench.audit.extract.scanning import SourceFormula

_DENIAL = re.compile(
    r"\b(not|never|false|wrong\w*|incorrect\w*|mistake\w*|errors?|erroneous\w*|fallac\w*|contradict\w*|absurd|impossible"
    r"|tempt\w*|fails?|nonsense|invalid|whether|cannot|paradox\w*|counterexample|naive\w*"
    r"|approximat\w*|roughly|neglect\w*|(first|second|third|leading|lowest).order|percent|base (two|\d+|§))\b|n't\b",
    re.I,
)
_SOLVING = re.compile(
    r"\b(solv\w*|solutions?|roots?|satisf\w*|equations?|equating|intersect\w*|find|determine|conditions?|constraints?"
    r"|requir\w*|must|needs?|want|curves?|recurrence|relations?|assum\w*|suppos\w*|axioms?|modulo|mod)\b",
    re.I,
)
_CONDITION = re.compile(
    r"\b(if|iff|when|whenever|unless|until|suppos\w*|assum\w*|such that|so that|provided|given|where|with|case|let|set"
    r"|setting|which|impl\w*|means|equivalent\w*|solv\w*|satisf\w*|conditions?|hypothesis)\b"
    r"(?:(?!\b(?:then|have|get|obtain|gives?|yields?)\b)[^,:;])*[,:]?[\s,§]*(?:(?:and|or)[\s,§]*)*$",
    re.I,
)
_IDENTITY = re.compile(
    r"\b(identit(y|ies)|expansion|factori[sz]ation|simplifies|expand(s|ing)?)\b[\s,:§]*(and[\s§]*)?$", re.I
)
_OTHER_ARITHMETIC = re.compile(r"\b(characteristic (§|two|\d)|finite field|modulo|boolean|idempotent|nilpotent)", re.I)
_RESTATING = re.compile(r",?\s*(i\.e\.?|that is|or,? equivalently),?\s*$")
_CONSEQUENCE = re.compile(
    r"[\s,]*(\\?\w+\s+){0,3}?(if|iff|when|only|implies|has|then|gives|yields|for some|means|or)\b"
)
_DEFINING = re.compile(
    r"\b(let|set|setting|put|putting|define|defining|denote|write|writing|where)\b([\s,:§]|and)*$", re.I
)
_SETTING = re.compile(r"(set|put)", re.I)
_RESTRICTION = re.compile(
    r"[\s,(]*(for(?! (all|any|every|each) (real|\$[a-z](\$|\s*\\in\s*\\mathbb\s*\{?R)))"
    r"|if|when\w*|on|in|unless|at|near)\b"
)


def _sentence(formula: SourceFormula) -> tuple[str, str]:
    """Its parts before and after the formula."""
    before = re.split(r"[.?!]\s|\\item|\\begin", formula.before.rstrip().rstrip(".:"))[-1]
    return before, re.split(r"[.?!]\s|\n\s*\n|\$\$|\\begin|\\\[", formula.after.lstrip())[0]


def denies(formula: SourceFormula) -> bool:
    """Whether it is said to be false or approximate, or to hold in some other arithmetic."""
    return any(map(_DENIAL.search, _sentence(formula))) or bool(_OTHER_ARITHMETIC.search(formula.before))


def speaks_of_solving(formula: SourceFormula) -> bool:
    before, after = _sentence(formula)
    return any(map(_SOLVING.search, (before, after))) and not _IDENTITY.search(before)


def is_condition(formula: SourceFormula) -> bool:
    """Whether the formula is what is supposed, as after "if"; or, in running text, what something follows from."""
    before, after = _sentence(formula)
    before = _RESTATING.sub(" ", before)
    found = _CONDITION.search(before)
    concluded = found and "§" in found[0] and found[0].rstrip().endswith((",", ":")) and formula.display
    return bool((found and not concluded) or (not formula.display and _CONSEQUENCE.match(after)))


def defines(formula: SourceFormula) -> bool:
    return bool(_DEFINING.search(_sentence(formula)[0]))


def defines_function(formula: SourceFormula) -> bool:
    """To "set f(x) = 2x" is as often to solve for x."""
    found = _DEFINING.search(_sentence(formula)[0])
    return bool(found and not _SETTING.match(found[1]))


def is_restricted(formula: SourceFormula) -> bool:
    """Whether words such as "for x > 0" stand before or after it."""
    before, after = _sentence(formula)
    return bool(_RESTRICTION.match(after) or _RESTRICTION.match(before.lower()))
