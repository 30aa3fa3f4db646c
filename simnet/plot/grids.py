"""Several networks side by side, in one set of colours."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError, unknown_name
from simnet.core.network import Network
from simnet.core.partition import Partition
from simnet.core.types import Array, Seed
from simnet.plot.canvas import finish, lettered, panels_or_new, set_title
from simnet.plot.coloring import CategoryColoring, QuantityColoring, unified
from simnet.plot.names import FEW, chosen_names
from simnet.plot.networks import Scene, draw, usual_size
from simnet.plot.scene import chosen_coloring, chosen_sizing, panel_points
from simnet.plot.sizing import Sizing


def grid(
    graphs: Mapping[Any, Any] | Iterable[Any],
    axes: Any = None,
    *,
    columns: int | None = None,
    positions: Any = None,
    partition: Any = None,
    partitions: Mapping[Any, Any] | Iterable[Any] | None = None,
    color: Any = None,
    size: Any = None,
    names: Any = None,
    legend: bool = True,
    exact: bool = False,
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
    partition
        Communities that all panels share.
    partitions
        Each panel's own communities: a list, or ``{title: partition}``.
    color, size, names, legend, exact, rng
        As for ``network``. A category or a number has the same colour and size in every panel. By
        default, up to 30 nodes are named.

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
    divided = list(zip(networks, _partitions(titles, partition, partitions), strict=True))
    colorings, whole = unified([chosen_coloring(*one, color) for one in divided])
    sizings = [chosen_sizing(*one, size) for one in divided]
    if all(sizings):
        scaled = unified([one.quantity for one in sizings if one])[0]
        sizings = [Sizing(one) for one in scaled if isinstance(one, QuantityColoring)]
    texts = [chosen_names(one, names, FEW) for one in networks]
    layouts = panel_points(networks, [positions] * len(networks), rng)
    scenes = [Scene.of(*one, exact) for one in zip(networks, layouts, texts, sizings, strict=True)]
    growth = max(scene.growth for scene in scenes) * (1.8 if max(map(len, texts)) > FEW else 1)
    panels = panels_or_new(axes, len(networks), columns, 2.6 * growth, 2.9 * growth)
    shaped = False
    for index, scene in enumerate(scenes):
        ax, alone = panels.flat[index], legend and whole is None
        shaped |= draw(ax, scene, colorings[index], legend=alone, square=True)
        set_title(ax, lettered(index, titles[index]), width=34)
    if legend and whole is not None and (sizing := scenes[-1].sizing):
        sizing.explain(ax, usual_size(ax, scenes[-1]))
    corner = panels.flat[min(panels.shape[-1], len(networks)) - 1]
    if legend and isinstance(whole, CategoryColoring):
        whole.explain(corner.figure if axes is None else corner, shaped)
    elif legend and whole is not None:
        whole.explain(corner)
    finish(corner, axes is None)
    if any(texts):
        corner.figure.figure.draw_without_rendering()
    return panels


def _partitions(titles: list[str], shared: Any, own: Any) -> list[Any]:
    """Give each panel its partition, or None."""
    # A list of Partitions can mean nothing else.
    if isinstance(shared, list | tuple) and all(isinstance(one, Partition) for one in shared):
        shared, own = None, shared
    if own is None:
        return [shared] * len(titles)
    if shared is not None:
        raise SimnetError("Give partition for all panels or partitions for each, but not both.")
    if isinstance(own, Mapping):
        by_title = {str(title): one for title, one in own.items()}
        if strays := [title for title in by_title if title not in titles]:
            raise unknown_name("panel", strays[0], titles)
        return [by_title.get(title) for title in titles]
    if not isinstance(own, Iterable) or len(listed := list(own)) != len(titles):
        raise SimnetError(f"partitions must list one partition for each of {len(titles)} panels.")
    return listed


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
