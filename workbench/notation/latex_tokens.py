"""LaTeX to tokens. Spacing, sizes and other spellings of one symbol end here; what has no meaning is refused."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from workbench.notation.errors import NotationError
from workbench.notation.limits import MAX_DIGITS, MAX_LENGTH
from workbench.notation.names import KEYWORDS, LETTERS, is_foreign
from workbench.notation.spellings import RESERVED
from workbench.notation.tokens import SYMBOLS, Token, tokenise


class Lexeme(NamedTuple):
    """A command, `\\begin{name}`, a run of spaces as one space, or a character."""

    text: str
    start: int
    end: int


def commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


SIZES = commands("left right") | {f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", *"lr")}
SPACES = {" ", "~", "\\ ", "\ufeff", "\u200b"} | commands(
    ", ; : ! > quad qquad enspace thinspace medspace thickspace negthinspace hfill displaystyle textstyle scriptstyle "
    "scriptscriptstyle limits nolimits nonumber notag allowbreak mathstrut strut relax"
)
TEXTS = commands("text textrm textit textbf textsf texttt textnormal textup mbox hbox")
_UPRIGHT = commands("mathrm operatorname mathit mathsf mathtt")
_ACCENTS = {f"\\{name}": name for name in ("tilde", "bar", "hat", "dot", "vec", "check")}
_ACCENTS |= {r"\overline": "bar", r"\widetilde": "tilde", r"\widehat": "hat", r"\ddot": "dot_dot"}
_FONTS = dict.fromkeys(commands("mathbf boldsymbol bm pmb"), "BOLD")
_FONTS |= {r"\mathbb": "DOUBLE-STRUCK", r"\mathcal": "SCRIPT", r"\mathscr": "BOLD SCRIPT", r"\mathfrak": "FRAKTUR"}
_GREEK = {name: letter for letter, name in LETTERS.items()} | {"hbar": "ħ"}

_COMMANDS = {
    "*": "cdot times ast",
    "/": "div",
    "<": "lt",
    ">": "gt",
    "<=": "le leq leqq leqslant",
    ">=": "ge geq geqq geqslant",
    "!=": "ne neq",
    ":=": "coloneqq coloneq triangleq",
    "not": "neg lnot",
    "and": "land wedge",
    "or": "lor vee",
    "implies": "implies Rightarrow Longrightarrow",
    "iff": "iff Leftrightarrow Longleftrightarrow",
    "⌊": "lfloor",
    "⌋": "rfloor",
    "⌈": "lceil",
    "⌉": "rceil",
    "|": "vert",
    "[": "lbrack",
    "]": "rbrack",
    "'": "prime",
    r"\{": "lbrace",
    r"\}": "rbrace",
    r"\frac": "dfrac tfrac cfrac nicefrac sfrac",
    r"\binom": "dbinom tbinom",
}
SPELLINGS = SYMBOLS | {command: symbol for symbol, names in _COMMANDS.items() for command in commands(names)}
SPELLINGS |= {"′": "'", r"\begin{dcases}": r"\begin{cases}", r"\end{dcases}": r"\end{cases}"}
_STRUCTURE = {*"_'!&.;", r"\begin{cases}", r"\end{cases}", *_COMMANDS} | commands(
    r"\ sqrt sum bmod lvert rvert over choose star mid"
)
_PHRASES = {
    **{word: word for word in (*KEYWORDS, "otherwise", "is even", "is odd", "is defined")},
    "if": "when",
    "when": "when",
    "else": "otherwise",
    "even": "is even",
    "odd": "is odd",
    "if and only if": "iff",
}
_UNREAD = {
    "an integral": "int iint iiint oint",
    "a derivative": "partial nabla",
    "a limit": "lim limsup liminf to infty sup inf",
    "an ellipsis": "dots ldots cdots vdots ddots dotsb dotsc dotsm",
    "a norm": "| lVert rVert Vert",
    "a choice of sign": "pm mp",
    "a transpose": "top intercal dagger",
    "a congruence": "equiv pmod mod",
    "a set": "in cup cap setminus emptyset varnothing subset subseteq bigcup bigcap",
}
_KINDS = {command: kind for kind, names in _UNREAD.items() for command in commands(names)}
_LEXEME = re.compile(r"\\(?:begin|end)\s*\{[^{}\s]*\}|\\[A-Za-z]+|\\.|\s+|<=>|[<>:=]=|=>|\*\*|(?<=\s)!=|.", re.DOTALL)
_DELIMITED = re.compile(r"\s*(?:\$\$?([^$]*)\$\$?|\\\((.*)\\\)|\\\[(.*)\\\])\s*", re.DOTALL)


def lex(source: str, start: int = 0, end: int | None = None) -> list[Lexeme]:
    matches = _LEXEME.finditer(source, start, len(source) if end is None else end)
    return [
        Lexeme("".join(m[0].split()) if m[0][1:].strip() else re.sub(r"\s+", " ", m[0]), *m.span()) for m in matches
    ]


def argument(lexemes: Sequence[Lexeme], position: int) -> tuple[Sequence[Lexeme], int] | None:
    """What TeX takes for an argument here, without its braces, and the position after it."""
    while position < len(lexemes) and lexemes[position].text == " ":
        position += 1
    depth = 0
    for end in range(position, len(lexemes)):
        depth += (lexemes[end].text == "{") - (lexemes[end].text == "}")
        if depth <= 0:
            braced = end > position
            return None if depth else (lexemes[position + braced : end + 1 - braced], end + 1)
    return None


def tokenise_latex(source: str) -> list[Token]:
    """The tokens of a formula, which may stand between dollar signs."""
    if len(source) > MAX_LENGTH:
        raise NotationError(f"the formula is longer than {MAX_LENGTH:,} characters", source, MAX_LENGTH)
    delimited = _DELIMITED.fullmatch(source)
    return tokens_of(source, lex(source, *(delimited.span(delimited.lastindex or 0) if delimited else ())))


def tokens_of(source: str, lexemes: Sequence[Lexeme]) -> list[Token]:
    """The lexemes' places refer to `source`. The last token is of kind `end`."""
    end = lexemes[-1].end if lexemes else 0
    try:
        return [*_Reader(source, lexemes).tokens(), Token("end", "", end, end)]
    except RecursionError:
        raise NotationError("the formula is nested too deeply", source) from None


