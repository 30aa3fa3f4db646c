"""From a table of features to a similarity network: normalize, compare the rows, keep the edges.

``network`` has the main job, ``build_network``. ``matrix`` gives every similarity instead of a
graph, and ``assignment`` places new rows in a network that is already built.
"""
