"""Stage 3: what the sentences and the other equations around a link say of it."""
