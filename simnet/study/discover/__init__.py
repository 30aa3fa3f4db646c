"""The communities of a table that has no categories, with the methods and the scale chosen for it.

``run`` has the call, ``discover``, and ``result`` its record, ``Discovery``. ``sample`` draws the
rows that are studied, ``views`` lists the ways to look at them, and ``trial`` ranks the partitions
of them all. ``evidence`` asks whether there are communities, against the tables of ``null``.
"""
