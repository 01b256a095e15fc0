"""Stage 1: from files to formulas, and from those to chains of relations. Nothing here knows any mathematics."""
