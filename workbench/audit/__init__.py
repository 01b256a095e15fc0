"""Claims out of other people's documents: `run.audit_file` is the way in."""
