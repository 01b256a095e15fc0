"""The command `enumerate`: a claim or a result, put to the grid, and the table that comes back."""
