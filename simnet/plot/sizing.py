"""From a number for each node to its size, and the legend that explains the sizes."""

from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.transforms import offset_copy

from simnet.core.errors import SimnetError
from simnet.core.types import Array, Floats
from simnet.export.text import Column
from simnet.plot.canvas import FAINT, FONT_SIZE, INK, LITERAL, number_texts, shortened
from simnet.plot.coloring import QuantityColoring, coloring_of

# The diameters of the least and the greatest value, as multiples of the usual one.
_SMALLEST, _LARGEST = 0.4, 1.5


@dataclass(frozen=True)
class Sizing:
    """A node's area grows along the same scale as its colour would. Without a value it is tiny."""

    quantity: QuantityColoring

    @classmethod
    def of(cls, title: str, values: Array) -> "Sizing | None":
        """None where all the values are the same."""
        if Column.of(values).kind not in ("double", "long"):
            raise SimnetError(f"size needs numbers, and {title or 'this'} holds none. Try color.")
        quantity = coloring_of(title, values, measured=True)
        return cls(quantity) if isinstance(quantity, QuantityColoring) else None

    def factors(self, values: Floats | None = None) -> Floats:
        """What multiplies the diameter of each node, or of a node with each of these values."""
        levels = self.quantity.levels(self.quantity.values if values is None else values)
        areas = _SMALLEST**2 + levels * (_LARGEST**2 - _SMALLEST**2)
        return np.asarray(np.sqrt(np.nan_to_num(areas, nan=(_SMALLEST / 2) ** 2)))

    def explain(self, ax: Axes, diameter: float) -> None:
        """Show the least, a middling and the greatest value under the Axes."""
        quantity = self.quantity
        known = quantity.values[np.isfinite(quantity.values)]
        middle = known[np.abs(quantity.levels(known) - 0.5).argmin()]
        values = np.unique([quantity.low, middle, quantity.high])
        names = number_texts(values)
        if len(known) < len(quantity.values):
            values, names = np.append(values, np.nan), [*names, "no value"]
        dots = [
            Line2D([], [], linestyle="None", marker="o", color=FAINT, markersize=size, mew=0)
            for size in diameter * self.factors(values)
        ]
        title = shortened(quantity.title or "size") + " (log scale)" * quantity.logarithmic
        box = Legend(
            ax,
            [Line2D([], [], linestyle="None"), *dots],
            ["name", *names],
            loc="upper center",
            bbox_to_anchor=(0.5, 0),
            bbox_transform=offset_copy(ax.transAxes, ax.figure.figure, y=-12, units="points"),
            ncols=len(names) + 1,
            frameon=False,
            fontsize=FONT_SIZE - 1,
            labelcolor=INK,
            columnspacing=0.8,
            handletextpad=0.4,
        )
        box.get_texts()[0].set(text=title, fontweight="bold", **LITERAL)
        ax.add_artist(box).set(clip_on=False, gid="sizes")
