"""The method behind ``auto`` and ``discover``: partitions at many scales, scored by resampling.

``csr`` holds a graph, ``leiden`` divides it, and ``ladder`` does so at every scale. ``resampling``
repeats that without some of the nodes, ``overlap`` compares the results, and ``ranking`` chooses.
"""
