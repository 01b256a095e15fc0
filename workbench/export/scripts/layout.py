"""Breaking the long lines of a script."""

from itertools import pairwise
from textwrap import fill

SHORT = 45  # characters; arguments that are all so short share their lines


def wrapped(line: str, width: int) -> str:
    """A long call has a line for each argument, and so on inwards."""
    margin, code = line[: len(line) - len(line.lstrip())], line.strip()
    if len(line) <= width or code.startswith("#"):
        return line
    opening, parts, closing = _last_brackets(code)
    inside = margin + "    "
    if len(parts) < 2 and not opening.endswith("on_grid("):
        may_break = code.endswith(",") and '"' not in code  # it is an argument, so it stands in brackets
        return (
            fill(line, width, subsequent_indent=inside, break_long_words=False, break_on_hyphens=False)
            if may_break
            else line
        )
    lines, packs = list[str](), max(map(len, parts)) <= SHORT
    for part in parts:
        if packs and lines and len(longer := f"{lines[-1]} {part},") <= width:
            lines[-1] = longer
        else:
            lines.append(wrapped(f"{inside}{part},", width))
    return "\n".join([margin + opening, *lines, margin + closing])


def _last_brackets(code: str) -> tuple[str, list[str], str]:
    """The code before the contents of the brackets that end it, the arguments in them, and the rest."""
    end = len(code.rstrip(",:")) - 1
    if code[end] not in ")]}":
        return code, [], ""
    depth, separators = 0, [end]
    for position in range(end, -1, -1):
        depth += (code[position] in ")]}") - (code[position] in "([{")
        if depth == 0 or (depth == 1 and code[position] == ","):
            separators.insert(0, position)
        if depth == 0:
            break
    parts = [code[start + 1 : stop].strip() for start, stop in pairwise(separators)]
    return code[: separators[0] + 1], parts, code[end:]
