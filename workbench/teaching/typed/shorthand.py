"""Students' spellings, rewritten as the notation's. Whatever has two readings is left for the parser to refuse."""

import re
import unicodedata
from collections.abc import Callable, Collection

from workbench.errors import InputError
from workbench.notation import Scope
from workbench.teaching.typed import words

_NAME = r"[^\W\d_]\w*"
_FUNCTION = "|".join(words.FUNCTIONS)
_POWER = r"\^(?:\w+|\{[^{}]*\}|\([^()]*\))|[⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ]+"
_GROUP = r"\{[^{}]*\}|\([^()]*\)"
# LaTeX that stands between formulas, or that students mix into text. The LaTeX parser reads these signs too.
_COMMANDS = {
    r"pm|mp": "±",
    r"iff|(?:Long)?[Ll]eftrightarrow": "⇔",
    r"implies|Rightarrow|Longrightarrow": "⇒",
    r"therefore": "∴",
    r"[lc]?dots": "...",
    r"cdot|times": "·",
    r"leq?": "≤",
    r"geq?": "≥",
    r"neq?": "≠",
    r"in": "∈",
    r"infty": "∞",
    r"cup": "∪",
    r"lor|vee": " or ",
    r"land|wedge": " and ",
    r"q?quad|(?:begin|end)\{(?:align|aligned|equation|gather)\*?\}": " ",
}
_SUM_SIGN = r"(?:Σ|∑|(?<![\\A-Za-z])(?:[Ss]um|[Ss]igma))"
_RANGES = (
    rf"{_SUM_SIGN}\s*_\s*[{{(](?P<k>{_NAME})\s*=(?P<first>[^{{}}()]+)[}})]\s*\^\s*(?P<last>{_GROUP}|\w+)",
    rf"{_SUM_SIGN}\s*_?[{{(]\s*(?P<k>{_NAME})\s*=(?P<first>[^{{}}(),]+?)(?:\bto\b|\.\.+|,)(?P<last>[^{{}}(),]+)[}})]",
    rf"{_SUM_SIGN}\s*(?:from\s+)?(?P<k>{_NAME})\s*=(?P<first>[^=]+?)\bto\b(?P<last>[^=]+?)\bof\b",
)
_INFINITY = r"(?:∞|oo|inf(?:inity)?)\s*"
_END_OF_OPERAND = r"(?<=[^\s^*/·])\s*(?:[-+−±=<>≤≥≠,]|\b(?:and|or)\b)"


def plain_signs(text: str) -> str:
    """Before the line is cut into steps: LaTeX's words and arrows as text, and each way of typing ± as that."""
    text = re.sub(r"\\[()\[\]]|\$", " ", text.strip().removesuffix("\\\\"))
    text = re.sub(r"\\(?:text|textrm|mbox)\{([^{}]*)\}", r" \1 ", text)
    text = re.sub(r"(?<!\\)\\[,;: ]|&(?=\s*(?:[=<>]|\\[lg]e|\\iff|\\implies))", " ", text)
    for command, sign in _COMMANDS.items():
        text = re.sub(rf"\\(?:{command})(?![A-Za-z])", sign, text)
    text = re.sub(r"\bI\.H\b\.?", "IH", re.sub(r"(?<!&)&(?!&)(?=.*[=<>])", " and ", text) if "\\" not in text else text)
    text = re.sub(
        rf"({_SUM_SIGN})(\s*[^=()_\s][^=()]*)(\(\s*{_NAME}\s*=[^()]+\))", r"\1\3 \2", text
    )  # the range came last
    text = re.sub(r"(?<![\d\s])\s*[½⅓⅔¼¾]|^[½⅓⅔¼¾]", _fraction, text)
    for pattern in _RANGES:
        text = re.sub(pattern, lambda x: f"Σ_{{{x['k']}={x['first'].strip()}}}^{{{_bare(x['last']).strip()}}}", text)
    text = _memberships(text).replace("=<", "<=")
    text = re.sub(r"\.(?:\s?\.){2,}|…|⋯|···", " … ", text)
    text = re.sub(r"∓|\+\s?/\s?[-−]|-/\+|\(\+[-−]\)|\+ or [-−]|\bplus or minus\b", "±", text)
    return re.sub(r"\+[-−]", _double_sign, text).strip()


