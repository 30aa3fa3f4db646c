"""The names of nodes: which are written, and where, so that no two overlap."""

import logging
from collections.abc import Iterable, Mapping
from numbers import Integral
from operator import itemgetter
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection

from simnet.core.columns import align, object_array
from simnet.core.errors import SimnetError, unknown_name
from simnet.core.network import Network
from simnet.core.types import Array, Floats, Ints
from simnet.plot.canvas import FONT_SIZE, INK, LITERAL, shortened

#: Up to this many nodes are named unasked; only a FEW if their ids are mere numbers.
MOST_NAMED, FEW = 100, 30
_MOST_TRIED, _LINE_LENGTH, _MOST_LETTERS = 300, 32, 300
# In points: the sizes that are tried in turn, and the room around a name.
_SIZES, _MARGIN = (FONT_SIZE - 2, FONT_SIZE - 3, FONT_SIZE - 4), 0.8
# Every name first tries the places that touch its node, and then those further and further off:
# how far in points, how many places, and how far it must stay from nodes, lest it seem theirs.
_Rounds = list[tuple[float, int, float]]
_ROUNDS: _Rounds = [(10, 12, 0), (40, 400, 2), (100, 1200, 3)]
# Only here may a line cross a name or a node.
_LAST_ROUNDS: _Rounds = [(40, 400, 2), (100, 1200, 5), (600, 5000, 0)]
# Starting afresh helps only where a small share of the names found no place.
_ATTEMPTS, _MOST_WALLED_IN = 6, 0.2
_MOST_OBSTACLES = 400
_AT_SPACES: dict[str, Any] = {"break_on_hyphens": False, "break_long_words": False}


def chosen_names(network: Network, names: Any, most: int = MOST_NAMED) -> dict[int, str]:
    """Turn the option ``names`` into the text of each chosen node, by its position."""
    ids = network.ids
    if names is None:
        names = len(ids) <= (FEW if pd.api.types.infer_dtype(ids) == "integer" else most)
    if isinstance(names, bool | np.bool_):
        names = len(ids) * bool(names)
    if isinstance(names, Integral) and int(names) >= 0:
        chosen: Ints = np.argsort(-network.strengths, kind="stable")[: int(names)]
    elif isinstance(names, Iterable):
        given = object_array([names] if isinstance(names, str) else names)
        masked = pd.api.types.infer_dtype(given) == "boolean"
        chosen = np.flatnonzero(align(names, ids, "names")) if masked else _positions(ids, given)
    else:
        raise SimnetError(
            f"names must be True, False, a number of hubs, a list of ids, a mask or {{id: text}}; "
            f"got {names!r}."
        )
    if len(chosen) > _MOST_TRIED:
        _remark(f"Only {_MOST_TRIED} of {len(chosen):,} names are tried.")
    chosen = chosen[:_MOST_TRIED] if isinstance(names, Mapping) else np.sort(chosen[:_MOST_TRIED])
    texts = list(names.values()) if isinstance(names, Mapping) else ids[chosen].tolist()
    return {
        int(node): fill(shortened(text, _MOST_LETTERS), _LINE_LENGTH, **_AT_SPACES)
        for node, text in zip(chosen, texts, strict=False)
    }


def _positions(ids: Array, wanted: Array) -> Ints:
    """Find nodes by their ids, or by those ids as text, which is all that a command line has."""
    found: Ints = pd.Index(ids, tupleize_cols=False).get_indexer(
        pd.Index(wanted, tupleize_cols=False)
    )
    if (found < 0).any():
        texts = {str(node): position for position, node in enumerate(ids.tolist())}
        for place in np.flatnonzero(found < 0):
            if str(wanted[place]) not in texts:
                raise unknown_name("node", wanted[place], texts)
            found[place] = texts[str(wanted[place])]
    return found


def _remark(text: str) -> None:
    logging.getLogger("simnet").warning("%s Choose fewer with names= (--names).", text)


class Names(Artist):
    """Writes names beside their nodes, and moves them apart again whenever the Axes changes.

    A name that has to stand further off gets a line to its node. One that fits nowhere is hidden.
    """

    zorder = 0

    def __init__(self, ax: Axes, names: dict[int, str], points: Floats, sizes: Floats) -> None:
        super().__init__()
        self._ax, self._nodes, self._points, self._radii = ax, list(names), points, sizes / 2
        self._placed_for: object = None
        self._hidden = 0
        look: dict[str, Any] = {"color": INK, "ha": "left", "va": "bottom", "in_layout": False}
        look["linespacing"] = 1
        look["bbox"] = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.3}
        self._texts = [
            ax.annotate(text, points[node], (0, 0), textcoords="offset points", **look, **LITERAL)
            for node, text in names.items()
        ]
        self._lines = LineCollection([], colors=INK, linewidths=0.4, zorder=3.1, gid="leaders")
        ax.add_collection(self._lines, autolim=False)
        self.set_in_layout(False)

    def draw(self, renderer: RendererBase) -> None:
        ax, pixels = self._ax, float(np.ravel(renderer.points_to_pixels(1))[0])
        state = np.round(ax.bbox.size, 1).tolist(), ax.viewLim.bounds, pixels, type(renderer)
        if state == self._placed_for:
            return
        self._placed_for = state
        spots = (ax.transData.transform(self._points) - ax.bbox.min) / pixels
        room = np.divide(ax.bbox.size, pixels)
        seen = ((spots >= 0) & (spots <= room)).all(axis=1)
        for size in _SIZES:
            for text in self._texts:
                text.set(fontsize=size, visible=True, annotation_clip=False)
            extents = np.divide(
                [text.get_window_extent(renderer).size for text in self._texts], pixels
            )
            wanted = {n: extent for n, extent in zip(self._nodes, extents, strict=True) if seen[n]}
            boxes = _allocated(wanted, spots, self._radii, room)
            if len(boxes) == len(wanted):
                break
        lines = []
        for node, text in zip(self._nodes, self._texts, strict=True):
            text.set_visible(node in boxes)
            if node in boxes:
                text.set_position(tuple(boxes[node][:2] - spots[node]))
                lines += [_leaders(spots[node], self._radii[node], boxes[node][None])]
        ends = np.reshape(lines, (-1, 2)) * pixels + ax.bbox.min
        self._lines.set_segments(list(ax.transData.inverted().transform(ends).reshape(-1, 2, 2)))
        if len(wanted) > len(boxes) and not self._hidden:
            self._hidden = len(wanted) - len(boxes)
            _remark(f"The picture has no room for {self._hidden} of its {len(wanted)} names.")


