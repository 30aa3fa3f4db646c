"""A study's scores along the parameters that it swept, as curves and as a map."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.ticker import MaxNLocator

from simnet.core.columns import find_column
from simnet.core.errors import SimnetError
from simnet.core.palette import palette
from simnet.core.types import Array
from simnet.plot.canvas import (
    FAINT,
    FONT_SIZE,
    LITERAL,
    panels_or_new,
    set_title,
    shortened,
    tidy,
)
from simnet.plot.coloring import color_bar
from simnet.plot.heat import BEST, HEAT, heat_scale
from simnet.study.compare.result import Study

_MOST_CURVES, _MOST_TICKS = 8, 12


def sweep_curves(
    study: Study, axes: Any = None, *, x: str | None = None, scores: Sequence[str] | None = None
) -> Array:
    """Draw a study's scores against a parameter that it swept, a panel for each score.

    There is a curve for each setting of everything else, up to eight: the winner's, and others
    evenly spread among the rest. It is dotted where the graph is mostly lone nodes and cannot win.
    A ring marks the best choice.

    Parameters
    ----------
    study
        What ``compare`` returned for a range such as ``"threshold:0.1..0.9"``.
    axes
        An Axes for each score. By default, in a new figure.
    x
        A parameter in ``study.sweep``. By default, the one with the most values.
    scores
        Columns of ``study.sweep``. By default the one that ranks the study, and the modularity.

    Examples
    --------
    >>> import simnet as sn
    >>> study = sn.compare(sn.datasets.iris(), None, "spn", "jaccard", "threshold:0.6..0.9")
    >>> [(ax.get_xlabel(), ax.get_ylabel()) for ax in sn.plot.sweep_curves(study)]
    [('threshold', 'separation'), ('threshold', 'modularity')]
    """
    sweep, parameters = _swept(study)
    across, names = _chosen(x, parameters), _scores(study, scores)
    sweep = sweep.dropna(subset=across)
    others = [name for name in parameters if name != across]
    varying = [name for name in ["methods", *others] if sweep[name].nunique(dropna=False) > 1]
    curves = [own for _, own in sweep.groupby(["methods", *others], dropna=False)]
    if len(curves) > _MOST_CURVES:
        winner = int(np.argmin([own.index.min() for own in curves]))
        spread = np.linspace(0, len(curves) - 1, _MOST_CURVES).round().astype(int)
        spread[np.abs(spread - winner).argmin()] = winner
        curves = [curves[at] for at in spread]
    panels = panels_or_new(axes, len(names), len(names), 4.2, 3.4)
    for ax, name in zip(panels.flat, names, strict=False):
        for curve, color in zip(curves, palette(len(curves)), strict=True):
            curve = curve.sort_values(across)
            label = shortened(_setting(curve.iloc[0], varying), 48)
            values = curve[name].astype(float)
            ax.plot(curve[across], values, ":", color=color, lw=1.1)
            ax.plot(
                curve[across], values.mask(_is_lone(curve)), ".-", color=color, ms=3, label=label
            )
        if 0 in sweep.index and not _is_lone(sweep)[0]:
            ax.plot(
                sweep[across][0],
                sweep[name].astype(float)[0],
                "o",
                mfc="none",
                mec=BEST,
                ms=10,
                mew=2,
            )
        tidy(ax, across, name.replace("_", " "))
    set_title(
        panels.flat[0], "ring: best" + "    dotted: mostly lone nodes" * bool(_is_lone(sweep).any())
    )
    if varying:
        last = panels.flat[len(names) - 1]
        key = last.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
        for text in key.get_texts():
            text.set(fontsize=FONT_SIZE - 1, **LITERAL)
    return panels


def sweep_map(
    study: Study,
    axes: Any = None,
    *,
    x: str | None = None,
    y: str | None = None,
    scores: Sequence[str] | None = None,
) -> Array:
    """Draw a study's scores over two parameters that it swept, a panel for each score.

    Anything else is held at the winner's setting. A graph that is mostly lone nodes is grey, one
    without edges is blank, and a ring marks the best choice.

    Parameters
    ----------
    study
        What ``compare`` returned for ranges such as ``"jaccard:d=1..5"``.
    axes
        An Axes for each score. By default, in a new figure.
    x, y
        Parameters in ``study.sweep``; ``y`` may be ``"methods"``. By default, those with the most
        values.
    scores
        Columns of ``study.sweep``. By default the one that ranks the study, and the modularity.

    Examples
    --------
    >>> import simnet as sn
    >>> study = sn.compare(sn.datasets.iris(), None, "spn", "jaccard:1..2", "threshold:0.6..0.8")
    >>> sn.plot.sweep_map(study)[0].get_ylabel()
    'd'
    """
    sweep, parameters = _swept(study)
    across, names = _chosen(x, parameters), _scores(study, scores)
    sweep = sweep.dropna(subset=across)
    rest = [name for name in parameters if name != across and sweep[name].notna().any()]
    up = _chosen(y, [*rest, "methods"])
    sweep = sweep.dropna(subset=up)
    # Where the methods are the rows, a parameter that only some have is part of their name.
    held = [name for name in ["methods", *rest] if name != up]
    for name in held:
        first = sweep[name].iloc[0]
        sweep = sweep[sweep[name].isna() | (sweep[name] == first)]
    sweep = sweep.drop_duplicates([across, up])
    columns, xs = pd.factorize(sweep[across], sort=True)
    rows, ys = pd.factorize(sweep[up], sort=up != "methods")
    height = float(np.clip(1.6 + 0.22 * len(ys), 3.2, 9 if up == "methods" else 4.5))
    panels = panels_or_new(axes, len(names), len(names), 5 + 2.5 * (up == "methods"), height)
    borders = np.arange(len(xs) + 1) - 0.5, np.arange(len(ys) + 1) - 0.5
    for ax, name in zip(panels.flat, names, strict=False):
        values, lone = np.full((2, len(ys), len(xs)), np.nan)
        values[rows, columns] = sweep[name].astype(float).mask(_is_lone(sweep))
        lone[rows, columns] = np.where(_is_lone(sweep), 0.25, np.nan)
        ax.pcolormesh(*borders, lone, cmap="Greys", vmin=0, vmax=1)
        mesh = ax.pcolormesh(*borders, values, cmap=HEAT, norm=heat_scale(values))
        if sweep.index[0] == 0 and not _is_lone(sweep)[0]:
            ax.plot(columns[0], rows[0], "o", mfc="none", mec=BEST, ms=9, mew=2)
        tidy(ax, across, up * (up != "methods"), spines=())
        ax.set_xticks(*_ticks(xs, _MOST_TICKS), **LITERAL)
        ax.set_yticks(*_ticks(ys, 40 if up == "methods" else _MOST_TICKS), **LITERAL)
        color_bar(ax, mesh, name.replace("_", " "))
    key = "ring: best" + "    grey: mostly lone nodes" * bool(_is_lone(sweep).any())
    set_title(panels.flat[0], f"{_setting(sweep.iloc[0], held)}\n{key}".strip())
    panels.flat[0].title.set_color(FAINT)
    return panels


def _swept(study: Study) -> tuple[pd.DataFrame, list[str]]:
    """The sweep, and its parameters, those with the most values first."""
    if not isinstance(study, Study):
        raise SimnetError(f"Expected the result of compare; got {type(study).__name__}.")
    sweep = study.sweep
    parameters = list(sweep.columns[1 : list(sweep.columns).index(study.score)])
    if not parameters:
        raise SimnetError(
            "This study swept no parameter. Give compare a range, as in 'threshold:0.1..0.9'."
        )
    return sweep, sorted(parameters, key=lambda name: -sweep[name].nunique())


def _chosen(given: str | None, names: list[str]) -> str:
    return names[0] if given is None else str(find_column(given, names))


def _scores(study: Study, given: Sequence[str] | None) -> list[str]:
    sweep = study.sweep.select_dtypes("number")
    if given is not None:
        return [str(find_column(one, sweep.columns)) for one in np.atleast_1d(given).tolist()]
    # Above some size, communities are sought in only a few of the graphs.
    full = [name for name in ("modularity", "category_modularity") if name in sweep]
    full = [name for name in full if sweep[name].notna().mean() > 0.5]
    return list(dict.fromkeys([study.score, *full[:1]]))


def _is_lone(sweep: pd.DataFrame) -> "pd.Series[bool]":
    return sweep.reindex(columns=["lone"])["lone"].astype(float) > 0.5


def _setting(row: "pd.Series[Any]", names: list[str]) -> str:
    known = [name for name in names if pd.notna(row[name])]
    return ", ".join(
        row[name] if name == "methods" else f"{name} = {row[name]:g}" for name in known
    )


def _ticks(values: Any, most: int) -> tuple[list[int], list[str]]:
    places = MaxNLocator(most, integer=True).tick_values(0, max(len(values) - 1, 1))
    shown = [int(place) for place in places if 0 <= place < len(values)]
    texts = (values[place] for place in shown)
    return shown, [shortened(text, 48) if isinstance(text, str) else f"{text:g}" for text in texts]
