"""CSV and TSV as spreadsheets save them. Where a table can be read in two ways, the error asks which is meant."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from workbench.errors import InputError
from workbench.nmf.matrices import Array

LABEL_NAMES = ("label", "labels", "class", "target")
INDEX_NAMES = ("", "id", "index", "name", "sample", "sample id", "sample_id", "unnamed: 0")
IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id)|.*[a-z](ID|Id)")  # as a title: "id", "Shop ID", "shop_id", "shopId"
TOTAL = re.compile(r"(?<![a-z])(totals?|sum)(?![a-z])", re.IGNORECASE)
TELLING = 8  # rows, before it means anything that a column's cells all differ or count up
MISSING = ("", "na", "n/a", "#n/a", "null", "none", "-", "?")
NUMBER = re.compile(r"[-+−]?([.,]?\d[\d.,'’\s]*(e[-+]?\d+)?|nan|inf(inity)?)", re.IGNORECASE)
PLAIN = {".": re.compile(r"[-+0-9.eE]*"), ",": re.compile(r"[-+0-9eE]*")}
# A number whose thousands are grouped, by its decimal mark.
GROUPED = {
    ".": re.compile(r"[-+−]?[1-9]\d{0,2}([,'’\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+−]?[1-9]\d{0,2}([.'’\s]\d{3})+(,\d*)?"),
}


class _Row(NamedTuple):
    line: int
    cells: list[str]


class DataTable(NamedTuple):
    matrix: Array
    labels: Array | None
    sample_names: list[str] | None
    feature_names: list[str] | None


def read_table(path: Path, labels: str | None, header: bool | None, decimal: str | None) -> DataTable:
    rows, separator = _rows(path)
    rows = _rectangle(path, rows)
    titles = rows.pop(0).cells if (_has_header(path, rows) if header is None else header) else None
    if not rows:
        raise InputError(f"{path} has a header, but no numbers under it")
    columns = list(zip(*(row.cells for row in rows), strict=True))
    identifiers = _identifiers(columns, titles)
    index, truth = _roles(path, columns, titles, labels, identifiers)
    last_names = (columns[j][-1].lower().rstrip(":") for j in (index, *identifiers) if j is not None)
    if any(name in ("total", "totals", "sum", "grand total") for name in last_names):
        raise InputError(f"{path}: line {rows[-1].line} looks like a row of totals; remove it, or rename the sample")
    aside = {index, truth, *identifiers}
    kept = [j for j in range(len(columns)) if j not in aside and (any(columns[j]) or (titles and titles[j]))]
    decimal = decimal or _decimal_mark(path, rows, kept, separator)
    matrix = np.empty((len(rows), len(kept)))
    for i, (line, cells) in enumerate(rows):
        picked = [cells[j] for j in kept]
        with suppress(ValueError):  # most rows are as `float` reads them, and need no look at each cell
            if PLAIN[decimal].fullmatch("".join(picked)):
                matrix[i] = list(map(float, picked))
                if np.isfinite(matrix[i]).all():
                    continue
        for position, j in enumerate(kept):
            try:
                matrix[i, position] = _number(cells[j], decimal)
            except ValueError:
                cause = f"'{cells[j][:40]}' is not a finite number" if cells[j] else "the cell is empty"
                raise InputError(f"{path}: line {line}, {_column(j, titles)}: {cause}") from None
    _refuse_margins(path, matrix, kept, titles)
    if truth is not None and "" in columns[truth]:
        raise InputError(f"{path}: line {rows[columns[truth].index('')].line} has no label")
    return DataTable(
        matrix,
        None if truth is None else np.array(columns[truth]),
        None if index is None else list(columns[index]),
        None if titles is None else [titles[j] for j in kept],
    )


def _column(j: int, titles: Sequence[str] | None) -> str:
    return f"column {j + 1}" + (f" ('{titles[j]}')" if titles else "")


def _refuse_margins(path: Path, matrix: Array, kept: Sequence[int], titles: Sequence[str] | None) -> None:
    """Years or totals beside the data would outweigh them, and nothing in the result would show it."""
    if len(matrix) >= TELLING and kept[1:] and kept[0] == 0 and (np.diff(matrix[:, 0]) == 1).all():
        raise InputError(
            f"{path}: {_column(0, titles)} counts up by one, so it may number the rows. "
            "If it does, title it 'id' or remove it. If it is a feature, move it to the right."
        )
    for column, j in zip(matrix.T, kept, strict=True):
        # A table of word counts may count the word "total". The tolerance is for cells that were saved rounded.
        titled = titles and TOTAL.search(titles[j])
        if titled and column.any() and np.allclose(matrix.sum(axis=1) - column, column, rtol=0.02, atol=0):
            raise InputError(f"{path}: {_column(j, titles)} is the total of the others; remove it, or rename it")


def read_labels(path: Path, count: int) -> Array:
    """A label a line, in the samples' order, under a header or not."""
    labels = [line.strip() for line in _text(path).splitlines() if line.strip()]
    headed = len(labels) == count + 1 and labels.count(labels[0]) == 1
    if labels and labels[0].strip('"').lower() in LABEL_NAMES:
        headed = True
    if len(labels) > 2 and len(set(labels)) == len(labels) and re.search("[,;\t]", labels[-1]):
        raise InputError(f"{path} has several columns; expected one label a line")
    return np.array(labels[headed:])


