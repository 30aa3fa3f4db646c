"""The edge list of a graph file, written a block at a time, with weights that Gephi can read."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from simnet.core.columns import object_array
from simnet.core.network import Network
from simnet.core.progress import progress
from simnet.core.types import Array
from simnet.export.text import float_texts

# Gephi reads weights as float32, and drops an edge whose weight then is 0. A weight beyond
# these is written as the nearest of them, with its true value in the column EXACT_WEIGHT.
LIGHTEST = float(np.finfo(np.float32).smallest_subnormal)
HEAVIEST = float(np.finfo(np.float32).max)
EXACT_WEIGHT = "exact weight"

_BLOCK_ENTRIES = 2**15


@dataclass(frozen=True)
class EdgeMarkup:
    """The text around an edge's values. ``exact_end`` replaces ``end``, around the true weight."""

    start: str
    before_target: str
    before_weight: str
    end: str
    exact_end: str


def needs_exact_weights(network: Network) -> bool:
    """Tell whether any weight lies beyond float32."""
    weights = network.adjacency.data
    return bool(weights.min(initial=1) < LIGHTEST or weights.max(initial=1) > HEAVIEST)


def edge_lines(
    network: Network,
    names: Array,
    markup: EdgeMarkup,
    spell: Callable[[Array], list[str]] = float_texts,
) -> Iterator[str]:
    """Write each edge once. No Python code runs per edge: slices are filled, then joined."""
    offsets = network.adjacency.indptr
    cuts = np.searchsorted(offsets, np.arange(0, offsets[-1], _BLOCK_ENTRIES, dtype=offsets.dtype))
    with progress("Writing edges", int(offsets[-1])) as advance:
        for start, stop in pairwise(np.unique(np.append(cuts, len(names))).tolist()):
            sources, targets, weights = network.edges(start, stop)
            heads = object_array(
                [f"{markup.start}{name}{markup.before_target}" for name in names[start:stop]]
            )
            held = np.clip(weights, LIGHTEST, HEAVIEST)
            pieces = ["", "", markup.before_weight, "", markup.end] * len(weights)
            pieces[0::5] = heads[sources - start].tolist()
            pieces[1::5] = names[targets].tolist()
            pieces[3::5] = spell(held)
            beyond = np.flatnonzero(held != weights)
            for edge, exact in zip(beyond.tolist(), spell(weights[beyond]), strict=True):
                pieces[5 * edge + 4] = markup.exact_end.format(exact)
            yield "".join(pieces)
            advance(int(offsets[stop] - offsets[start]))
