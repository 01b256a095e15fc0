"""A student's answers, from plain text: a numbered line for each."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from workbench.errors import InputError

MAX_BYTES = 1_000_000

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
    answers, entries = Answers(), list[tuple[int, int, list[str]]]()
    depth = 0  # of the brackets that the last answer has left open
    for count, written in enumerate(text.splitlines(), 1):
        line = "".join(c for c in written if unicodedata.category(c) != "Cf").strip()  # such as zero-width spaces
        if numbered := _NUMBERED.match(line):
            entries.append((int(numbered[numbered.lastindex or 0]), count, []))
            line, depth = line[numbered.end() :], 0
        line = line.partition("#")[0].strip()
        if not entries or (_RULE.fullmatch(line) and not (numbered and line.strip('_.,; \t"'))):
            continue
        parts = entries[-1][2]
        if not parts or depth > 0 or _GOES_ON.search(parts[-1]) or _CARRIES_ON.match(line):
            parts.append(line)
            depth += line.count("(") - line.count(")")
        else:
            answers.notes.append(f"Line {count} has no number, and was not read.")
    if not entries:
        raise InputError(f"{source} holds no answers: each is a line such as 'Q1: x^2 + 1'")
    for number, count, parts in entries:
        answer = " ".join(parts).strip('"`,; \t').removesuffix(".").strip()
        if number not in questions:
            answers.notes.append(f"Line {count} answers Q{number}, which is not on this worksheet.")
        elif answer and answer not in answers.given.setdefault(number, []):
            answers.given[number].append(answer)
    return answers
