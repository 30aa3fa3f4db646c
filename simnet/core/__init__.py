"""What every other package shares: ``Table``, ``Network``, ``Partition``, errors and plumbing."""
