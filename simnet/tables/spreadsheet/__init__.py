"""Tables as people type them: the table among its titles and totals, and its numbers."""
