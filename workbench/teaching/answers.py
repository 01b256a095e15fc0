"""A student's answers, from plain text: a numbered line for each."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import InputError
from workbench.kernel.terms import Term
from workbench.notation import NotationError, Scope, names
from workbench.notation.spellings import BY_NAME
from workbench.notation.tokens import tokenise

MAX_BYTES = 200_000

# Q1: or 1) or (1) or "Question 1." or a cell of a spreadsheet. Without a word, a number needs a mark after it that no
# formula would have there.
_NUMBERED = re.compile(
    r"""(?:[-*•]\s+)?[*"]*(?:
        [(\[]?(?:q|question|answer|blank)\s*[.\#]?\s*(\d{1,4})(?!\d)[*"]*(?:\s*[:：)\],;]|\.(?!\d)|(?=[\s=<>≤≥]|$))
      | (\d{1,4})"?(?:\s*[:：);]|,(?!\d{3}\b)|\.(?!\d)|\t)
      | [(\[](\d{1,4})[)\]](?:[:.]|(?=\s|$))
    )\**""",
    re.IGNORECASE | re.VERBOSE,
)
_OPERATOR = r"[-+*/^=<>−–·×≤≥≠]"
_GOES_ON = re.compile(rf"(?:{_OPERATOR}|\b(?:and|or|iff|implies))$")
_CARRIES_ON = re.compile(rf"{_OPERATOR}|(?:and|or)\b")
_RULE = re.compile(r"[-=_*~`.,;\s\"]*|```\w+")  # a line with nothing to say


@dataclass
class Answers:
    given: dict[int, list[str]] = field(default_factory=dict)  # the different answers to each question
    notes: list[str] = field(default_factory=list)  # about what was not read


def read_answers(path: Path, questions: Collection[int]) -> Answers:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise InputError(f"{path} has more than {MAX_BYTES:,} bytes, which is too long for a file of answers")
        text = content.decode("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text or text.startswith(("{\\rtf", "%PDF")):
        raise InputError(f"{path} is not plain text in UTF-8: save it again as that")
    return parse_answers(text, questions, str(path))


def parse_answers(text: str, questions: Collection[int], source: str) -> Answers:
    """What stands above the first answer is a heading. An answer may start on the next line, and run over several."""
    answers, entries = Answers(), list[_Entry]()
    for count, written in enumerate(text.splitlines(), 1):
        line = "".join(c for c in written if unicodedata.category(c) != "Cf").strip()  # such as zero-width spaces
        numbered = _NUMBERED.match(line)
        # Where the numbers have a Q, a bare "2)" after "(x +" is the rest of the formula.
        if numbered and (numbered[1] or not entries or not entries[-1].worded or not entries[-1].unfinished):
            entries.append(_Entry(int(numbered[numbered.lastindex or 0]), bool(numbered[1]), count))
            line = line[numbered.end() :]
        line = line.partition("#")[0].strip()
        if not entries or _RULE.fullmatch(line):
            continue
        if not entries[-1].text or entries[-1].unfinished or _CARRIES_ON.match(line):
            entries[-1].add(line)
        else:
            answers.notes.append(f"Line {count} has no number, and was not read.")
    if not entries:
        raise InputError(f"{source} holds no answers: each is a line such as 'Q1: x^2 + 1'")
    for entry in entries:
        answer = entry.text.strip('"`,; \t').removesuffix(".").strip()
        if entry.number not in questions:
            answers.notes.append(f"Line {entry.line} answers Q{entry.number}, which is not on this worksheet.")
        elif answer and answer not in answers.given.setdefault(entry.number, []):
            answers.given[entry.number].append(answer)
    return answers


def read_formula(text: str, scope: Scope) -> Term:
    """Students write `2xy` for `2 x y`. The sheet fixes every name, so that has no other meaning."""
    try:
        return scope.parse(text)
    except NotationError:
        if "\\" in text or "$" in text:  # in LaTeX, each letter is a name already
            raise
    known, tokens = {*scope.variables, *scope.definitions}, tokenise(text)
    for position, token in reversed(list(enumerate(tokens))):
        word = token.text
        if token.kind != "name" or word in known or word in BY_NAME or names.is_foreign(word):
            continue
        before = next((x.text for x in reversed(tokens[:position]) if x.text not in ("+", "-")), "")
        factors = (names.other_reading(word, known) or word).split("*")
        if before not in ("^", "√") and known.issuperset(factors):  # 2^xy and √xy can be read in two ways
            text = text[: token.start] + " ".join(factors) + text[token.end :]
    return scope.parse(text)


@dataclass
class _Entry:
    number: int
    worded: bool  # as in Q1, rather than 1)
    line: int
    text: str = ""
    depth: int = 0  # of the brackets that are still open

    @property
    def unfinished(self) -> bool:
        return self.depth > 0 or bool(_GOES_ON.search(self.text[-10:]))

    def add(self, line: str) -> None:
        self.text = f"{self.text} {line}"
        self.depth += line.count("(") - line.count(")")