def _fraction(sign: re.Match[str]) -> str:
    return f" ({unicodedata.normalize('NFKC', sign[0]).strip()})"


def _memberships(text: str) -> str:
    """`x ∈ (-∞, 1] ∪ (2, 3)` as inequalities, and `(x, y) = (3, 2)` as equations."""
    interval = r"(?:\\left)?([(\[\]])([^,∪]+),([^,∪]+?)(?:\\right)?([)\[\]])"

    def inequalities(x: str, opening: str, low: str, high: str, closing: str) -> str:
        above = [] if re.fullmatch(rf"\s*[-−]{_INFINITY}", low) else [f"{x} {'>=' if opening == '[' else '>'} {low}"]
        below = [] if re.fullmatch(rf"\s*\+?{_INFINITY}", high) else [f"{x} {'<=' if closing == ']' else '<'} {high}"]
        return " and ".join(above + below) or "true"

    def union(found: re.Match[str]) -> str:
        parts = [
            re.fullmatch(interval, part.strip()) for part in re.split(r"∪|(?<=[)\]])\s*[Uu](?=\s*[(\[])", found[2])
        ]
        return " or ".join(inequalities(found[1], *x.groups()) for x in parts if x) if all(parts) else found[0]

    def equations(found: re.Match[str]) -> str:
        names, values = (words.split(",", found[i]) for i in (1, 2))
        return " and ".join(map("{} = {}".format, names, values)) if len(names) == len(values) else found[0]

    text = re.sub(rf"\b({_NAME})\s*(?:∈|\bin\b)\s*(.*[)\[\]])", union, text)
    return re.sub(rf"(?<!\w)\(({_NAME}(?:\s*,\s*{_NAME})+)\)\s*=\s*\((.*)\)", equations, text)


def _double_sign(signs: re.Match[str]) -> str:
    """`x^2+-3x = 4` adds a negative number. In `x = 1+-2`, `x + 1 = +-2` and before a root, both signs are meant."""
    before, after = signs.string[: signs.start()], signs.string[signs.end() :]
    solved = re.search(rf"(?:^|[\s>⇒⇔,])(?<![-+*/] ){_NAME}\s*=[^=]*$", before)
    both = solved or re.search(r"[=(\s]$", before) or re.match(r"\s|\(?\\?sqrt|\(?√", after)
    return "±" if "=" in signs.string and both else signs[0]


def in_notation(text: str, scope: Scope) -> str:
    known = {*scope.variables, *scope.definitions}
    text = _listed_roots(text, known)
    if "\\" in text:
        text = text.replace("Σ_", r"\sum_")
        text = re.sub(r"\bor\b", "∨", re.sub(r"\band\b", "∧", text))
        return re.sub(r"\^\(([^()]*)\)", r"^{\1}", text)
    if not any(x.op in ("matrix", "random") for x in scope.variables.values()):
        text = _round_brackets(text)
    text = re.sub(r"\b(ln|log|sqrt)\s*(\|[^|]+\|)", r"\1(\2)", text)
    text = re.sub(r"(?<![A-Za-z])(?:square )?root\s*(?=[(\d])", "sqrt", text) if "root" not in known else text
    text = re.sub(r"\)(?=\d+\s?[^\W\d_])", ")*", text) if "/" not in text else text  # as in (x + 1)3y
    text = _binomials(_derivatives(_sums(_primes(text) if "x" in known else text)), known)
    return _bracketed_arguments(_apart(text, known), known)


