"""What only students type, turned into the notation. The notation's own parser does all the reading."""

from workbench.teaching.typed.lines import TypedLine, read_lines

__all__ = ["TypedLine", "read_lines"]
