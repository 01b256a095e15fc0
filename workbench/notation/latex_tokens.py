"""LaTeX to tokens. Spacing, sizes and other spellings of one symbol end here; what has no meaning is refused."""

import re
import unicodedata
from collections.abc import Iterator, Sequence, Set
from typing import NamedTuple

from workbench.notation.errors import NotationError
from workbench.notation.limits import MAX_DIGITS, MAX_LENGTH
from workbench.notation.names import KEYWORDS, LETTERS, is_foreign
from workbench.notation.spellings import RESERVED, ROWS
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
EVALUATED = r"\left."  # opens what a bar with a subscript closes, as in \left. f \right|_{x = 0}
_UPRIGHT = commands("mathrm operatorname mathit mathsf mathtt")
_SWITCHES = {rf"\{font}": rf"\math{font}" for font in ("rm", "bf", "cal", "it", "sf")}  # {\rm d} is \mathrm{d}
_INVISIBLE = commands("color label tag hspace mspace phantom hphantom vphantom")  # with their argument
# These change the look of their argument, and are no brackets around it.
_WRAPPERS = commands("textcolor boxed mathop mathrel mathbin mathord mathnormal smash ensuremath underbrace overbrace")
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
    "±": "pm",
    "⊙": "odot",
    "⊘": "oslash",
    "⊤": "top intercal",
    "‖": "| Vert",
    "⟨": "langle",
    "⟩": "rangle",
    r"\dots": "ldots cdots dotsc dotsb",
    r"\succeq": "succcurlyeq",
    r"\preceq": "preccurlyeq",
    ":": "colon",
    r"\{": "lbrace",
    r"\}": "rbrace",
    r"\frac": "dfrac tfrac cfrac nicefrac sfrac",
    r"\binom": "dbinom tbinom",
}
SPELLINGS = SYMBOLS | {command: symbol for symbol, names in _COMMANDS.items() for command in commands(names)}
SPELLINGS |= {"′": "'", "∂": r"\partial", "∇": r"\nabla", "∈": r"\in", "…": r"\dots", "⊗": r"\otimes"}
_ENVIRONMENTS = dict.fromkeys(("bmatrix", "pmatrix", "Bmatrix", "smallmatrix"), "matrix") | {"dcases": "cases"}
_ENVIRONMENTS |= {name: name for name in ("matrix", "vmatrix", "cases")}
SPELLINGS |= {
    rf"\{end}{{{name}}}": rf"\{end}{{{kind}}}" for name, kind in _ENVIRONMENTS.items() for end in ("begin", "end")
}
# A command that is all of a row's LaTeX names a function, unless it binds an index. Any other is a sign.
_FUNCTIONS = {row.latex for row in ROWS if re.fullmatch(r"\\[A-Za-z]+", row.latex) and row.arity != (4, 4)}
_FUNCTIONS |= {rf"\{name}" for row in ROWS if row.latex in _FUNCTIONS for name in row.names} | {r"\ker"}
_SIGNS = {command for row in ROWS for command in re.findall(r"\\[A-Za-z]+", row.latex)} - _FUNCTIONS - {r"\begin"}
_SIGNS |= {*"_'!&.;", *_COMMANDS} | commands(r"\ over choose star mid in partial prec")
_PHRASES = {
    **{word: word for word in (*KEYWORDS, "otherwise")},
    **{words: words for row in ROWS for words in re.findall(r"\\text\{\{ ([a-z ]+?) ?\}\}", row.latex)},
    "if": "when",
    "when": "when",
    "else": "otherwise",
    "even": "is even",
    "odd": "is odd",
    "if and only if": "iff",
}
_UNREAD = {
    "an integral": "int iint iiint oint",
    "a limit": "lim limsup liminf to infty sup inf",
    "an ellipsis": "vdots ddots dotsm",
    "a choice of opposite signs": "mp",
    "an adjoint": "dagger",
    "a congruence": "equiv pmod mod",
    "a set": "cup cap setminus emptyset varnothing subset subseteq bigcup bigcap",
}
_KINDS = {command: kind for kind, names in _UNREAD.items() for command in commands(names)}
_LEXEME = re.compile(r"\\(?:begin|end)\s*\{[^{}\s]*\}|\\[A-Za-z]+|\\.|\s+|<=>|[<>:=]=|=>|\*\*|(?<=\s)!=|.", re.DOTALL)
_EXPONENT = re.compile(r"(?: |\\,)?(?:[eE]|\\[a-z]+\{[eE]\})[{}]*[-+−]?[{}]*[0-9]")  # of 1e-5, however it is set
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


