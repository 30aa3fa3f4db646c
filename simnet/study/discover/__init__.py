"""The communities of a table that has no categories, with the methods and the scale chosen for it.

``run`` has the call, ``discover``, and ``result`` its record, ``Discovery``.
"""
