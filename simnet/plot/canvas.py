"""What every plot shares: its figure, its look, and text that stays text."""

import re
from collections.abc import Iterable
from textwrap import wrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from simnet.core.errors import SimnetError
from simnet.core.types import Array
from simnet.plot.fonts import choose_fonts

INK = "#222222"
FAINT = "#666666"
RULE = "#dddddd"
FONT_SIZE = 9
_UNDRAWABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")

# Without these, matplotlib reads "$" in a user's text as the start of a formula.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}


def new_figure(width: float, height: float) -> Figure:
    """Open a pyplot figure of this size in inches, so that a notebook or ``plt.show`` shows it."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained")


def axes_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    """Take the caller's Axes, or make one in a new figure."""
    if ax is None:
        return new_figure(width, height).add_subplot()
    if not isinstance(ax, Axes):
        raise SimnetError(
            f"ax must be a matplotlib Axes, or None; got {type(ax).__name__}. "
            "The arguments after it go by name."
        )
    return ax


def panels_or_new(axes: Any, count: int, columns: int, width: float, height: float) -> Array:
    """Take the caller's Axes, or make rows of new ones, each of this size. Hide spare ones."""
    if axes is None:
        rows = -(-count // columns)
        axes = new_figure(columns * width + 1, rows * height).subplots(
            rows, columns, gridspec_kw={"wspace": 0.06}
        )
    panels = np.atleast_1d(np.asarray(axes, dtype=object))
    if panels.size < count or not all(isinstance(ax, Axes) for ax in panels.flat):
        raise SimnetError(
            f"axes must hold {count} matplotlib Axes, one for each panel, or be None."
        )
    for spare in panels.flat[count:]:
        spare.set_axis_off()
    return panels


def finish(ax: Axes, new: bool, rows: int = 1) -> None:
    """Find fonts for the text. Grow a new figure, so that its legends take no room from the data.

    ``rows`` is the number of legends that stand above one another.
    """
    figure = ax.figure.figure
    choose_fonts(figure)
    legends = [*figure.legends, *filter(None, (one.get_legend() for one in figure.axes))]
    if new and legends:
        width, height = np.max([one.get_window_extent().size for one in legends], 0) / figure.dpi
        across, up = figure.get_size_inches()
        figure.set_size_inches(across + max(width - 1, 0), max(up, rows * (height + 0.9)))


def lettered(index: int, title: str) -> str:
    """Start a panel's title with (a), (b) and so on, as a caption will cite it."""
    return f"({chr(ord('a') + index) if index < 26 else index + 1}) {title}".strip()


def shortened(name: object, most: int = 32) -> str:
    """Write a name on one line. A long one loses its middle, since names differ at their ends."""
    text = " ".join(_drawable(name).split()) or "(blank)"
    half = (most - 1) // 2
    return text if len(text) <= most else f"{text[: most - 1 - half]}…{text[-half:]}"


def number_texts(values: Iterable[float], digits: int = 3) -> list[str]:
    """Write some values of one column briefly, but truly.

    They get ``digits`` significant digits, or more if that would round a whole number, or move a
    value by more than a hundredth of their range.

    Examples
    --------
    >>> number_texts([2007, 10000929]), number_texts([0.12345, 7.5]), number_texts([5.0001, 5.0002])
    (['2007', '10000929'], ['0.123', '7.5'], ['5.0001', '5.0002'])
    """
    numbers = [float(value) for value in values]
    slack = (max(numbers, default=0) / 100 - min(numbers, default=0) / 100) or np.inf

    def text(value: float) -> str:
        whole = len(f"{abs(value):.0f}") if abs(value) < 1e16 else 0
        tries = [f"{value:z.{count}g}" for count in range(max(digits, whole), 18)]
        return next((one for one in tries if abs(float(one) - value) <= slack), tries[-1])

    return list(map(text, numbers))


def _drawable(text: object) -> str:
    """Replace control characters, which no SVG may hold, by the one sign that fonts have."""
    return _UNDRAWABLE.sub("\ufffd", str(text))


def set_title(ax: Axes, title: object, width: int = 60) -> None:
    """Give an Axes a title of plain text, wrapped at ``width`` characters."""
    lines = [part for line in _drawable(title).splitlines() for part in wrap(line, width)]
    ax.set_title("\n".join(lines), fontsize=FONT_SIZE, color=INK, **LITERAL)


def tidy(ax: Axes, x: str = "", y: str = "", spines: Iterable[str] = ("left", "bottom")) -> None:
    """Name the axes, and keep only some of the frame."""
    for side, spine in ax.spines.items():
        spine.set(visible=side in spines, color=FAINT, linewidth=0.6)
    ax.tick_params(which="both", labelsize=FONT_SIZE - 1, color=FAINT, labelcolor=INK, width=0.6)
    ax.set_xlabel(x, fontsize=FONT_SIZE, color=INK, **LITERAL)
    ax.set_ylabel(y, fontsize=FONT_SIZE, color=INK, **LITERAL)