def optional(lexemes: Sequence[Lexeme], position: int) -> tuple[Sequence[Lexeme], int] | None:
    """An argument in square brackets, and the position after it."""
    position += position < len(lexemes) and lexemes[position].text == " "
    texts = [lexeme.text for lexeme in lexemes[position : position + 200]]
    if texts[:1] != ["["] or "]" not in texts:
        return None
    end = position + texts.index("]")
    return lexemes[position + 1 : end], end + 1


def tokenise_latex(source: str) -> list[Token]:
    """The tokens of a formula, which may stand between dollar signs."""
    if len(source) > MAX_LENGTH:
        raise NotationError(f"the formula is longer than {MAX_LENGTH:,} characters", source, MAX_LENGTH)
    delimited = _DELIMITED.fullmatch(source)
    return tokens_of(source, lex(source, *(delimited.span(delimited.lastindex or 0) if delimited else ())))


def tokens_of(source: str, lexemes: Sequence[Lexeme], names: Set[str] = frozenset()) -> list[Token]:
    """The lexemes' places refer to `source`. The last token is of kind `end`.

    `names` are commands that the caller reads itself. Where they would be refused, they become names.
    """
    end = lexemes[-1].end if lexemes else 0
    try:
        return [*_Reader(source, lexemes, names).tokens(), Token("end", "", end, end)]
    except RecursionError:
        raise NotationError("the formula is nested too deeply", source) from None


