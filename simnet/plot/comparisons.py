"""The scores of a comparison, as a heat map."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from simnet.core.columns import find_column
from simnet.core.errors import SimnetError
from simnet.plot.canvas import FAINT, FONT_SIZE, INK, LITERAL, axes_or_new, shortened, tidy
from simnet.plot.coloring import color_bar
from simnet.plot.heat import BEST, DARK, HEAT, heat_scale
from simnet.plot.parameters import sweep_map
from simnet.study.compare.result import Study

# Past this many columns, a sweep is drawn as a map.
_MOST_COLUMNS = 12


def comparison(study: Study, ax: Axes | None = None, *, score: str | None = None) -> Axes:
    """Draw a study's scores, with a row for each normalization and a column for each similarity.

    Better rows and columns come first. The best choice has a frame, and those tied with it a star.
    A dash marks a choice that was not tried, or could not apply. A long sweep is drawn by
    ``sweep_map`` instead.

    Parameters
    ----------
    study
        What ``compare`` returned.
    ax
        Where to draw. By default, in a new figure.
    score
        A numeric column of ``study.table``. By default the one that ranks it; only that one gets
        the frame and the stars.

    Examples
    --------
    >>> import simnet as sn
    >>> study = sn.compare(sn.datasets.wine(), None, ["none", "spn"], "euclidean")
    >>> [label.get_text() for label in sn.plot.comparison(study).get_yticklabels()]
    ['spn', 'none']
    """
    if not isinstance(study, Study):
        raise SimnetError(f"Expected the result of compare; got {type(study).__name__}.")
    table, ranks = study.table, rank_grid(study.table)
    numeric = table.select_dtypes("number").columns
    name = study.score if score is None else str(find_column(score, numeric))
    if (
        ranks.shape[1] > _MOST_COLUMNS
        and name in (sweep := study.sweep)
        and sweep.columns[1] != study.score
    ):
        mapped: Axes = sweep_map(study, ax, scores=[name])[0]
        return mapped
    scores = np.append(table[name].to_numpy(np.float64, na_value=np.nan), np.nan)[ranks.to_numpy()]
    height, width = scores.shape
    ax = axes_or_new(ax, 2.4 + 1.15 * width, 1.2 + 0.3 * max(height, 2))
    scale, marked = heat_scale(scores), name == study.score
    borders = np.arange(width + 1) - 0.5, np.arange(height + 1) - 0.5
    mesh = ax.pcolormesh(*borders, scores, cmap=HEAT, norm=scale, edgecolors="white", linewidth=1.5)
    for (row, column), rank in np.ndenumerate(ranks.to_numpy()):
        value = scores[row, column]
        tied = marked and rank > 0 and bool(table["tied_with_best"].iloc[rank])
        text = "–" if np.isnan(value) else f"{value:,.{3 if abs(value) <= 1 else 0}f}"
        ax.text(
            column,
            row,
            f" {text}*" if tied else text,
            color="white" if scale(value) > DARK else INK,
            fontsize=FONT_SIZE - 1,
            fontweight="bold" if marked and rank == 0 else "normal",
            ha="center",
            va="center_baseline",
        )
        if marked and rank == 0:
            corner = column - 0.5, row - 0.5
            ax.add_patch(Rectangle(corner, 1, 1, fill=False, ec=BEST, lw=2, clip_on=False))
    tidy(ax, spines=())
    if marked:
        stars = "    * tied with the best" if table["tied_with_best"].iloc[1:].any() else ""
        ax.set_xlabel(f"framed: best{stars}", fontsize=FONT_SIZE - 1, color=FAINT)
    ax.xaxis.tick_top()
    columns = [_stacked(column) for column in ranks.columns]
    ax.set_xticks(range(width), columns, **LITERAL)
    ax.set_yticks(range(height), [shortened(row) for row in ranks.index], **LITERAL)
    ax.tick_params(length=0)
    ax.set(xlim=(-0.5, width - 0.5), ylim=(height - 0.5, -0.5))
    color_bar(ax, mesh, name.replace("_", " "))
    return ax


def rank_grid(table: pd.DataFrame) -> pd.DataFrame:
    """Arrange the ranks by normalization and similarity, best first, with -1 for no choice.

    Each column's name is a tuple: the similarity, and the sparsifier if there are several.
    """
    roles = ["similarity", "sparsifier"][: 1 + (table["sparsifier"].nunique() > 1)]
    rows, row_names = pd.factorize(table["normalization"])
    columns, column_names = pd.MultiIndex.from_frame(table[roles]).factorize()
    ranks = np.full((len(row_names), len(column_names)), -1)
    ranks[rows, columns] = np.arange(len(table))
    return pd.DataFrame(ranks, row_names, column_names)


def _stacked(methods: Any) -> str:
    similarity, *others = methods
    return "\n".join(shortened(part, 18) for part in [*similarity.split(":", 1), *others])
