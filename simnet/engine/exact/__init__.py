"""The float64 search, which alone ranks pairs and gives their weights."""
