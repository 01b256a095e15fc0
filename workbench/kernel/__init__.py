"""The one place where truth is decided. Standard library only; nothing here trusts the search."""
