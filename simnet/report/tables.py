"""The report's tables, as the plain values that its templates lay out."""

import re
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from simnet.core.errors import listing
from simnet.core.network import Network
from simnet.core.partition import Partition
from simnet.plot.canvas import number_texts, shortened
from simnet.plot.coloring import CategoryColoring, label_coloring
from simnet.plot.comparisons import rank_grid
from simnet.plot.heat import DARK, HEAT, heat_scale
from simnet.study.compare.result import Study

#: The most categories or rows that a table lists.
MOST_LISTED = 200
_OF_SHARES = (".2f", ".3f", ".0%", ".1%", ".2%")
_MOST_CONFUSED, _MOST_CATEGORIES, _MOST_ACROSS = 30, 3, 5


def cell(value: Any, style: str = ".3f") -> str:
    """Write a value for a table, with a dash for none and a true minus sign.

    A share that is not quite all is never rounded up to it.
    """
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return "–"
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if not isinstance(value, Real):
        return str(value)
    text = f"{value:,}" if isinstance(value, Integral) else f"{value:z{style}}"
    if style in _OF_SHARES and text == f"{1:{style}}" and float(value) < 1 - 1e-12:
        return ">" + re.sub(r"^10?|0", lambda digit: "9" if digit[0] != "1" else "0", text)
    return text.replace("-", "−", 1) if text.startswith("-") else text


def measurements(*values: float, digits: int = 5) -> list[str]:
    """Write values of one feature, such as its least and its greatest, with enough digits."""
    texts = iter(number_texts(filter(np.isfinite, values), digits))
    return [re.sub("^-", "−", next(texts)) if np.isfinite(value) else "–" for value in values]


def records(frame: pd.DataFrame) -> list[tuple[Any, dict[Any, Any]]]:
    """List each row's label and its values by column, each in its own type."""
    return list(zip(frame.index, frame.to_dict("records"), strict=True))


def is_numeric(column: "pd.Series[Any]") -> bool:
    """Whether a column should be set flush right."""
    return column.dtype.kind in "iuf"


def present(value: Any) -> bool:
    """Whether a value is not missing."""
    return not pd.isna(value)


def ticks(study: Study, ranks: list[int]) -> list[float]:
    """Choose two or three round numbers that span the scores and intervals of some choices."""
    ends = study.table.loc[ranks, ["low", study.score, "high"]].to_numpy(np.float64)
    locator = MaxNLocator(4, steps=[1, 2, 5, 10])
    steps = locator.tick_values(np.nanmin(ends), max(np.nanmax(ends), np.nanmin(ends) + 0.002))
    # The column can be too narrow for more.
    shown = steps[:: (len(steps) - 1) // (1 + len(steps) % 2)]
    return [round(float(step), 10) for step in shown]


def heat_map(study: Study) -> dict[str, Any]:
    """Give the scores by normalization and similarity, each with its shade; None if skipped."""
    table, ranks = study.table, rank_grid(study.table)
    scores = table[study.score].to_numpy(np.float64)
    scale = heat_scale(scores)
    cells = [
        {"rank": rank, "score": score, "tied": tied, "shade": _shade(float(scale(score)))}
        for rank, (score, tied) in enumerate(zip(scores, table["tied_with_best"], strict=True))
    ]
    rows = [[cells[rank] if rank >= 0 else None for rank in row] for row in ranks.to_numpy()]
    down: list[Any] = [(name,) for name in ranks.index]
    across: list[Any] = list(ranks.columns)
    # A long sweep runs down the page.
    if len(across) > max(len(down), _MOST_ACROSS):
        down, across, rows = across, down, list(map(list, zip(*rows, strict=True)))
    return {"columns": across, "rows": list(zip(down, rows, strict=True))}


def confusions(study: Study) -> dict[str, Any]:
    """Give the shares of neighbours with their shades; of many categories, the least separate."""
    scores = study.per_category["separation"].fillna(0)
    shown = scores.index[np.sort(np.argsort(scores.to_numpy(), kind="stable")[:_MOST_CONFUSED])]
    names = [str(name) for name in shown]
    # The square root lets a share of a few percent show beside one near 1.
    rows = [
        [{"share": share, "shade": _shade(np.sqrt(share))} for share in row]
        for row in study.confusions_among(shown).to_numpy()
    ]
    return {"names": names, "rows": list(zip(names, rows, strict=True)), "count": len(scores)}


def communities(study: Study) -> pd.DataFrame:
    """Score the communities of the best and the usual network, where they were sought."""
    names = {study.usual: "usual", 0: "best"}
    scores = study.table.reindex(columns=["communities", "modularity", "ari", "ami"])
    found = scores[scores.index.isin(names)].dropna().astype({"communities": int})
    return found.rename(index=names, columns={"ari": "ARI", "ami": "AMI"}).rename_axis("network")


def category_colors(study: Study) -> dict[Any, str]:
    """Give each category the colour that it has in the pictures."""
    return colors(label_coloring(study.source))


def colors(coloring: CategoryColoring | None) -> dict[Any, str]:
    return {} if coloring is None else dict(zip(coloring.names, coloring.palette(), strict=True))


def sizes(scale: Partition) -> str:
    """List the sizes of a scale's communities, each with its stability."""
    own = np.full(len(scale), np.nan) if scale.stabilities is None else scale.stabilities
    shared = np.flatnonzero(scale.sizes > 1)
    return listing([f"{scale.sizes[one]:,}\u00a0({cell(own[one], '.2f')})" for one in shared], 12)


def categories_in(network: Network, partition: Partition, community: int) -> str:
    """Count a community's commonest categories."""
    assert network.labels is not None
    counts = pd.Series(network.labels[partition.membership == community]).value_counts()
    return listing([f"{shortened(name)} ({n:,})" for name, n in counts.items()], _MOST_CATEGORIES)


def _shade(level: float) -> str:
    if np.isnan(level):
        return ""
    return f"background:{to_hex(HEAT(level))}" + (";color:#fff" if level > DARK else "")
