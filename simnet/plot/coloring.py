"""From a value for each node to colours, and the legend that explains them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import LogNorm, Normalize, to_rgba, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from simnet.core.columns import category_codes, object_array
from simnet.core.palette import CLEAR, GREY, palette, palette_places
from simnet.core.table import Annotated
from simnet.core.types import Array, Floats, Ints
from simnet.export.text import Column
from simnet.plot.canvas import FAINT, FONT_SIZE, INK, LITERAL, shortened

SCALE = "viridis"
NO_VALUE = "no value"

# More whole numbers than this are a measurement, not codes.
_MOST_CODES = 12
_MOST_ENTRIES = 40
_ENTRIES_IN_COLUMN = 20
# Past the clear colours, the shape changes too.
# Each has the scale at which it looks as large as the others.
SHAPES = {"o": 1.0, "s": 0.86, "^": 1.12, "D": 0.84, "v": 1.12}


@dataclass(frozen=True)
class CategoryColoring:
    """Each node's category as a number from 0, with -1 for none, and each one's palette place.

    ``grey`` is what the legend calls the nodes without one.
    """

    title: str
    codes: Ints
    names: list[Any]
    places: Ints
    grey: str = NO_VALUE

    @classmethod
    def of(cls, title: str, values: Array) -> "CategoryColoring":
        """Number the values in sorted order, as graph files do, so that the colours agree."""
        codes, names = category_codes(Column.of(values).categories())
        # A column of whole numbers with a missing value arrives as floats.
        names = [int(name) if _is_whole(name) else name for name in names]
        return cls(title, codes, names, palette_places(codes))

    def palette(self) -> list[str]:
        """Each category's colour."""
        return list(np.array(palette(len(self.names)), dtype=object)[self.places])

    def rgba(self) -> Floats:
        """Each category's RGBA colour, and last the one for none."""
        return np.asarray(to_rgba_array([*self.palette(), GREY]))

    def colors(self) -> Floats:
        """Each node's RGBA colour."""
        return self.rgba()[self.codes]

    def shapes(self) -> Ints:
        """Each category's place in SHAPES, and last the one for none."""
        return np.append(self.places // CLEAR % len(SHAPES), 0)

    def explain(self, beside: Axes | Figure, shaped: bool = False) -> None:
        """Add the legend. Of very many categories it names the largest."""
        sizes = np.bincount(self.codes[self.codes >= 0], minlength=len(self.names))
        most = _MOST_ENTRIES - bool((self.codes < 0).any())
        count = len(sizes) if len(sizes) <= most else most - 1
        shown = np.sort(np.argsort(-sizes, kind="stable")[:count]).tolist()
        width = 32 if count <= _ENTRIES_IN_COLUMN else 20
        length = 56 if count <= _ENTRIES_IN_COLUMN / 2 else width
        names = [fill(shortened(self.names[code], length), width) for code in shown]
        if (self.codes < 0).any():
            shown, names = [*shown, -1], [*names, f"({self.grey})"]
        colors, shapes = self.rgba(), self.shapes()
        handles = [_dot(colors[code], list(SHAPES)[shapes[code] * shaped]) for code in shown]
        if count < len(sizes):
            handles.append(_dot("none", "o"))
            names.append(f"+ {len(sizes) - count:,} more")
        legend(beside, handles, names, self.title)


@dataclass(frozen=True)
class QuantityColoring:
    """A number for each node, with NaN for none."""

    title: str
    values: Floats
    low: float
    high: float
    logarithmic: bool

    def _scale(self) -> Normalize:
        return (LogNorm if self.logarithmic else Normalize)(self.low, self.high)

    def levels(self, values: Floats) -> Floats:
        """Place values on the scale, from 0 to 1, with NaN for none."""
        return np.asarray(np.ma.filled(self._scale()(np.ma.masked_invalid(values)), np.nan))

    def colors(self) -> Floats:
        """Each node's RGBA colour."""
        colors: Floats = colormaps[SCALE](self._scale()(self.values))
        colors[~np.isfinite(self.values)] = to_rgba(GREY)
        return colors

    def explain(self, ax: Axes) -> None:
        """Add the colour bar."""
        title = self.title and shortened(self.title, 48)
        known = self.values[np.isfinite(self.values)]
        title += f" (grey: {NO_VALUE})" * (len(known) < len(self.values))
        bar = color_bar(ax, ScalarMappable(self._scale(), SCALE), title.strip())
        if not self.logarithmic:
            # An offset, as in +2.007e3, would hide years and codes.
            bar.locator = MaxNLocator(6, steps=[1, 2, 5, 10], integer=not (known % 1).any())
            bar.formatter = ScalarFormatter(useOffset=False)
            bar.formatter.set_powerlimits((-5, 12))


Coloring = CategoryColoring | QuantityColoring


def coloring_of(title: str, values: Array, measured: bool = False) -> Coloring:
    """Take measurements as quantities, and text, truth values or a few codes as categories.

    ``measured`` says that even a few whole numbers are no codes.
    """
    column = Column.of(values)
    if column.kind in ("double", "long"):
        numbers = np.array(column.values, dtype=np.float64)
        finite = numbers[np.isfinite(numbers)]
        distinct = np.unique(finite)
        coded = not measured and len(distinct) <= _MOST_CODES and not (distinct % 1).any()
        if len(distinct) > 1 and not coded:
            low, high = float(distinct[0]), float(distinct[-1])
            # On a linear scale, sizes that span orders of magnitude would nearly all look alike.
            crowded = 0 < low < high / 100 and bool(np.median(finite) < high / 20)
            return QuantityColoring(title, numbers, low, high, crowded)
    return CategoryColoring.of(title, values)


def label_coloring(rows: Annotated) -> CategoryColoring | None:
    """Colour rows or nodes by their categories, if they have any."""
    if rows.labels is None:
        return None
    return replace(CategoryColoring.of(rows.label_name or "", rows.labels), grey="no category")


def unified(colorings: Sequence[Coloring | None]) -> tuple[list[Coloring | None], Coloring | None]:
    """Give each category or number one colour in all panels; also return what explains them all.

    Panels that mix kinds of colouring stay as they are, and nothing explains them all.
    """
    numeric = [one for one in colorings if isinstance(one, QuantityColoring)]
    named = [one for one in colorings if isinstance(one, CategoryColoring)]
    if len(numeric) == len(colorings):
        low, high = min(one.low for one in numeric), max(one.high for one in numeric)
        logarithmic = all(one.logarithmic for one in numeric)
        scaled = [replace(one, low=low, high=high, logarithmic=logarithmic) for one in numeric]
        return [*scaled], scaled[0]
    if len(named) < len(colorings):
        return list(colorings), None
    values = [object_array([*one.names, None])[one.codes] for one in named]
    codes, names = category_codes(np.concatenate(values))
    whole = replace(named[0], codes=codes, names=names, places=palette_places(codes))
    parts = np.split(whole.codes, np.cumsum([len(part) for part in values])[:-1])
    return [replace(whole, codes=part) for part in parts], whole


def legend(beside: Axes | Figure, handles: list[Any], names: list[str], title: str = "") -> None:
    """Put a legend of plain text to the right of an Axes, or of all, where it covers nothing."""
    place: dict[str, Any] = {"loc": "outside right center"}
    if isinstance(beside, Axes):
        place = {"loc": "center left", "bbox_to_anchor": (1.01, 0.5)}
    # The names are set afterwards, since matplotlib may drop one that starts with "_".
    box = beside.legend(
        handles,
        ["name"] * len(names),
        title=shortened(title) if title else None,
        ncols=-(-len(names) // _ENTRIES_IN_COLUMN) or 1,
        frameon=False,
        alignment="left",
        fontsize=FONT_SIZE - 1,
        title_fontproperties={"size": FONT_SIZE - 1, "weight": "bold"},
        handletextpad=0.5,
        handlelength=1.0 if all(h.get_linestyle() == "None" for h in handles) else 2.0,
        columnspacing=1.0,
        labelspacing=0.4,
        **place,
    )
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set(text=name, color=INK, **LITERAL)
    box.get_title().set(color=INK, **LITERAL)


def color_bar(ax: Axes, scale: ScalarMappable, title: str) -> Colorbar:
    """Put a slim colour bar to the right of the Axes."""
    bar = ax.figure.colorbar(scale, cax=ax.inset_axes((1.04, 0.15, 0.035, 0.7)))
    bar.set_label(title, fontsize=FONT_SIZE - 1, color=INK, **LITERAL)
    bar.ax.tick_params(labelsize=FONT_SIZE - 1, color=FAINT, labelcolor=INK, width=0.6, length=2)
    bar.ax.yaxis.get_offset_text().set(fontsize=FONT_SIZE - 1, color=INK)
    bar.ax.minorticks_off()
    bar.ax.spines["outline"].set_visible(False)
    return bar


def _is_whole(name: object) -> bool:
    return isinstance(name, float) and name.is_integer() and abs(name) < 1e15


def _dot(color: Any, shape: str) -> Line2D:
    size = 6 * SHAPES[shape]
    return Line2D([], [], linestyle="None", marker=shape, color=color, markersize=size, mew=0)