def _leaders(spot: Floats, radius: float, boxes: Floats) -> Floats:
    """The lines from the rim of a node to the nearest point of each box, as x, y, x and y."""
    reach = np.clip(spot, boxes[:, :2], boxes[:, 2:]) - spot
    rim = reach * radius / np.hypot(*reach.T)[:, None]
    return np.hstack([spot + rim, spot + reach])


def _allocated(
    extents: dict[int, Floats], spots: Floats, radii: Floats, room: Floats
) -> dict[int, Floats]:
    """Find each name a box, as left, bottom, right and top, that is clear of names and nodes."""
    # A name in a crowd has the fewest places to go, so it chooses first.
    near = spots[[*extents]]
    crowd = np.exp(-np.square(near[:, None] - near).sum(axis=2) / 30**2).sum(axis=1)
    waiting = [[*extents][at] for at in np.argsort(-crowd, kind="stable")]
    first: list[int] = []
    attempts = []
    for _ in range(_ATTEMPTS):
        page = _Page(extents, spots, radii, room)
        for node in first:
            page.place([node], _ROUNDS)
        walled_in = page.place(waiting, _ROUNDS)
        attempts.append((len(walled_in), page))
        if not 0 < len(walled_in) <= _MOST_WALLED_IN * len(waiting):
            break
        # Next time, these go before the names that stood in their way.
        first = [*dict.fromkeys([*walled_in, *first])]
    page = min(attempts, key=itemgetter(0))[1]
    page.place(waiting, _LAST_ROUNDS, crossing=True)
    return page.boxes


class _Page:
    """The names that have a place so far, and their lines. All lengths are in points."""

    def __init__(
        self, extents: dict[int, Floats], spots: Floats, radii: Floats, room: Floats
    ) -> None:
        self._extents, self._spots, self._radii, self._room = extents, spots, radii, room
        self.boxes: dict[int, Floats] = {}
        self._taken, self._lines = np.empty((0, 4)), np.empty((0, 4))
        # Among very many nodes no place is free, so only the named ones are kept clear.
        clear = np.arange(len(spots)) if len(spots) <= _MOST_OBSTACLES else [*extents]
        self._dots = np.hstack([spots - radii[:, None], spots + radii[:, None]])[clear]

    def place(self, nodes: list[int], rounds: _Rounds, crossing: bool = False) -> list[int]:
        """Give each name the nearest free place. Return those that found none."""
        for reach, count, distance in rounds:
            for node in nodes:
                if node not in self.boxes:
                    self._try(node, min(reach, self._room.max()), count, distance, crossing)
        return [node for node in nodes if node not in self.boxes]

    def _try(self, node: int, reach: float, count: int, distance: float, crossing: bool) -> None:
        from textalloc.candidates import generate_candidates
        from textalloc.overlap_functions import (
            inside_plot,
            non_overlapping_with_boxes,
            non_overlapping_with_lines,
        )

        spot, radius, least = self._spots[node], self._radii[node], 1.1 * _MARGIN
        places = generate_candidates(
            *self._extents[node], *spot, least, least, reach, reach, count, radius, None
        )
        places = places[inside_plot(0, 0, *self._room, places)]
        for obstacles, margin in (self._taken, _MARGIN), (self._dots, _MARGIN + distance):
            places = places[non_overlapping_with_boxes(obstacles, places, margin, margin)]
        if len(places) and not crossing:
            places = places[non_overlapping_with_lines(self._lines, places, _MARGIN, _MARGIN)]
            # A line through another node would seem to start there.
            others = non_overlapping_with_boxes(np.tile(spot, (1, 2)), self._dots, radius, radius)
            lines, walls = _leaders(spot, radius, places), [self._taken, self._dots[others]]
            places = places[non_overlapping_with_lines(lines, np.vstack(walls), 0, 0, axis=0)]
        if len(places):
            self.boxes[node] = places[0]
            self._taken = np.vstack([self._taken, places[0]])
            self._lines = np.vstack([self._lines, _leaders(spot, radius, places[:1])])
