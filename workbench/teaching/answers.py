"""A student's answers, from plain text: a numbered line for each."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import InputError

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
_CARRIES_ON = re.compile(rf"{_OPERATOR}|[⇔⇒⟺⟹∴]|(?:and|or|iff|so)\b")
_SAME_STEP = re.compile(r"[+*/^·×]|(?:and|or)\b")
_VARIANT = re.compile(r"^\W*variant\W*(\d{1,6})\b", re.IGNORECASE | re.MULTILINE)
_RULE = re.compile(r"[-=_*~`.,;\s\"]*|```\w+")  # a line with nothing to say


@dataclass
class Answers:
    given: dict[int, list[str]] = field(default_factory=dict)  # the different answers to each question
    notes: list[str] = field(default_factory=list)  # about what was not read


def read_text(path: Path) -> str:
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
    return text


def variant_named(text: str) -> int | None:
    """From the line `Variant: 7` of a form."""
    return int(found[1]) if (found := _VARIANT.search(text)) else None


def parse_answers(text: str, questions: Collection[int], source: str, derivations: Collection[int] = ()) -> Answers:
    """What stands above the first answer is a heading. An answer may start on the next line, and run over several.

    In the answer to one of the `derivations`, each line of text is a step.
    """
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
        entry = entries[-1]
        is_derivation = entry.number in derivations
        if not entry.text or entry.unfinished or (_SAME_STEP if is_derivation else _CARRIES_ON).match(line):
            entry.add(" " + line)
        elif is_derivation:
            entry.add("\n" + line)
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
        self.text += line
        self.depth += line.count("(") - line.count(")")
