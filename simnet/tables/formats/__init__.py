"""Formats that state their own layout, each read by its specification and with no guessing."""
