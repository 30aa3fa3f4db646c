"""Features before and after normalization."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from simnet.core.columns import find_column
from simnet.core.errors import SimnetError
from simnet.core.palette import palette
from simnet.core.table import Table
from simnet.core.types import Array, Floats, Ints
from simnet.plot.canvas import (
    FAINT,
    FONT_SIZE,
    INK,
    LITERAL,
    RULE,
    finish,
    lettered,
    panels_or_new,
    set_title,
    shortened,
    tidy,
)
from simnet.plot.coloring import label_coloring

_MOST_FEATURES = 20
_DOTS_IN_STRIP = 300
_DOTS_IN_SCATTER = 3000


def features(
    data: Any,
    normalization: Any = "spn",
    axes: Any = None,
    *,
    features: Sequence[str] | None = None,
    labels: Any = None,
) -> Array:
    """Draw the features as given, and beside them after each normalization.

    Two features make scatter plots, as in Benatti and Costa's Figures 6 and 7. Otherwise each has
    a row: a line over its range, a box over its middle half with a mark at the median, and dots.
    The dots of a large table are a fixed sample; the lines and boxes use every row.

    Parameters
    ----------
    data
        The rows, in any form that ``build_network`` takes.
    normalization
        A method, or a list of them. Each is fitted to the whole table.
    axes
        An Axes for the given values, and one for each normalization. By default, a new figure.
    features
        The names of the features to show. By default, the first 20.
    labels
        The categories that colour the dots. By default, a Table's own.

    Examples
    --------
    >>> import simnet as sn
    >>> [ax.get_title() for ax in sn.plot.features(sn.datasets.wine(), ["standard", "spn"])]
    ['(a) as given', '(b) standard', '(c) spn']
    """
    from simnet.normalization import fit_normalization
    from simnet.tables import as_table

    table = as_table(data, labels)
    methods = normalization if isinstance(normalization, list | tuple) else [normalization]
    fits = [fit_normalization(table, method) for method in methods]
    names = _chosen(table, features)
    stages = [("as given", table), *((str(fit.method), fit.apply(table)) for fit in fits)]
    paired = len(names) == 2
    height = 2.9 if paired else 0.9 + 0.27 * len(names)
    panels = panels_or_new(axes, len(stages), len(stages), 2.9 if paired else 3.3, height)
    coloring = label_coloring(table)
    rows = np.random.default_rng(0).permutation(len(table))
    rows = rows[: _DOTS_IN_SCATTER if paired else _DOTS_IN_STRIP]
    colors = palette(1) * len(rows) if coloring is None else coloring.colors()[rows]
    for index, (title, stage) in enumerate(stages):
        ax, values = panels.flat[index], _columns(stage, names)
        if paired:
            _scatter(ax, values[rows], names, colors)
        else:
            _strips(ax, values, rows, names if index == 0 else None, colors)
        set_title(ax, lettered(index, shortened(title, 68)), width=36)
    if features is None and len(names) < len(table.features):
        note = f"the first {len(names)} of {len(table.features):,} features"
        panels.flat[0].set_ylabel(note, fontsize=FONT_SIZE - 1, color=FAINT)
    if coloring is not None:
        coloring.explain(panels.flat[len(stages) - 1])
    finish(panels.flat[0], axes is None)
    return panels


def _chosen(table: Table, features: Sequence[str] | None) -> list[str]:
    if features is None:
        return table.features[:_MOST_FEATURES]
    wanted = [features] if isinstance(features, str) else features
    if not len(wanted):
        raise SimnetError("features is empty. Name at least one, or leave it out.")
    return [str(find_column(name, table.features)) for name in wanted]


def _columns(table: Table, names: list[str]) -> Floats:
    """The named features, with NaN for one that the normalization left out."""
    places = {name: place for place, name in enumerate(table.features)}
    values = table.values[:, [places.get(name, 0) for name in names]]
    dense = values if isinstance(values, np.ndarray) else values.toarray()
    return np.where([name in places for name in names], dense, np.nan)


def _scatter(ax: Axes, values: Floats, names: list[str], colors: Any) -> None:
    size = np.clip(4000 / len(values), 3, 24)
    ax.scatter(values[:, 0], values[:, 1], s=size, color=colors, alpha=0.8, linewidths=0)
    tidy(ax, shortened(names[0], 40), shortened(names[1], 40))


def _strips(ax: Axes, values: Floats, rows: Ints, names: list[str] | None, colors: Any) -> None:
    places = np.flatnonzero(~np.isnan(values).all(axis=0))
    marks = np.nanquantile(values[:, places], [0, 0.25, 0.5, 0.75, 1], axis=0).reshape(5, -1)
    low, lower, median, upper, high = marks
    jitter = np.random.default_rng(0).uniform(-0.28, 0.28, len(rows))
    dots = {"s": np.clip(600 / len(rows), 3, 14), "alpha": 0.65, "linewidths": 0, "zorder": 2}
    ax.use_sticky_edges = False
    for place in places:
        ax.scatter(values[rows, place], place + jitter, color=colors, rasterized=True, **dots)
    ax.hlines(places, low, high, color=FAINT, linewidth=0.5, zorder=1, gid="ranges")
    ax.barh(places, upper - lower, 0.66, lower, fill=False, edgecolor=INK, linewidth=0.5, zorder=3)
    ax.vlines(median, places - 0.33, places + 0.33, color=INK, linewidth=1.2, zorder=3)
    tidy(ax, "value", spines=["bottom"])
    count = values.shape[1]
    shown = [""] * count if names is None else [shortened(name, 28) for name in names]
    ax.set_yticks(range(count), shown, **LITERAL)
    ax.tick_params(axis="y", length=0)
    ax.grid(axis="x", color=RULE, linewidth=0.5)
    ax.set(ylim=(count - 0.4, -0.6), axisbelow=True)
