"""An error that points at its place in a formula."""

import unicodedata

from workbench.errors import InputError

_CONTEXT = 50  # characters shown on each side of the caret


class NotationError(InputError):
    """`cause`, at `offset` in `source`. `place` says which formula it is, where there are several."""

    def __init__(self, cause: str, source: str | None = None, offset: int = 0, place: str = "") -> None:
        super().__init__(cause, source, offset, place)
        self.cause, self.source, self.offset, self.place = cause, source, offset, place

    @property
    def column(self) -> int:
        """Counted from 1, in the line of the source that is at fault."""
        return self.offset - (self.source or "").rfind("\n", 0, self.offset)

    def within(self, place: str) -> "NotationError":
        return NotationError(self.cause, self.source, self.offset, place)

    def __str__(self) -> str:
        message = f"{self.place}: {self.cause}" if self.place else self.cause
        if self.source is None:
            return message
        before = self.source[: self.offset].rpartition("\n")[2]
        after = self.source[self.offset :].partition("\n")[0]
        before = _printable(before if len(before) <= _CONTEXT else "..." + before[-_CONTEXT:])
        after = _printable(after if len(after) <= _CONTEXT else after[:_CONTEXT] + "...")
        return f"{message} (column {self.column})\n    {before}{after}\n    {' ' * sum(map(_width, before))}^"


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " for c in text)


def _width(character: str) -> int:
    return 0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