def _listed_roots(text: str, known: Collection[str]) -> str:
    """`x = 2, x = 3`, `x = 2 or 3`, `x_1 = 2; x_2 = 3` and `x ∈ {2, 3}` offer alternatives. `x = 2, y = 3` does not."""
    text = re.sub(rf"^\s*({_NAME})\s*(?:∈|in\b|=)\s*\\?\{{(.*,.*?)\\?\}}\s*$", r"\1 = \2", text)
    numbered = r"(?<![\w\\])([^\W\d_])(?:_?\{?1\s?[,/]\s?2\}?|_?[1-4]|_\{[1-4]\}|₁,₂|[₁₂₃₄])(?=\s*=)"
    if not any(re.search(r"\d", name) for name in known):
        text = re.sub(numbered, r"\1", text)
    text = text if "v" in known else re.sub(r"\sv\s", " or ", text)
    text = re.sub(rf"^({_NAME})(\s*=[^=<>]*\sand\s)([^=<>≤≥≠]*)$", r"\1\2\1 = \3", text)
    text = re.sub(r"[,;]\s*(?=(?:or|and)\b)", " ", text)
    separator = r"(?:(?<!\d),|,(?!\d{3}\b)|;|\bor\b|\bOR\b)"
    items = words.split(separator, text)
    if len(items) == 1 or not all(items):
        return text
    unknowns = [re.fullmatch(r"([^=<>!]*[^=<>!\s])\s*=[^=<>]*", item) for item in items]  # the left side of each
    bare = [not re.search(r"[=<>≤≥≠]", item) for item in items]
    first = unknowns[0]
    sides = [x and x[1].replace(" ", "").lower() for x in unknowns]
    if first and all(side == sides[0] or b for side, b in zip(sides, bare, strict=True)):
        return " or ".join(f"{first[1]} = {item}" if b else item for item, b in zip(items, bare, strict=True))
    if not words.outside_brackets("[,;]", text) or any(bare):
        return text
    are_names = all(side and re.fullmatch(_NAME, side) for side in sides)
    if are_names and len(set(sides)) == len(items) and not re.search(r"\bor\b", text):
        return " and ".join(items)
    raise InputError("A comma here may mean 'and' or 'or': write the word.")


def _round_brackets(text: str) -> str:
    """Around a sum, or after d/dx, they group. `[n/2]` may round, and `f[x := 1]` is the notation's own."""
    for inner in [r"\[([^\[\]]*)\]", r"(?<![_^])\{([^{}]*)\}"] * 3:
        text = re.sub(inner, lambda x: x[0] if re.fullmatch(r"\w+(/\w+)?|.*:=.*", x[1]) else f"({x[1]})", text)
    return text


def _operand(text: str) -> tuple[str, str]:
    """The product that the text starts with, and the rest."""
    closing = next((i for i, depth in enumerate(words.depths(text)) if depth < 0), len(text))
    ends = words.outside_brackets(_END_OF_OPERAND, text[:closing])
    end = ends[0].start() if ends else closing
    return text[:end], text[end:]


def _prefixes(pattern: str, text: str, call: Callable[[re.Match[str], str], str]) -> str:
    """Rewrite each operator that stands before its operand, the innermost first."""
    for found in reversed(list(re.finditer(pattern, text))):
        operand, rest = _operand(text[found.end() :])
        text = f"{text[: found.start()]} {call(found, operand.strip())}{rest}"
    return text


def _sums(text: str) -> str:
    text = _prefixes(_RANGES[0], text, lambda x, body: f"sum({x['k']}, {x['first']}, {_bare(x['last'])}, {body})")
    for found in reversed(list(re.finditer(rf"{_SUM_SIGN}\s*\(", text))):
        rest = text[found.end() :]
        end = next((i for i, depth in enumerate(words.depths(rest)) if depth < 0), len(rest))
        text = f"{text[: found.start()]}sum({_index_first(rest[:end])}{rest[end:]}"
    return text


def _bare(group: str) -> str:
    return group[1:-1] if group.startswith("{") else group


def _index_first(arguments: str) -> str:
    """From `r^k, k, 0, n`, `r^k, (k, 0, n)`, `r^k, k = 0..n` or `k = 0, n, r^k`, as other systems have it."""
    flat = re.sub(rf",\s*\(({_NAME},[^()]*,.*)\)\s*$", r", \1", arguments)
    found = words.split(r",|=|\.\.|…|\bto\b", flat)
    if len(found) != 4:
        return arguments
    body_first = re.fullmatch(_NAME, found[1]) and (found[0] == found[1] or not re.fullmatch(_NAME, found[0]))
    return ", ".join([*found[1:], found[0]] if body_first else found)


