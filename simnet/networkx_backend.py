"""The networkx backend: ``nx.community.leiden_communities(G, backend="simnet")``."""
