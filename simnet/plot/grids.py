"""Several networks side by side, in one set of colours."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.types import Array, Seed
from simnet.plot.canvas import lettered, make_room, panels_or_new, set_title
from simnet.plot.coloring import CategoryColoring, unified
from simnet.plot.networks import draw
from simnet.plot.scene import chosen_coloring, panel_points


def grid(
    graphs: Mapping[Any, Any] | Iterable[Any],
    axes: Any = None,
    *,
    columns: int | None = None,
    positions: Any = None,
    partition: Any = None,
    color: Any = None,
    legend: bool = True,
    rng: Seed = 0,
) -> Array:
    """Draw networks in lettered panels with one legend, as in Benatti and Costa's Figures 8 to 10.

    Parameters
    ----------
    graphs
        ``{title: graph}``, or a list, whose titles are the methods in which the networks differ.
    axes
        An Axes for each network. By default, a new figure.
    columns
        The number of panels in a row of a new figure. By default up to 3, or a near square.
    positions
        One layout for all panels, or a layout's name. By default, each gets its own.
    partition, color, legend, rng
        As for ``network``. A category or a number has the same colour in every panel.

    Returns
    -------
    numpy.ndarray
        The Axes, in the shape that ``plt.subplots`` gives.

    Examples
    --------
    >>> import simnet as sn
    >>> iris = sn.datasets.iris()
    >>> axes = sn.plot.grid([sn.build_network(iris, normalization=n) for n in ("none", "spn")])
    >>> [ax.get_title() for ax in axes]
    ['(a) none', '(b) spn']
    """
    titles, networks = _titled(graphs)
    if columns is None:
        columns = len(networks) if len(networks) <= 3 else int(np.ceil(np.sqrt(len(networks))))
    if not isinstance(columns, int | np.integer) or columns < 1:
        raise SimnetError(f"columns must be a whole number from 1; got {columns!r}.")
    colorings, whole = unified([chosen_coloring(one, partition, color) for one in networks])
    layouts = panel_points(networks, [positions] * len(networks), rng)
    panels = panels_or_new(axes, len(networks), columns, 2.6, 2.9)
    shaped = False
    for index, (graph, points) in enumerate(zip(networks, layouts, strict=True)):
        ax, alone = panels.flat[index], legend and whole is None
        shaped |= draw(ax, graph, points, colorings[index], legend=alone, square=True)
        set_title(ax, lettered(index, titles[index]), width=34)
    corner = panels.flat[min(panels.shape[-1], len(networks)) - 1]
    if legend and isinstance(whole, CategoryColoring):
        whole.explain(corner.figure if axes is None else corner, shaped)
    elif legend and whole is not None:
        whole.explain(corner)
    if axes is None:
        make_room(corner)
    return panels


def _titled(graphs: Any) -> tuple[list[str], list[Network]]:
    if not isinstance(graphs, Iterable) or hasattr(graphs, "adjacency"):
        raise SimnetError("grid takes a list of graphs, or {title: graph}. For one, use network.")
    networks = list(map(as_network, graphs.values() if isinstance(graphs, Mapping) else graphs))
    if not networks:
        raise SimnetError("grid needs at least one graph.")
    if isinstance(graphs, Mapping):
        return [str(title) for title in graphs], networks
    roles = ("normalization", "similarity", "sparsifier")
    varied = [role for role in roles if len({one.methods.get(role) for one in networks}) > 1]
    titles = [", ".join(filter(None, map(one.methods.get, varied or roles))) for one in networks]
    return titles, networks
