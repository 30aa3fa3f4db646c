"""The search for candidate pairs on an NVIDIA GPU."""
