"""The force model that Fruchterman-Reingold and ForceAtlas2 are both cases of."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from simnet.core.types import Floats
from simnet.layout.graph import LayoutGraph

# How an edge of weight 1 pulls at length d: d², d or ln(1 + d).
QUADRATIC, LINEAR, LOGARITHMIC = range(3)


@dataclass(frozen=True)
class Forces:
    """Attraction along edges, ``repulsion · m m' / d`` within components, and gravity.

    Gravity pulls to the origin with ``gravity · m``, times the distance if it is strong.
    """

    attraction: int
    repulsion: float = 1.0
    gravity: float = 0.0
    strong_gravity: bool = False

    def balancing_scale(self, graph: LayoutGraph, inward: Floats) -> Floats:
        """A factor that takes each component toward the size at which it is in balance.

        There, Σ force × distance is the same inward as outward. ``inward`` has each node's part.
        Repulsion falls as 1 / d, so the outward sum is the same at any size.
        """
        pushes = self.repulsion * (graph.total(graph.mass) ** 2 - graph.total(graph.mass**2)) / 2
        pulls = graph.total(inward)
        ratio = np.divide(pushes, pulls, out=np.ones_like(pulls), where=(pulls > 0) & (pushes > 0))
        scale: Floats = ratio ** (1 / 3 if self.attraction == QUADRATIC else 1 / 2)
        return scale

    def energy(self, graph: LayoutGraph, points: Floats) -> Floats:
        """Each component's potential energy. It visits every pair, so components must be small."""
        places = points[:, 0] + 1j * points[:, 1]
        edges = graph.adjacency.tocoo()
        length = np.abs(places[edges.row] - places[edges.col])
        if self.attraction == LOGARITHMIC:
            stretch = (1 + length) * np.log1p(length) - length
        else:
            stretch = length**3 / 3 if self.attraction == QUADRATIC else length**2 / 2
        members = csr_array((graph.mass, graph.component, np.arange(len(graph) + 1)))
        pairs = (members @ members.T).tocoo()
        distance = np.abs(places[pairs.row] - places[pairs.col])
        crowding = -self.repulsion * pairs.data * np.log(np.where(distance > 0, distance, 1.0))
        height = np.abs(places) ** 2 / 2 if self.strong_gravity else np.abs(places)
        overshoot = np.maximum(np.abs(places) - graph.frame[graph.component], 0.0)
        return graph.total(
            np.bincount(edges.row, edges.data * stretch, len(graph)) / 2
            + np.bincount(pairs.row, crowding, len(graph)) / 2
            + self.gravity * graph.mass * height
            + self.frame_stiffness(graph) * overshoot**2 / 2
        )

    def framed(self, graph: LayoutGraph) -> LayoutGraph:
        """Give each component a round frame that holds any layout with edges of ordinary length.

        A node or community that hangs by one weak edge is pushed so far that the rest would become
        a dot. The frame stops it, and has no effect on the nodes inside.
        """
        length = self.balancing_scale(graph, graph.strength / 2)  # If all edges were equally long.
        if self.attraction == LOGARITHMIC:
            length = length**2 / np.log1p(length)
        # The weaker laws stretch the edges between communities further.
        slack = 1.5 if self.attraction == QUADRATIC else 2.5
        return replace(graph, frame=slack * length * (graph.depth + 1))

    def frame_stiffness(self, graph: LayoutGraph) -> Floats:
        """Each node's inward force for each unit past the frame. It stops one within 1.4 radii."""
        per_mass = 2 * self.repulsion * graph.total(graph.mass) / graph.frame**2
        return graph.mass * per_mass[graph.component]
