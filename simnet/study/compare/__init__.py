"""Which normalization, similarity and sparsifier separate the categories best, and how surely.

``run`` has the call, ``compare``, and ``result`` its record, ``Study``. Nothing is imported here,
so that plots can name the record without loading the engine.
"""
