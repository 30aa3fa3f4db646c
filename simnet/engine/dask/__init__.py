"""The search, cut into tasks for a Dask cluster."""
