"""Studies, which build many networks of one table to answer a question about it.

``compare`` asks which methods separate known categories, ``discover`` which communities there are,
and ``diagnose`` what kind each feature is. The first two choose from a ``grid`` of methods, which
``runner`` visits. ``paper`` repeats the experiment of Benatti and Costa.
"""
