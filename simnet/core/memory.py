"""A quick refusal in place of running out of memory."""

from simnet.core.errors import SimnetError

_ALWAYS_FITS = 2**26


def require_memory(n_bytes: float, what: str, advice: str) -> None:
    """Raise unless ``n_bytes`` fit in the memory that is free now."""
    if n_bytes < _ALWAYS_FITS:
        return
    import psutil

    free = psutil.virtual_memory().available
    if n_bytes > free:
        raise SimnetError(
            f"{what} needs {n_bytes / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free. "
            f"{advice}"
        )
