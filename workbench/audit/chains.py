"""Formulas to chains: rows and displays are joined where they run on, and split where a new statement starts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from workbench.audit.macros import REMARK, optional
from workbench.audit.scanning import Formula
from workbench.kernel.terms import COMPARISONS
from workbench.notation.latex_tokens import SIZES, SPACES, SPELLINGS, TEXTS, Lexeme, argument, commands

ARROWS = ("implies", "iff")
LOOSE = commands("approx simeq equiv cong sim propto lesssim gtrsim ll gg doteq") | {"≈", "≡"}
_RELATIONS = {*COMPARISONS, ":=", *LOOSE}
_BREAKS = {":", "∈", "→"} | commands(
    "in notin subset subseteq supset supseteq to rightarrow longrightarrow mapsto leftarrow gets colon"
)
_SEPARATORS = {",", ";", *commands("forall exists therefore because Leftarrow Longleftarrow impliedby")}
_OPERATORS = {"+", "-", "*", "/", r"\pm", r"\mp"}
_OPENING = {"(", "[", r"\{", "⌊", "⌈", r"\langle"}
_CLOSING = {")", "]", r"\}", "⌋", "⌉", r"\rangle"}
_WIDE = commands("quad qquad")
_LAYOUT = re.compile(
    r"\\begin\{(aligned|alignedat|split|gathered|multlined|align|eqnarray|equation|array|d?cases)\*?\}"
)
_CONNECTIVE = re.compile(r"\W|(and|or|if|iff|for|where|when|with|since|by|so|as|then|thus|hence|i\.e|s\.t)\b", re.I)
_CONDITION = re.compile(r"\b(if|when|where|for|since|as|mod|at|on|assum\w*|hyp\w*|IH|induct\w*)\b|ref|[=<>]|\d\)", re.I)
_SHORT = 10  # symbols: a statement this short, later in a row, is a condition on the first
_SWITCHES = {r"\rm": r"\mathrm", r"\bf": r"\mathbf", r"\cal": r"\mathcal", r"\it": r"\mathit"}


class Piece(NamedTuple):
    """A lexeme, or a group in braces or an environment with all that it holds."""

    symbol: str
    lexemes: Sequence[Lexeme]
    leading: bool = False  # of a relation: it starts its row


@dataclass(eq=False)
class Chain:
    formula: Formula  # the one it starts in
    pieces: list[Piece]
    joint: str = ""  # "and", "or", an arrow or a comma, between it and the chain before
    previous: "Chain | None" = field(default=None, repr=False)
    following: "Chain | None" = field(default=None, repr=False)
    hedged: set[int] = field(default_factory=set)  # the starts of relations in rows that give a reason or condition

    def split(self) -> tuple[list[list[Lexeme]], list[Piece]]:
        """The sides, and the relations between them."""
        sides, relations = [list[Lexeme]()], []
        for piece, depth in _depths(self.pieces):
            if not depth and (piece.symbol in _RELATIONS or piece.symbol in _BREAKS):
                sides.append([])
                relations.append(piece)
            elif piece.symbol != REMARK:
                sides[-1] += piece.lexemes
        return sides, relations


def is_link(relation: Piece) -> bool:
    return relation.symbol in _RELATIONS


def mentions_relation(lexemes: Iterable[Lexeme]) -> Lexeme | None:
    return next((x for x in lexemes if SPELLINGS.get(x.text, x.text) in COMPARISONS), None)


def _depths(pieces: Iterable[Piece]) -> Iterator[tuple[Piece, int]]:
    """How many brackets are open. A relation that starts a row closes them all."""
    depth = 0
    for piece in pieces:
        depth = 0 if piece.leading else max(0, depth - (piece.symbol in _CLOSING))
        yield piece, depth
        depth += piece.symbol in _OPENING


def _extent(lexemes: Sequence[Lexeme], start: int) -> int:
    """The end of the group or environment that opens here."""
    depth = 0
    for end in range(start, len(lexemes)):
        text = lexemes[end].text
        depth += (text == "{" or text.startswith(r"\begin{")) - (text == "}" or text.startswith(r"\end{"))
        if depth <= 0:
            return end + 1
    return len(lexemes)


def _plain(lexemes: Sequence[Lexeme]) -> list[Lexeme]:
    r"""Without empty groups and the labels of \underbrace, and with `{\rm d}` as `\mathrm{d}`."""
    result, position = list[Lexeme](), 0
    while position < len(lexemes):
        lexeme, last = lexemes[position], result[-1].text if result else ""
        position += 1
        if lexeme.text == "}" and last == "{" and [x.text for x in result[-2:-1]] not in (["^"], ["_"], ["}"]):
            result.pop()
        elif lexeme.text in _SWITCHES and last == "{":
            result[-1:] = result[-1], lexeme._replace(text=_SWITCHES[lexeme.text]), result[-1]
            end = _extent([result[-1], *lexemes[position:]], 0) + position - 1
            lexemes = [*lexemes[:end], lexemes[end - 1], *lexemes[end:]]
        elif lexeme.text in (r"\underbrace", r"\overbrace") and (inner := argument(lexemes, position)):
            after = argument(lexemes, inner[1])
            if after and [x.text for x in after[0]] in (["_"], ["^"]) and (label := argument(lexemes, after[1])):
                lexemes = [*lexemes[: inner[1]], *lexemes[label[1] :]]
        else:
            result.append(lexeme)
    return result


def _pieces(lexemes: Sequence[Lexeme], nesting: int = 0) -> Iterator[Piece]:
    """Environments that only lay out rows are opened."""
    position, last = 0, ""
    while position < len(lexemes):
        text, end = lexemes[position].text, _extent(lexemes, position)
        symbol = SPELLINGS.get(text, text)
        if text in TEXTS or text == r"\mathrm":
            found = argument(lexemes, end)
            words = "".join(" " if x.text in SPACES else x.text for x in found[0]) if found else ""
            end, symbol = found[1] if found else end, f"text {words.strip()}"
        elif text == "\\\\" and (skip := optional(lexemes, end)) and skip[0] and skip[0][-1].text in tuple("tmxn"):
            end = skip[1]
        elif text in SIZES and (fence := argument(lexemes, end)) and len(fence[0]) == 1:
            end, symbol = fence[1], " " if fence[0][0].text == "." else SPELLINGS.get(fence[0][0].text, "|")
            symbol = fence[0][0].text if fence[0][0].text in (r"\langle", r"\rangle") else symbol
            symbol = {"<": r"\langle", ">": r"\rangle"}.get(symbol, symbol)
        elif text == r"\not" and (negated := argument(lexemes, end)):
            end, symbol = negated[1], "!=" if [x.text for x in negated[0]] == ["="] else r"\notin"
        elif (layout := _LAYOUT.fullmatch(text)) and nesting < 10:
            rows = layout[1] not in ("array", "cases", "dcases") and last not in _OPENING
            if rows or last in ("", "\\\\", *ARROWS):
                inner = list(_pieces(_after_options(lexemes[position + 1 : end - 1], layout[1]), nesting + 1))
                system = layout[1].endswith("cases") and all(piece.symbol != "&" for piece in inner)
                yield from (p._replace(symbol="and") if system and p.symbol == "\\\\" else p for p in inner)
                position = end
                continue
        yield Piece(symbol, lexemes[position:end])
        position, last = end, last if symbol in SPACES else symbol


def _after_options(lexemes: Sequence[Lexeme], environment: str) -> Sequence[Lexeme]:
    if (found := optional(lexemes, 0)) and [x.text for x in found[0]] in (["t"], ["b"], ["c"]):
        lexemes = lexemes[found[1] :]
    if re.search(r"(?<!eqn)array|IEEE|align(ed)?at", environment) and (found := argument(lexemes, 0)):
        lexemes = lexemes[found[1] :]
    return lexemes


def _solid(pieces: Iterable[Piece]) -> list[Piece]:
    return [piece for piece in pieces if piece.symbol not in SPACES and piece.symbol not in ("&", REMARK, "text ")]


def _is_infix(symbol: str) -> bool:
    return symbol in _OPERATORS or symbol in _RELATIONS or symbol in _BREAKS or symbol in ARROWS


def _cut(pieces: Iterable[Piece], symbol: str) -> list[list[Piece]]:
    parts: list[list[Piece]] = [[]]
    for piece in pieces:
        if piece.symbol == symbol:
            parts.append([])
        else:
            parts[-1].append(piece)
    return parts


def _columns(row: list[Piece], open_columns: Iterable[int]) -> dict[int, list[Piece]]:
    """In `a &= b & c &= d`, every second `&` starts a column, unless the formula plainly runs on."""
    cells, columns, column = _cut(row, "&"), {0: list[Piece]()}, 0
    for count, cell in enumerate(cells):
        if count and not count % 2:
            left, right = _solid(columns[column]), _solid(cell)
            fresh = not _is_infix(right[0].symbol) if right else count // 2 in open_columns
            if fresh and not (left and _is_infix(left[-1].symbol)):
                column = count // 2
        columns.setdefault(column, []).extend([Piece("&", ()), *cell] if count % 2 else cell)
    return columns


def _clauses(pieces: list[Piece]) -> list[tuple[str, list[Piece]]]:
    """The statements of a row, each with the joint before it."""
    clauses: list[tuple[str, list[Piece]]] = [("", [])]
    solid = [index for index, piece in enumerate(pieces) if _solid([piece])]
    after = dict(zip(solid, (pieces[index].symbol for index in solid[1:]), strict=False))
    last, wide = "", False
    for index, (piece, depth) in enumerate(_depths(pieces)):
        symbol, joint = piece.symbol, None
        if index not in after and index not in solid[-1:]:
            wide |= symbol in _WIDE
            clauses[-1][1].append(piece)
            continue
        words = symbol.removeprefix("text ") if symbol.startswith("text ") else None
        in_number = symbol == "," and last.isdigit() and pieces[index + 1 :] and pieces[index + 1].symbol.isdigit()
        if depth or in_number:
            pass
        elif symbol in (*ARROWS, "and", "or") and (symbol in ARROWS or piece.lexemes[0].text == "\\\\"):
            joint = symbol
        elif words in ("and", "or"):
            joint = words
        elif symbol in _SEPARATORS or (symbol == "." and not after.get(index, "").isdigit()):
            joint = ","
        elif words and not _is_infix(last) and (_CONNECTIVE.match(words) or " " in words or (wide and last)):
            joint = "," if (last and _is_infix(after.get(index, "")) is False) or not last else None
        elif wide and last and not _is_infix(last) and not _is_infix(symbol):
            clauses.append((",", []))
        if joint is None:
            clauses[-1][1].append(piece)
        elif not _solid(clauses[-1][1]) and clauses[1:]:
            clauses[-1] = (clauses[-1][0] if joint == "," else joint, [])
        else:
            clauses.append((joint, []))
        last, wide = "" if joint else symbol, False
    return clauses


class Chainer:
    """Takes formulas in order. A chain may still grow after it has been handed out."""

    def __init__(self) -> None:
        self._open: dict[int, Chain] = {}  # by column

    def add(self, formula: Formula) -> list[Chain]:
        """The chains that start in the formula."""
        adjacent = not re.sub(r"\(\w[\w.]*\)|\{#[^}]*\}|:eqlabel:|\\\w+|\W", "", formula.gap)
        if not adjacent and (len(formula.gap) > 60 or not formula.display):
            self._open = {}
        pieces = list(_pieces(_after_options(_plain(formula.lexemes), formula.opener)))
        chains = list[Chain]()
        for count, row in enumerate(row for row in _cut(pieces, "\\\\") if _solid(row)):
            remark = " ".join(piece.symbol[5:] for piece in row if piece.symbol.startswith("text "))
            columns = {k: _clauses(part) for k, part in _columns(row, self._open).items()}
            clauses = [clause for parts in columns.values() for _, clause in parts if _solid(clause)]
            hedged = _CONDITION.search(remark) or any(x.text in _HEDGES for piece in row for x in piece.lexemes)
            for column, parts in columns.items():
                touched = self._row(formula, column, parts, chains, count > 0 or (adjacent and formula.display))
                if hedged or any(len(_solid(clause)) < _SHORT for clause in clauses[1:]):
                    for chain in touched:
                        chain.hedged |= {piece.lexemes[0].start for piece in row if piece.symbol in _RELATIONS}
        if not formula.display:
            self._open = {}
        return chains

    def _row(
        self, formula: Formula, column: int, clauses: list[tuple[str, list[Piece]]], chains: list[Chain], near: bool
    ) -> list[Chain]:
        above, touched = self._open.get(column), list[Chain]()
        previous, has_alignment = above, any(piece.symbol == "&" for _, clause in clauses for piece in clause)
        for joint, clause in clauses:
            if not _solid(clause):
                continue
            if above and not joint and (continuation := _continuation(above, clause, near, formula)):
                chain = above
                chain.pieces += continuation
            else:
                chain = Chain(formula, clause, joint, previous if joint else None)
                chains.append(chain)
                if chain.previous:
                    chain.previous.following = chain
            # The next row continues the statement that holds the alignment point, or what follows from that.
            aligned = any(piece.symbol == "&" for piece in clause)
            if not touched or joint in ARROWS or aligned or (joint != "," and not has_alignment):
                self._open[column] = chain
            touched.append(previous := chain)
        return touched


_HEDGES = {REMARK, *commands("pmod mod bmod eqref ref")}


def _continuation(above: Chain, row: list[Piece], near: bool, formula: Formula) -> list[Piece] | None:
    """What the row adds to the chain above it, or None if it starts one of its own."""
    first, *_ = solid = _solid(row)
    if first.symbol in _RELATIONS:
        ending = next((piece for piece in reversed(above.pieces) if _solid([piece])), first)
        if ending.symbol in _RELATIONS:  # the relation is repeated after the break
            above.pieces.remove(ending)
        return [piece._replace(leading=True) if piece is first else piece for piece in row]
    if not near:
        return None
    ending = next(piece for piece in reversed(above.pieces) if _solid([piece]))
    if _is_infix(ending.symbol):
        return [piece for piece in row if piece is not first or first.symbol != ending.symbol or first.symbol == "-"]
    related = any(piece.symbol in _RELATIONS or piece.symbol in _BREAKS for piece, depth in _depths(solid) if not depth)
    indented = any(piece.symbol in ("&", *_WIDE) for piece in row[: row.index(first)])
    if first.symbol in _OPERATORS:
        alone = first.symbol == "-" and related and not indented and "multline" not in formula.opener
        return None if alone and any(piece.symbol in _RELATIONS for piece in above.pieces) else row
    if not related and formula is above.formula and not first.symbol.startswith("text ") and first.symbol != r"\vdots":
        return [Piece("", [first.lexemes[0]._replace(text="\\\\")]), *row]  # a factor, or something new: not read
    return None
