"""The words in a student's line: names run together, and the remarks around the formula."""

import re
from collections.abc import Collection, Iterator

from workbench.notation import names
from workbench.notation.spellings import BY_NAME

RECIPROCALS = {"sec": "cos", "csc": "sin", "cosec": "sin", "cot": "tan"}
# Those that students write without brackets. The longest first, so that sinh is not taken for sin.
_BARE = ("sin", "cos", "tan", "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan", "log", "ln", "exp", "sqrt")
FUNCTIONS = sorted((*_BARE, *RECIPROCALS), key=len, reverse=True)
WORD = re.compile(r"(?<![\\A-Za-z_])[A-Za-z]+")
THEN = r"(?:(?:and\s+)?(?:so|then|hence|thus|therefore)|which\s+(?:gives|means)|giving|i\.e\.)(?![A-Za-z])|∴"

# Too short to be told from a product, or with a function inside.
_LISTED_WORDS = "add|ans|as|by|for|get|ih|is|let|lhs|now|of|put|qed|rhs|so|the|to|use|via|we|since|using|expand"
_OPENING = re.compile(
    rf"(?:{THEN}|(?:now|next|finally|either|answer|ans|let|suppose|assume)\b|[lr]hs\s*(?==))[\s,:]*", re.I
)
_INTRODUCES = re.compile(r"\b(?:gives|get|obtain|have|yields|becomes|leaves|is|are)\b:?|:(?!=)", re.I)
_CLOSING = re.compile(r"(?:[\s.,;∎□■✓✔]|\bq\.?e\.?d\b|=\s*[lr]hs\b)+$", re.I)
_ASIDE = re.compile(
    r"\s(?://|--\s|[-–—]\s(?=(?:by|from|use|using|add|[a-z]+ing|multiply|divide|subtract)\b)|<--?\s|←|\|\s*[-+*/:÷·×][^|]*$)"
)  # the last as in 2x = 4 | :2
_AFTER_OPERAND = re.compile(r"[\w)\]}|!'⌋⌉⁾][\s,;.]+$")
_AFTER_CONNECTIVE = re.compile(r"\b(?:and|or|not|iff|implies)\s+$")


def depths(text: str) -> Iterator[int]:
    """For each character, the number of brackets around it. A bracket is outside itself."""
    depth = 0
    for character in text:
        depth -= character in ")]}"
        yield depth
        depth += character in "([{"


def outside_brackets(pattern: str | re.Pattern[str], text: str) -> list[re.Match[str]]:
    depth = list(depths(text))
    return [found for found in re.finditer(pattern, text) if found[0] and depth[found.start()] == 0]


def split(pattern: str, text: str) -> list[str]:
    """At the matches that are in no bracket."""
    cuts = [0, *(end for found in outside_brackets(pattern, text) for end in found.span()), len(text)]
    return [text[start:end].strip() for start, end in zip(cuts[::2], cuts[1::2], strict=True)]


def parts(word: str, known: Collection[str]) -> list[str] | None:
    """The names that a word is made of: `xsinx` is x, sin and x. A capital may be a phone's doing."""
    for spelling in (word, word.lower()):
        if spelling in known or spelling in names.KEYWORDS or spelling in names.LETTERS.values():
            return [spelling]
        if spelling in BY_NAME and spelling not in ("E", "I", "O"):
            return [spelling]
        found = re.findall("|".join([*FUNCTIONS, "pi", "."]), spelling)
        if all(part in known or part in (*FUNCTIONS, "pi", "e") for part in found):
            return found
    return None


def is_english(word: str, known: Collection[str]) -> bool:
    """A few letters that mean nothing are more likely a slip in the formula, and that must not be passed over."""
    if word in known:
        return False
    if re.fullmatch(f"{_LISTED_WORDS}|{THEN}", word, re.I):
        return True
    is_function = word.lower() in (*BY_NAME, "choose") or any(name in word.lower() for name in ("sqrt", "sqr"))
    return len(word) > 3 and bool(re.search("[aeiou]", word, re.I)) and not is_function and not parts(word, known)


def _english(text: str, known: Collection[str]) -> Iterator[re.Match[str]]:
    """The words that stand by themselves: not the `by` of `ax + by = c`, nor a function that nobody defined."""
    for word in WORD.finditer(text):
        before, after = text[: word.start()], text[word.end() :]
        in_formula = re.search(r"[-+*/^=<>\d]$|[-+*/^=<>]\s$", before) or re.match(r"[(^_\d]|\s?[-+*/^=<>]", after)
        if is_english(word[0], known) and not in_formula and (after.strip() or not parts(word[0], known)):
            yield word


def without_opening(text: str, known: Collection[str]) -> tuple[str, bool]:
    """The line without "so" or "dividing by a gives"; and whether it had such words."""
    rest = text
    while opening := _OPENING.match(rest):
        rest = rest[opening.end() :]
    first = next(_english(rest, known), None)
    if first and first.start() == 0:
        ends = outside_brackets(_INTRODUCES, rest) or outside_brackets(",", rest)
        rest = without_opening(rest[ends[0].end() :].strip(), known)[0] if ends else rest
    return rest, rest != text


def without_name(text: str, known: Collection[str]) -> str:
    """From its = on, a line that starts by calling the expression f'(x), dy/dx or S_n, which the sheet does not."""
    name = re.match(r"(?:([^\W\d_])(?:_\w+)?['′’]*(?:\(\w\))?|d([^\W\d_])/d\w)\s*(?==)", text)
    is_new = name and not any(x.lower().startswith((name[1] or name[2]).lower()) for x in known)
    return text[name.end() :] if name and (is_new or name[2] or re.search("['′’]", name[0])) else text


def is_remark(text: str, known: Collection[str]) -> bool:
    """Whether it starts in English and states nothing, as "factor out 2x" does."""
    first = next(_english(text, known), None)
    return first is not None and first.start() == 0 and not re.search("[=<>≤≥≠]", text)


def without_reason(text: str, known: Collection[str]) -> str:
    """The line without "by IH", "(dividing by a)" or "QED" at its end."""
    text = _CLOSING.sub("", _ASIDE.split(text)[0])
    starts = [word.start() for word in _english(text, known)]
    depth = list(depths(text))
    for bracket in outside_brackets(r"[(\[]", text):
        end = next((i for i in range(bracket.end(), len(text)) if depth[i] == 0), len(text))
        inside, is_last = text[bracket.end() : end], end >= len(text) - 1
        is_condition = is_last and re.search("[<>≤≥≠]|!=", inside)
        if any(_english(inside, known)) and re.match(r"\s*[-+−*/=<>≤≥]", text[end + 1 :]):  # the formula goes on
            if _AFTER_OPERAND.search(text[: bracket.start()]):
                return without_reason(text[: bracket.start()] + text[end + 1 :], known)
        elif any(_english(inside, known)) or re.match(r"\s*[*/÷×·]", inside) or is_condition:
            starts.append(bracket.start())
    for start in sorted(starts):
        before = text[:start]
        if depth[start] == 0 and _AFTER_OPERAND.search(before) and not _AFTER_CONNECTIVE.search(before):
            return _CLOSING.sub("", before)
    return text