def _primes(text: str) -> str:
    """`(x^2 + 1)'` is a derivative by x."""
    while prime := re.search(r"\)['′’]", text):
        depth = list(words.depths(text))
        opening = next((i for i in reversed(range(prime.start())) if depth[i] == depth[prime.start()]), 0)
        start = re.search(rf"(?:{_FUNCTION})?$", text[:opening]).start()  # type: ignore[union-attr]
        text = f"{text[:start]} diff({text[start : prime.start() + 1]}, x){text[prime.end() :]}"
    return text


def _derivatives(text: str) -> str:
    """`d/dx(u) v` differentiates the bracket alone; `d/dx u v`, the product."""

    def call(found: re.Match[str], operand: str) -> str:
        x = found[1] or found[2]
        end = next((i for i, depth in enumerate(words.depths(operand)) if i and not depth), 0) + 1
        if operand.startswith("(") and not re.match(_POWER, operand[end:]):
            return f"diff({operand[:end]}, {x}){operand[end:]}"
        return f"diff({operand}, {x})"

    return _prefixes(r"\(d\s?/\s?d([^\W\d_])\)|(?<![A-Za-z])d\s?/\s?d([^\W\d_])", text, call)


def _binomials(text: str, known: Collection[str]) -> str:
    operand = r"(\([^()]*\)|\d+|(?<![A-Za-z])[a-z])"
    text = re.sub(r"\(([^()]+)\bchoose\b([^()]+)\)", r" binomial(\1, \2)", text)
    text = re.sub(rf"{operand}\s+choose\s+{operand}", r" binomial(\1, \2)", text)
    if "C" not in known:
        text = re.sub(rf"{operand}\s?C\s?(\([^(),]*\)|\d+|[a-z](?![A-Za-z]))", r" binomial(\1, \2)", text)
        text = re.sub(r"(?<![A-Za-z])(?:C|nCr|choose|binom)(?=\()", "binomial", text)
    return text


def _apart(text: str, known: Collection[str]) -> str:
    """`2xy` is `2 x y`. The sheet fixes every name, so that has no other meaning."""
    indices = re.findall(rf"\b(?:sum|prod)\(\s*({_NAME})", text)

    def spaced(word: re.Match[str]) -> str:
        found = words.parts(word[0], {*known, *indices})
        before, after = text[: word.start()], text[word.end() :]
        if not found or re.match("_", after) or (re.match(r"\d", after) and found[-1] not in words.FUNCTIONS):
            return word[0]
        if found[1:] and found[0] not in words.FUNCTIONS and re.search(r"[\^√][-+\s]*$", before):
            return word[0]  # 2^xy and √xy can be read in two ways
        return " ".join(found)

    return words.WORD.sub(spaced, text)


def _bracketed_arguments(text: str, known: Collection[str]) -> str:
    """`sin 2x`, `cos²x` and `ln x y`. The argument ends at the next function, as in `sin x cos x` or `sin x/cos x`."""
    letter = rf"(?:pi|theta|alpha|beta|[^\W\d_⁰¹²³⁴⁵⁶⁷⁸⁹ⁿ])(?![A-Za-z_])(?:{_POWER})?"
    argument = rf"(?>(?:\d+\s?)?{letter}(?:\s{letter})*|\d+)(?![.!])(?!\s*/(?!\s*(?:{_FUNCTION}|\()))"
    name = rf"(?<![A-Za-z])(?P<name>{_FUNCTION})(?![A-Za-z])"

    def call(found: re.Match[str]) -> str:
        is_base = found["name"] == "log" and found[0][3].isdigit()  # as in log10(x)
        is_root = found["name"] == "sqrt" and not re.fullmatch(r"\d+|\w", found["argument"])
        if is_base or is_root:
            return found[0]
        return f"{found['name']}{found['power'] or ''}({found['argument']})"

    text = re.sub(rf"{name}(?P<power>\^\d|[²³⁴])?\s*(?P<argument>{argument})", call, text)
    # The notation reads sin^2(x) only of its own functions, and not of those that are defined.
    return re.sub(rf"{name}(\^\d|[²³⁴])\s*(\([^()]*\))", lambda x: x[1] + x[3] + x[2] if x[1] in known else x[0], text)