def _text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 (at byte {error.start}); save it as 'CSV UTF-8'") from None


def _rows(path: Path) -> tuple[list[_Row], str]:
    """The rows that hold something, split by the first separator that most rows have."""
    text = _text(path)

    def split(separator: str) -> Iterable[_Row]:
        source = text.replace("\t", " ") if separator == " " else text
        reader = csv.reader(io.StringIO(source), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            if any(cells := list(map(str.strip, cells))) and not (cells[0][:1] == "#" and not any(cells[1:])):
                yield _Row(reader.line_num, cells)

    try:
        for separator in "\t;|, ":  # the comma comes late, since it may be a decimal mark
            widths = [len(row.cells) for row in islice(split(separator), 50)]
            if 2 * sum(width > 1 for width in widths) > len(widths):
                return list(split(separator)), separator
        return list(split(",")), ","
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as a table: {error}") from None


def _rectangle(path: Path, rows: list[_Row]) -> list[_Row]:
    """Without titles above the table and empty columns beside it, and all of one width."""
    if not rows:
        raise InputError(f"{path} holds no numbers")
    filled = Counter(len(row.cells) - row.cells.count("") for row in rows[::-1]).most_common(1)[0][0]
    while len(rows) > 1 and _is_title(rows[0].cells, filled):
        rows = rows[1:]
    margin = min(next(j for j, cell in enumerate(row.cells) if cell) for row in rows)
    widths = [len(cells) - next(j for j, cell in enumerate(reversed(cells)) if cell) for _, cells in rows]
    width = Counter(widths[::-1]).most_common(1)[0][0]
    if len(rows) > 1 and len(rows[0].cells) == width - 1 and not any(map(NUMBER.fullmatch, rows[0].cells)):
        rows[0].cells.insert(0, "")  # R writes no title over the row names
    width = max(width, widths[0]) if len(rows[-1].cells) >= widths[0] else width
    for row, used in zip(rows, widths, strict=True):
        if used > width or len(row.cells) < width:
            raise InputError(f"{path}: line {row.line} has {used} cells, but the other lines have {width}")
    return [_Row(line, cells[margin:width]) for line, cells in rows]


def _is_title(cells: Sequence[str], filled: int) -> bool:
    texts = [cell for cell in cells if cell]
    if texts[0].lower() in MISSING:
        return False
    if len(texts) == 1 and filled == 2:
        return bool(cells[0]) and not NUMBER.fullmatch(cells[0])
    return 2 * len(texts) <= filled and not NUMBER.fullmatch(texts[0])


def _is_text(cells: Sequence[str]) -> bool:
    """Whether these are words, rather than numbers of which a few are mistyped or missing."""
    present = [cell for cell in cells[:1000] if cell.lower() not in MISSING]
    return 2 * sum(not NUMBER.fullmatch(cell) for cell in present) > len(present)


def _has_header(path: Path, rows: Sequence[_Row]) -> bool:
    first, body = rows[0].cells, [row.cells for row in rows[1:50]]
    numeric = [cell for j, cell in enumerate(first) if not _is_text([cells[j] for cells in body])]
    if _is_text(numeric) or (first[0] and first[0].lower() in INDEX_NAMES) or first[-1].lower() in LABEL_NAMES:
        return True
    # Titles may be numbers too: years, wavelengths, or the 0, 1, 2, … that pandas writes.
    names = [cells[0] for cells in body]
    if not first[0] and (_is_text(names) or _is_counting(names, 1)):
        return True
    if body and _is_counting(numeric, 3):
        raise InputError(
            f"{path}: line {rows[0].line} ({', '.join(numeric[:3])}, …) may be a header or a sample. "
            "Say which with --header or --no-header."
        )
    return False


def _is_counting(cells: Sequence[str], least: int) -> bool:
    """Whether these are consecutive numbers from 0, from 1 or from a year."""
    if len(cells) < least or not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    start = int(cells[0])
    return (start <= 1 or 1800 <= start <= 2100) and [int(cell) for cell in cells] == [
        *range(start, start + len(cells))
    ]


def _all_differ(cells: Sequence[str]) -> bool:
    return len(set(cells)) == len(cells)


def _identifiers(columns: Sequence[Sequence[str]], titles: Sequence[str] | None) -> list[int]:
    """The columns of numbers that name the rows."""
    titled = [j for j, title in enumerate(titles or ()) if IDENTIFIER.fullmatch(title)]
    return [j for j in titled if _all_differ(columns[j]) and not _is_text(columns[j])]


def _roles(
    path: Path,
    columns: Sequence[Sequence[str]],
    titles: Sequence[str] | None,
    labels: str | None,
    identifiers: list[int],
) -> tuple[int | None, int | None]:
    """The column of row names and the column of labels."""
    keys = [title.lower() for title in titles or ()]
    if labels is not None and labels.lower() not in keys:
        raise InputError(f"{path} has no column '{labels}', and there is no file of that name")
    wanted = LABEL_NAMES if labels is None else (labels.lower(),)
    truth = next((keys.index(name) for name in wanted if name in keys), None)
    if labels is None and truth is not None and not _is_text(columns[truth]) and 0 < truth < len(columns) - 1:
        # "class" and "target" are also words that a table of word counts may count.
        truth = truth if truth == 1 and (keys[0] in INDEX_NAMES or _is_text(columns[0])) else None
    texts = [j for j, column in enumerate(columns) if j != truth and _is_text(column)]
    repeating = [j for j in texts if 2 * len(set(columns[j])) <= len(columns[j])]
    if truth is None and repeating:
        truth = repeating[-1]
    titled = [j for j, key in enumerate(keys) if key in INDEX_NAMES and (j == 0 or j in texts)]
    # Beside a number for each row, words that never repeat are its name, and no label.
    names = [
        j for j in texts if set(titled) <= set(identifiers) and len(columns[j]) >= TELLING and _all_differ(columns[j])
    ]
    index = next((j for j in names + titled + texts + identifiers if j != truth), None)
    others = [j for j in texts if j not in (index, truth)]
    if truth is None and others:
        truth = others.pop()
    if others:
        raise InputError(
            f"{path}: {_column(others[0], titles)} holds text. "
            "Beside the numbers there can be one column of names and one of labels: remove the others."
        )
    return index, truth


def _decimal_mark(path: Path, rows: Sequence[_Row], kept: Sequence[int], separator: str) -> str:
    doubtful = None
    for line, cells in rows:
        if "".join(cells).isalnum():
            continue
        for cell in (cells[j] for j in kept):
            if ("." in cell or "," in cell) and NUMBER.fullmatch(cell):
                mark = "." if cell.rfind(".") > cell.rfind(",") else ","
                other = "," if mark == "." else "."
                if cell.count(mark) > 1:
                    return other
                if not GROUPED[other].fullmatch(cell) or (mark, separator) in ((".", ","), (".", " ")):
                    return mark
                doubtful = doubtful or (line, cell)
    if doubtful:
        raise InputError(
            f"{path}: line {doubtful[0]}: '{doubtful[1]}' may have decimals or a mark between thousands. "
            "Give the decimal mark, with --decimal . or --decimal ,"
        )
    return "."


def _number(cell: str, decimal: str) -> float:
    if not cell.isdecimal():
        if GROUPED[decimal].fullmatch(cell):
            cell = re.sub(rf"[^-−\d{decimal}]", "", cell)
        if "_" in cell or (decimal == "," and "." in cell):
            raise ValueError(cell)
        cell = cell.replace(decimal, ".").replace("−", "-")
    value = float(cell)
    if value - value:  # NaN or infinite
        raise ValueError(cell)
    return value


def write_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """CSV that a spreadsheet opens as UTF-8, and in which it takes no text for a formula."""

    def inert(cell: object) -> object:
        risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) and not NUMBER.fullmatch(cell)
        return f"'{cell}" if risky else cell

    text = io.StringIO()
    # Text is quoted, so that it stays in one cell where the spreadsheet splits at semicolons too.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in chain([header], rows))
    return text.getvalue().encode("utf-8-sig", errors="replace")