class _Reader:
    def __init__(self, source: str, lexemes: Sequence[Lexeme]) -> None:
        self.source, self.lexemes, self.position = source, lexemes, 0

    def tokens(self) -> Iterator[Token]:
        while self.position < len(self.lexemes):
            lexeme = self.lexemes[self.position]
            self.position += 1
            if lexeme.text not in SPACES:
                yield from self._read(lexeme)

    def _error(self, cause: str, lexeme: Lexeme) -> NotationError:
        return NotationError(cause, self.source, lexeme.start)

    def _ahead(self, count: int) -> str:
        """The next lexemes as a string with a character for each."""
        return "".join(x.text[0] for x in self.lexemes[self.position : self.position + count])

    def _argument(self, command: Lexeme) -> Sequence[Lexeme]:
        if not (found := argument(self.lexemes, self.position)):
            raise self._error(f"'{command.text}' lacks an argument, or a brace is never closed", command)
        self.position = found[1]
        return found[0]

    def _name(self, text: str, first: Lexeme) -> Token:
        return Token("name", text, first.start, max(first.end, self.lexemes[self.position - 1].end))

    def _read(self, lexeme: Lexeme) -> Iterator[Token]:
        text, start, end = lexeme
        if text in SIZES:
            yield from self._delimiter(lexeme)
        elif text.isascii() and (text.isdigit() or (text == "." and self._ahead(1).isdigit())):
            yield self._number(lexeme)
        elif text.isascii() and text.isalpha():
            yield from self._letters(lexeme)
        elif text in TEXTS or text in _UPRIGHT:
            yield from self._text(lexeme)
        elif text in _ACCENTS or text in _FONTS:
            yield self._decorated(lexeme)
        elif text == "\\\\" and (skip := re.match(r"\[-?[0-9.]+[a-z]{2}\]", self._ahead(12))):
            self.position += skip.end()
            yield Token("symbol", text, start, end)
        elif text != "%" and (text in SPELLINGS or text in _STRUCTURE):
            yield Token("symbol", SPELLINGS.get(text, text), start, end)
        elif text[1:] in _GREEK:
            yield Token("name", _GREEK[text[1:]], start, end)
        elif text not in _KINDS and (text[1:] in ("min", "max") or is_foreign(text[1:]) or text == r"\Pr"):
            yield Token("name", text[1:], start, end)
        elif len(text) == 1 and unicodedata.category(text) in ("Ll", "Lu"):
            yield tokenise(text)[0]._replace(start=start, end=end)
        elif text in "²³":
            yield from (Token("symbol", "^", start, end), Token("number", str(unicodedata.digit(text)), start, end))
        else:
            kind = "a matrix" if re.search("matrix|array", text) else _KINDS.get(text)
            raise self._error(f"{kind} ({text}) is not read" if kind else f"'{text}' is not read", lexeme)

    def _delimiter(self, size: Lexeme) -> Iterator[Token]:
        while self._ahead(1) == " ":
            self.position += 1
        if self._ahead(1) == ".":
            self.position += 1
        elif self.position < len(self.lexemes):
            fence = self.lexemes[self.position]
            self.position += 1
            text = SPELLINGS.get(fence.text, fence.text)
            if text == "|" and size.text.endswith(("left", "l", "right", "r")):
                text = r"\lvert" if size.text.endswith(("left", "l")) else r"\rvert"
            if text in "<>":
                raise self._error("angle brackets are not read", fence)
            yield from self._read(Lexeme(text, min(size.start, fence.start), fence.end))

    def _run(self, first: Lexeme, pattern: str, longest: int) -> str:
        match = re.match(pattern, first.text + self._ahead(longest))
        return match[0] if match else first.text

    def _number(self, first: Lexeme) -> Token:
        digits = self._run(first, r"[0-9]*\.[0-9]+|[0-9]+", 20)
        if len(digits) > 18:
            digits = self._run(first, r"[0-9]*\.[0-9]+|[0-9]+", MAX_DIGITS + 1)
        if len(digits) > MAX_DIGITS:
            raise self._error(f"the number has more than {MAX_DIGITS:,} digits", first)
        self.position += len(digits) - 1
        return self._name(digits, first)._replace(kind="number")

    def _letters(self, first: Lexeme) -> Iterator[Token]:
        """Letters are factors, unless they spell a function, a keyword or a Greek letter that lacks its backslash."""
        word = self._run(first, "[A-Za-z]+", 30)
        letters = self.lexemes[self.position - 1 : self.position + len(word) - 1]
        self.position += len(word) - 1
        if word in KEYWORDS:
            yield self._name(word, first)._replace(kind="symbol")
        elif word in RESERVED or (word.islower() and is_foreign(word)) or (word in _GREEK and len(word) > 2):
            yield self._name(_GREEK.get(word, word), first)
        else:
            yield from (Token("name", *letter) for letter in letters)

    def _text(self, command: Lexeme) -> Iterator[Token]:
        """One word is a name. Otherwise only the phrases of logic are read, and mathematics between dollar signs."""
        parts: list[list[Lexeme]] = [[]]
        for lexeme in self._argument(command):
            if lexeme.text == "$":
                parts.append([])
            else:
                parts[-1].append(lexeme)
        for count, part in enumerate(parts):
            spelled = (" " if x.text in SPACES else _GREEK.get(x.text[1:], x.text) for x in part)
            phrase = " ".join("".join(spelled).strip(" ,.").split())
            if count % 2:
                yield from _Reader(self.source, part).tokens()
            elif phrase in _PHRASES and command.text != r"\operatorname":
                yield self._name(_PHRASES[phrase], command)._replace(kind="symbol")
            elif phrase.isalnum() and phrase[0].isalpha():
                yield self._name(phrase, command)
            elif phrase:
                raise self._error(f"the text '{phrase[:40]}' is not read", command)

    def _decorated(self, command: Lexeme) -> Token:
        inner = list(_Reader(self.source, self._argument(command)).tokens())
        if len(inner) != 1 or inner[0].kind != "name":
            raise self._error(f"'{command.text}' is read only on a single letter", command)
        name = inner[0].text
        if command.text in _ACCENTS:
            return self._name(f"{name}_{_ACCENTS[command.text]}", command)
        style, letter = _FONTS[command.text], re.sub(r"^\w+ | LETTER", "", unicodedata.name(name[0]))
        for description in (f"MATHEMATICAL {style} {letter}", f"{style} {letter}", f"BLACK-LETTER {letter}"):
            try:
                return self._name(unicodedata.lookup(description) + name[1:], command)
            except KeyError:  # Unicode had some of these letters earlier, under shorter names
                continue
        raise self._error(f"'{command.text}' is not read on this letter", command)
