"""Six derivations from a first course, to set as worksheets: see docs/teaching.md."""

from . import setting, algebra, functions, pascal  # noqa: F401, I001
