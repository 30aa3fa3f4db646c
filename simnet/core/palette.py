"""The colours of categories and communities, in files, plots and reports alike."""

from itertools import cycle, islice

import numpy as np

from simnet.core.types import Floats, Ints

GREY = "#b3b3b3"

# Okabe and Ito's colours without black, and with Tol's indigo for their yellow, which white hides.
_FIRST = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288"]
#: This many colours are told apart by every reader.
CLEAR = len(_FIRST)
_MOST_DISTINCT = 256

# Linear RGB as seen with normal vision, protanopia, deuteranopia and tritanopia (Machado 2009).
_VISIONS = [
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]],
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]
# The two steps from linear RGB to Oklab, in which distance is perceived difference.
_TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
_TO_OKLAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def palette(count: int) -> list[str]:
    """List ``count`` colours as ``#rrggbb``. A longer list starts with the shorter one.

    After the first seven, each colour is the one farthest from grey and from all before it, for
    whichever kind of colour vision finds them closest. They repeat after 256.

    Examples
    --------
    >>> palette(3)
    ['#0072b2', '#e69f00', '#009e73']
    """
    more = min(count, _MOST_DISTINCT) - CLEAR
    return list(islice(cycle(_FIRST + _farthest(more) if more > 0 else _FIRST), count))


def palette_places(codes: Ints) -> Ints:
    """Give each category number its place in the palette.

    That is the number itself, unless the clear colours run out: then the largest get them.

    Examples
    --------
    >>> palette_places(np.array([*range(8), 7])).tolist()
    [1, 2, 3, 4, 5, 6, 7, 0]
    """
    sizes = np.bincount(codes[codes >= 0])
    if len(sizes) <= CLEAR:
        return np.arange(len(sizes))
    return np.argsort(np.argsort(-sizes, kind="stable"))


def colors_of(codes: Ints) -> list[str]:
    """Give each category number its colour, and grey to -1, which stands for none.

    Examples
    --------
    >>> colors_of(np.array([1, -1, 0]))
    ['#e69f00', '#b3b3b3', '#0072b2']
    """
    places = palette_places(codes)
    choices = np.array([*palette(len(places)), GREY], dtype=object)
    return list(choices[np.append(places, -1)][codes])


def _farthest(count: int) -> list[str]:
    grid = np.indices((11, 11, 11)).reshape(3, -1).T * 25
    seen = _as_seen(grid)
    lightness, red_green, yellow_blue = seen[0].T
    # Dark, pale and dull colours would pass for ink, paper and "none".
    usable = (lightness > 0.38) & (lightness < 0.75) & (np.hypot(red_green, yellow_blue) > 0.06)
    grid, seen = grid[usable], seen[:, usable]

    def distance_to(colors: Floats) -> Floats:
        squares: Floats = np.square(seen[:, :, None] - colors[:, None]).sum(axis=-1)
        return np.asarray(squares.min(axis=(0, 2)))

    taken = np.array([list(bytes.fromhex(color[1:])) for color in [*_FIRST, GREY]])
    nearest = distance_to(_as_seen(taken))
    chosen = []
    for _ in range(count):
        best = int(nearest.argmax())
        chosen.append("#" + bytes(grid[best].tolist()).hex())
        nearest = np.minimum(nearest, distance_to(seen[:, [best]]))
    return chosen


def _as_seen(rgb: Ints) -> Floats:
    """Place 8-bit sRGB colours in Oklab, once for each kind of vision."""
    linear = np.where(rgb > 10, ((rgb / 255 + 0.055) / 1.055) ** 2.4, rgb / 255 / 12.92)
    simulated = np.clip(linear @ np.transpose(_VISIONS, (0, 2, 1)), 0, 1)
    return np.asarray(np.cbrt(simulated @ np.transpose(_TO_CONES)) @ np.transpose(_TO_OKLAB))
