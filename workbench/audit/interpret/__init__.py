"""Stage 2: from chains to links between terms, each read as its author most likely meant it."""
