"""Low-precision bounds that rule pairs out early. Only this package uses Numba's internals."""