class _Reader:
    def __init__(self, source: str, lexemes: Sequence[Lexeme], names: Set[str]) -> None:
        self.source, self.lexemes, self.names, self.position = source, lexemes, names, 0
        self._recent = ("", "")  # the last two tokens

    def tokens(self) -> Iterator[Token]:
        while self.position < len(self.lexemes):
            lexeme = self.lexemes[self.position]
            self.position += 1
            if lexeme.text not in SPACES:
                for token in self._read(lexeme):
                    self._recent = self._recent[1], token.text
                    yield token

    def _error(self, cause: str, lexeme: Lexeme) -> NotationError:
        return NotationError(cause, self.source, lexeme.start)

    def _ahead(self, count: int) -> str:
        """The next lexemes as a string with a character for each."""
        return "".join(x.text[0] for x in self.lexemes[self.position : self.position + count])

    def _pass_spaces(self) -> None:
        while self._ahead(1) == " ":
            self.position += 1

    def _argument(self, command: Lexeme) -> Sequence[Lexeme]:
        self.position += self._ahead(1) == "*"  # a star changes only the look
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
            yield from self._text(lexeme, self._argument(lexeme))
        elif text in _ACCENTS or text in _FONTS:
            yield from self._decorated(lexeme, self._argument(lexeme))
        elif text in _SWITCHES:
            yield from self._switched(lexeme._replace(text=_SWITCHES[text]))
        elif text in _INVISIBLE:
            self._pass_option(lexeme)
        elif text in _WRAPPERS:
            yield from self._wrapped(lexeme)
        elif text in (r"\begin{array}", r"\end{array}"):
            yield self._array(lexeme)
        elif text == r"\not" and [x.text for x in self._argument(lexeme)] == ["="]:
            yield self._name("!=", lexeme)._replace(kind="symbol")
        elif text == "." and self._ahead(2) == "..":
            self.position += 2
            yield self._name(r"\dots", lexeme)._replace(kind="symbol")
        elif text == "\\\\" and (skip := re.match(r"\[-?[0-9.]+[a-z]{2}\]", self._ahead(12))):
            self.position += skip.end()
            yield Token("symbol", text, start, end)
        elif text != "%" and (text in SPELLINGS or text in _SIGNS):
            yield Token("symbol", SPELLINGS.get(text, text), start, end)
        elif text[1:] in _GREEK:
            yield Token("name", _GREEK[text[1:]], start, end)
        elif text in _FUNCTIONS or (text not in _KINDS and is_foreign(text[1:])):
            yield Token("name", text[1:], start, end)
        elif len(text) == 1 and unicodedata.category(text) in ("Ll", "Lu"):
            yield tokenise(text)[0]._replace(start=start, end=end)
        elif text in "²³":
            yield from (Token("symbol", "^", start, end), Token("number", str(unicodedata.digit(text)), start, end))
        elif text in self.names:
            yield Token("name", text, start, end)
        else:
            kind = "a matrix" if re.search("matrix|array", text) else _KINDS.get(text)
            raise self._error(f"{kind} ({text}) is not read" if kind else f"'{text}' is not read", lexeme)

    def _pass_option(self, command: Lexeme) -> None:
        """An argument that is no mathematics, such as a colour."""
        if model := optional(self.lexemes, self.position):
            self.position = model[1]
        self._argument(command)

    def _wrapped(self, command: Lexeme) -> Iterator[Token]:
        """Its argument, as a group."""
        if command.text == r"\textcolor":
            self._pass_option(command)
        yield Token("symbol", "{", command.start, command.end)
        yield from _Reader(self.source, self._argument(command), self.names).tokens()
        self._pass_spaces()
        if (command.text, self._ahead(1)) in ((r"\underbrace", "_"), (r"\overbrace", "^")):  # a label
            self.position += 1
            self._argument(command)
        yield Token("symbol", "}", *self.lexemes[self.position - 1][1:])

    def _switched(self, font: Lexeme) -> Iterator[Token]:
        """A font that lasts to the end of its group."""
        group = argument([font._replace(text="{"), *self.lexemes[self.position :], font._replace(text="}")], 0)
        inner = group[0] if group else ()
        self.position += len(inner)
        return self._decorated(font, inner) if font.text in _FONTS else self._text(font, inner)

    def _array(self, lexeme: Lexeme) -> Token:
        if lexeme.text == r"\begin{array}":
            columns = sum(x.text in "lcr" for x in self._argument(lexeme))
            # One column in round brackets is how some set a binomial coefficient.
            if self._recent[1] != "[" and (self._recent[1] != "(" or columns < 2):
                raise self._error("an array is read only as a matrix in square brackets", lexeme)
        return Token("symbol", lexeme.text.replace("array", "matrix"), lexeme.start, lexeme.end)

    def _delimiter(self, size: Lexeme) -> Iterator[Token]:
        self._pass_spaces()
        if self._ahead(1) == ".":
            self.position += 1
            if size.text == r"\left" and self._is_closed_by_a_subscript():
                yield Token("symbol", EVALUATED, size.start, size.end)
        elif self.position < len(self.lexemes):
            fence = self.lexemes[self.position]
            self.position += 1
            text = SPELLINGS.get(fence.text, fence.text)
            if size.text.endswith(("left", "l")):
                text = {"|": r"\lvert", "‖": r"\lVert", "<": "⟨"}.get(text, text)
            elif size.text.endswith(("right", "r")):
                text = {"|": r"\rvert", "‖": r"\rVert", ">": "⟩"}.get(text, text)
            if text in ("<", ">"):
                raise self._error(r"write \langle and \rangle for angle brackets", fence)
            yield from self._read(Lexeme(text, min(size.start, fence.start), fence.end))

    def _is_closed_by_a_subscript(self) -> bool:
        depth = 1
        for index in range(self.position, len(self.lexemes)):
            depth += (self.lexemes[index].text == r"\left") - (self.lexemes[index].text == r"\right")
            if not depth:
                following = [x.text for x in self.lexemes[index + 1 : index + 6] if x.text != " "]
                return following[1:2] == ["_"]
        return False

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
        is_script = self._recent[1] in ("^", "_")
        if not is_script and _EXPONENT.match("".join(x.text for x in self.lexemes[self.position : self.position + 12])):
            raise self._error(
                rf"'{digits}e...' is ambiguous: write {digits} \cdot 10^{{...}} or {digits} \cdot e", first
            )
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

    def _text(self, command: Lexeme, lexemes: Sequence[Lexeme]) -> Iterator[Token]:
        """One word is a name. Otherwise only the phrases of logic are read, and mathematics between dollar signs."""
        parts: list[list[Lexeme]] = [[]]
        for lexeme in lexemes:
            if lexeme.text == "$":
                parts.append([])
            else:
                parts[-1].append(lexeme)
        for count, part in enumerate(parts):
            spelled = (" " if x.text in SPACES else _GREEK.get(x.text[1:], x.text) for x in part)
            phrase = " ".join("".join(spelled).strip(" ,.").split())
            if count % 2:
                yield from _Reader(self.source, part, self.names).tokens()
            elif phrase in _PHRASES and command.text != r"\operatorname":
                yield self._name(_PHRASES[phrase], command)._replace(kind="symbol")
            elif phrase == "T" and (self._recent[1] == "^" or self._recent in (("^", "{"), ("{", "-"))):
                yield self._name("⊤", command)._replace(kind="symbol")  # an upright T is no variable
            elif phrase.isalnum() and phrase[0].isalpha():
                yield self._name(phrase, command)
            elif phrase:
                raise self._error(f"the text '{phrase[:40]}' is not read", command)

    def _decorated(self, command: Lexeme, lexemes: Sequence[Lexeme]) -> Iterator[Token]:
        """An accent makes another name of a letter. A font does so of each letter, and leaves the rest as it is."""
        inner = list(_Reader(self.source, lexemes, self.names).tokens())
        is_letter = len(inner) == 1 and inner[0].kind == "name"
        if command.text in _ACCENTS:
            if not is_letter:
                raise self._error(f"'{command.text}' is read only on a single letter", command)
            yield self._name(f"{inner[0].text}_{_ACCENTS[command.text]}", command)
        elif is_letter:
            yield self._name(self._in_font(command, inner[0].text), command)
        elif [token.text for token in inner] == ["1"]:  # all ones, or an indicator
            yield self._name(self._in_font(command, "1"), command)
        else:
            yield Token("symbol", "{", command.start, command.end)
            for index, token in enumerate(inner):
                is_script = index and inner[index - 1].text in ("_", "^")
                is_variable = token.kind == "name" and len(token.text) == 1 and not is_script
                yield token._replace(text=self._in_font(command, token.text)) if is_variable else token
            yield Token("symbol", "}", *self.lexemes[self.position - 1][1:])

    def _in_font(self, command: Lexeme, name: str) -> str:
        style, letter = _FONTS[command.text], re.sub(r"^(LATIN|GREEK) | LETTER", "", unicodedata.name(name[0]))
        letter = letter.replace("LUNATE ", "")
        for description in (f"MATHEMATICAL {style} {letter}", f"{style} {letter}", f"BLACK-LETTER {letter}"):
            try:
                return unicodedata.lookup(description) + name[1:]
            except KeyError:  # Unicode had some of these letters earlier, under shorter names
                continue
        raise self._error(f"'{command.text}' is not read on this letter", command)
