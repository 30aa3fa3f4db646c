"""The layouts that a user can choose: Fruchterman-Reingold, ForceAtlas2 and spectral."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.methods import Family, Method
from simnet.core.parameters import Number, canonical, parameter
from simnet.core.types import Floats
from simnet.layout.forces import LINEAR, LOGARITHMIC, QUADRATIC, Forces
from simnet.layout.graph import LayoutGraph
from simnet.layout.packing import levelled


@dataclass(frozen=True)
class _Switch:
    def __call__(self, value: Any) -> bool:
        return bool(["false", "true", "0", "1"].index(canonical(str(value))) % 2)

    def __str__(self) -> str:
        return "true or false"


@dataclass(frozen=True)
class Conditions:
    """What a layout is given besides the graph. ``masses`` is NaN where the user set none."""

    generator: np.random.Generator
    threads: int
    start: Floats | None
    masses: Floats | None


@dataclass(frozen=True)
class Layout(Method):
    """A way to place a graph's nodes in the plane.

    A subclass is a frozen dataclass with a ``name`` and a method ``place``.

    Examples
    --------
    >>> from dataclasses import dataclass
    >>> import networkx as nx, simnet as sn
    >>> @dataclass(frozen=True)
    ... class Scattered(sn.layout.Layout):
    ...     name = "scattered"
    ...     def place(self, graph, conditions):
    ...         return conditions.generator.random((len(graph), 2))
    >>> len(sn.compute_layout(nx.path_graph(5), Scattered()))
    5
    """

    def place(self, graph: LayoutGraph, conditions: Conditions) -> Floats:
        """Lay out each component on its own, anywhere and at any scale."""
        raise NotImplementedError


LAYOUTS: Family[Layout] = Family("layout", Layout, example="fruchterman-reingold")


@dataclass(frozen=True)
class _ForceLayout(Layout):
    iterations: int | None = parameter(Number(at_least=1, whole=True), None)

    def _settle(self, graph: LayoutGraph, forces: Forces, conditions: Conditions) -> Floats:
        from simnet.layout.multilevel import Multilevel  # Imports Numba.

        points = Multilevel(forces, self.iterations, conditions.generator).of(
            graph, conditions.start, conditions.threads
        )
        return levelled(graph, points) if conditions.start is None else points


def _with_masses(graph: LayoutGraph, default: Floats, conditions: Conditions) -> LayoutGraph:
    given = default if conditions.masses is None else conditions.masses
    return replace(graph, mass=np.where(np.isnan(given), default, given))


@LAYOUTS.register
@dataclass(frozen=True)
class FruchtermanReingold(_ForceLayout):
    """Fruchterman and Reingold's forces, with repulsion at every range.

    At distance d, an edge pulls with ``weight · d²``, and all pairs push with ``1 / d``.
    ``iterations`` is the number of steps at each level of detail; by default it suits the size.

    Parameters
    ----------
    iterations
        The number of steps at each level of detail. By default it suits the size of the graph.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> positions = sn.compute_layout(nx.path_graph(3), "fruchterman-reingold")
    >>> sorted(round(x) for x, y in positions.values())
    [-1, 0, 1]

    References
    ----------
    Fruchterman and Reingold, *Graph drawing by force-directed placement*, Software: Practice and
    Experience 21, 1129-1164 (1991). https://doi.org/10.1002/spe.4380211102
    """

    name: ClassVar[str] = "fruchterman-reingold"

    def place(self, graph: LayoutGraph, conditions: Conditions) -> Floats:
        return self._settle(
            _with_masses(graph, graph.mass, conditions), Forces(QUADRATIC), conditions
        )


@LAYOUTS.register
@dataclass(frozen=True)
class ForceAtlas2(_ForceLayout):
    """ForceAtlas2's forces, which draw communities tighter and give hubs more room.

    A node's mass m is its degree plus 1. At distance d, an edge pulls with ``weight · d``, or with
    ``weight · ln(1 + d)`` under ``linlog``, and all pairs push with ``scaling_ratio · m m' / d``.
    A node falls to the centre with ``gravity · m``, times its distance under ``strong_gravity``.
    ``distributed_action`` multiplies an edge's pull by the mean ``1 / m`` of its ends.

    Parameters
    ----------
    iterations
        The number of steps at each level of detail. By default it suits the size of the graph.
    scaling_ratio
        The strength of the repulsion.
    gravity
        The strength of the pull to the centre.
    strong_gravity
        Whether that pull grows with the distance.
    linlog
        Whether edges pull with the logarithm of their length, which draws communities tighter.
    distributed_action
        Whether a hub's edges pull less, which moves hubs outward.

    Examples
    --------
    >>> import networkx as nx, simnet as sn
    >>> len(sn.compute_layout(nx.karate_club_graph(), "forceatlas2:linlog=true"))
    34

    References
    ----------
    Jacomy, Venturini, Heymann and Bastian, *ForceAtlas2, a continuous graph layout algorithm for
    handy network visualization designed for the Gephi software*, PLoS ONE 9, e98679 (2014).
    https://doi.org/10.1371/journal.pone.0098679
    """

    name: ClassVar[str] = "forceatlas2"
    scaling_ratio: float = parameter(Number(at_least=1e-4, at_most=1e4), 2.0, keyword_only=True)
    gravity: float = parameter(Number(at_least=0, at_most=1e4), 1.0, keyword_only=True)
    strong_gravity: bool = parameter(_Switch(), False, keyword_only=True)
    linlog: bool = parameter(_Switch(), False, keyword_only=True)
    distributed_action: bool = parameter(_Switch(), False, keyword_only=True)

    def place(self, graph: LayoutGraph, conditions: Conditions) -> Floats:
        degrees = np.diff(graph.adjacency.indptr)
        graph = _with_masses(graph, degrees + 1.0, conditions)
        if self.distributed_action:
            shared, share = graph.adjacency.copy(), 0.5 / graph.mass
            shared.data *= np.repeat(share, degrees) + share[shared.indices]
            graph = replace(graph, adjacency=shared)
        attraction = LOGARITHMIC if self.linlog else LINEAR
        forces = Forces(attraction, self.scaling_ratio, self.gravity, self.strong_gravity)
        return self._settle(graph, forces, conditions)


@LAYOUTS.register
@dataclass(frozen=True)
class Spectral(Layout):
    """The two slowest eigenvectors of the degree-normalized Laplacian.

    x and y solve ``L v = λ D v`` for the two smallest λ above 0, where D holds each node's sum of
    weights W, and ``L = D - W``. It shows the overall shape, and a tight community as a point.

    Examples
    --------
    >>> import math, networkx as nx, simnet as sn
    >>> positions = sn.compute_layout(nx.cycle_graph(12), "spectral")
    >>> len({round(math.hypot(x, y), 9) for x, y in positions.values()})  # a circle
    1

    References
    ----------
    Koren, *Drawing graphs by eigenvectors: theory and practice*, Computers & Mathematics with
    Applications 49, 1867-1888 (2005). https://doi.org/10.1016/j.camwa.2004.08.015
    """

    name: ClassVar[str] = "spectral"

    def place(self, graph: LayoutGraph, conditions: Conditions) -> Floats:
        from simnet.layout.eigenvectors import slowest_modes

        if conditions.start is not None or conditions.masses is not None:
            raise SimnetError(
                "spectral takes neither start nor masses. Leave them out, or choose a force layout."
            )
        return slowest_modes(graph, conditions.generator)
