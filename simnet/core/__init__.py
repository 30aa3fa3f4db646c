"""The records, errors and plumbing that every other package shares."""
