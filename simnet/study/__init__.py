"""The steps joined up: building one network, and comparing many."""
