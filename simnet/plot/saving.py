"""Pictures in files, made without a screen and without touching matplotlib's settings."""

from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from simnet.core.conversion import as_network
from simnet.core.errors import SimnetError
from simnet.core.files import PathLike, as_path, check_output, whole_file
from simnet.core.types import Array, Seed
from simnet.plot.canvas import FONT_SIZE, INK, LITERAL, finish, shortened
from simnet.plot.coloring import label_coloring
from simnet.plot.fonts import choose_fonts
from simnet.plot.names import chosen_names
from simnet.plot.networks import Scene, draw
from simnet.plot.scene import chosen_coloring, chosen_sizing, points_of

# Without its date, the same picture gives the same file.
_METADATA: dict[str, dict[str, None]] = {
    ".png": {},
    ".svg": {"Date": None},
    ".pdf": {"CreationDate": None},
}


def _checked_suffix(path: PathLike) -> str:
    """Raise now if ``path`` names no kind of picture, or can't be written."""
    if (suffix := as_path(path).suffix.lower()) not in _METADATA:
        raise SimnetError(
            f"Cannot tell the kind of picture from the name {path}. End it in .png, .svg or .pdf."
        )
    check_output(path)
    return suffix


def save(picture: Axes | Array | Figure, path: PathLike, dpi: float = 300) -> None:
    """Write what a plot returned, or any figure, whole or not at all.

    The margins are trimmed, legends are kept, and a PDF embeds TrueType fonts, as journals ask.

    Parameters
    ----------
    picture
        An Axes, an array of Axes, or a Figure. The whole figure is written.
    path
        ``x.png``, ``x.svg`` or ``x.pdf``.
    dpi
        The resolution of a PNG, and of the dense parts of an SVG or PDF.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import networkx as nx, simnet as sn
    >>> ax = sn.plot.network(nx.karate_club_graph(), color="club")
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "club.pdf")
    ...     sn.plot.save(ax, path)
    ...     path.read_bytes()[:4]
    b'%PDF'
    """
    suffix = _checked_suffix(path)
    figure = getattr(next(iter(getattr(picture, "flat", [picture])), None), "figure", None)
    if figure is None:
        raise SimnetError(f"Expected an Axes or a Figure to save; got {type(picture).__name__}.")
    choose_fonts(figure.figure)
    # matplotlib embeds any font as TrueType, which most CJK fonts are not; outlines always work.
    borrowed = any(
        len(text.get_fontfamily()) > 1
        for text in figure.figure.findobj(Text)
        if not text.get_text().isascii()
    )
    settings: Any = {"pdf.fonttype": 3 if borrowed else 42, "svg.hashsalt": "simnet"}
    with whole_file(path) as file, rc_context(settings):
        figure.figure.savefig(
            file, format=suffix[1:], dpi=dpi, bbox_inches="tight", metadata=_METADATA[suffix]
        )


def save_network(
    graph: Any,
    path: PathLike,
    partition: Any = None,
    positions: Any = None,
    *,
    color: Any = None,
    size: Any = None,
    names: Any = None,
    title: str | None = None,
    exact: bool = False,
    rng: Seed = 0,
) -> None:
    """Write a network's picture as ``.png``, ``.svg`` or ``.pdf``, whole or not at all.

    With both a label and a partition, and no ``color``, the picture has a panel for each. No window
    opens, and pyplot is not involved.

    Parameters
    ----------
    graph
        A Network, or an undirected networkx or igraph graph.
    path
        The file to write.
    partition, positions, color, size, names, title, exact, rng
        As for ``network``.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import networkx as nx, simnet as sn
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "club.png")
    ...     sn.plot.save_network(nx.karate_club_graph(), path, color="club")
    ...     path.read_bytes()[1:4]
    b'PNG'
    """
    _checked_suffix(path)
    network = as_network(graph)
    colorings = [chosen_coloring(network, partition, color)]
    if color is None and partition is not None and network.labels is not None:
        colorings.insert(0, label_coloring(network))
    texts, sizing = chosen_names(network, names), chosen_sizing(network, partition, size)
    scene = Scene.of(network, points_of(network, positions, rng), texts, sizing, exact)
    width, height = np.ptp(scene.points, axis=0) * (1, scene.stretch) if network.n_nodes else (0, 0)
    flat = width > 1.5 * height or scene.growth > 1
    rows, columns = (len(colorings), 1) if flat else (1, len(colorings))
    tall = np.clip(7 * height / (width or 1), 2.5, 6)
    inches = np.multiply((8, rows * tall) if flat else (6.5 * columns, 5), scene.growth)
    figure = Figure(figsize=tuple(inches), layout="compressed")
    for place, coloring in enumerate(colorings, 1):
        draw(figure.add_subplot(rows, columns, place), scene, coloring)
    if title is not None:
        figure.suptitle(shortened(title, 90), fontsize=FONT_SIZE + 1, color=INK, **LITERAL)
    finish(figure.axes[0], True, rows)
    save(figure, path)
