"""Leiden on CSR arrays, for the hundreds of runs that resampling takes.

It holds no lock and no global state, so runs go side by side on threads and give the same result on
any number of them. It follows Traag, Waltman and van Eck (2019), except that the refinement joins
the best part instead of drawing one. ``price`` is the resolution over the total strength.
"""

from pathlib import Path

import numpy as np

from simnet.community.scales import csr
from simnet.community.scales.csr import CsrGraph, connected_parts, merged
from simnet.core.jit import kernel
from simnet.core.types import Array, Ints

# Nodes are shuffled within windows of this many, whose edges stay in the processor's cache.
_WINDOW = 2**14
# A move must gain this share of the node's strength, so that rounding cannot cause a cycle.
_TOLERANCE = 1e-10

_compiled = kernel(depends_on=Path(csr.__file__).read_text(encoding="utf-8"))


def price_of(graph: CsrGraph, resolution: float) -> float:
    return float(resolution / (graph.strengths.sum() or 1))


def random_state(seed: int) -> Array:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64)


@_compiled
def iterate(graph: CsrGraph, start: Ints, price: float, state: Array, slack: float) -> Ints:
    """One iteration: move nodes, refine the communities, merge the parts, and repeat on those."""
    membership, places = start.copy(), np.arange(len(start), dtype=np.int32)
    while True:
        size, order = len(membership), shuffled(len(membership), state)
        move_nodes(graph, membership, price, order, slack)
        parts, count = _renumbered(_refined(graph, membership, price, order), size)
        if count == size:
            # No part may join another, so the communities stand in for them.
            membership, count = connected_parts(graph, membership)
            parts = membership
        for node in range(len(places)):
            places[node] = parts[places[node]]
        if count == size:
            return places
        graph, above = merged(graph, parts, count), np.empty(count, np.int32)
        for node in range(size):
            above[parts[node]] = membership[node]
        membership = _renumbered(above, size)[0]


@_compiled
def shuffled(count: int, state: Array) -> Ints:
    order = np.empty(count, np.int32)
    for node in range(count):
        # Knuth's linear congruential generator, of which the high bits serve.
        state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        place = node - np.int64(state[0] >> np.uint64(33)) % (node % _WINDOW + 1)
        order[node] = order[place]
        order[place] = node
    return order


@_compiled
def move_nodes(graph: CsrGraph, membership: Ints, price: float, order: Ints, slack: float) -> None:
    """Move each node to its best community, in place, and look again at its neighbours.

    It stops after a round that adds no more than ``slack`` to the modularity.
    """
    offsets, neighbours, weights, strengths = graph
    count = len(order)
    totals, sizes, links = np.zeros(count), np.zeros(count, np.int32), np.zeros(count)
    for node in range(count):
        totals[membership[node]] += strengths[node]
        sizes[membership[node]] += 1
    unused, spare = np.empty(count, np.int32), 0
    for community in range(count):
        unused[spare] = community
        spare += sizes[community] == 0
    met, waiting = np.empty(count + 1, np.int32), np.ones(count, np.bool_)
    gained, enough = np.inf, slack * totals.sum() / 2
    while gained > enough:
        gained = 0.0
        for node in order:
            if not waiting[node]:
                continue
            waiting[node], own, found = False, membership[node], 0
            for edge in range(offsets[node], offsets[node + 1]):
                community = membership[neighbours[edge]]
                met[found] = community
                found += links[community] == 0
                links[community] += weights[edge]
            strength = strengths[node]
            staying = links[own] - strength * (price * (totals[own] - strength) - _TOLERANCE)
            best, most = own, staying
            if most < 0 and sizes[own] > 1:
                best, most = unused[spare - 1], 0.0
            for place in range(found):
                community = met[place]
                gain = links[community] - strength * price * totals[community]
                links[community] = 0
                if gain > most:
                    best, most = community, gain
            if best == own:
                continue
            spare -= sizes[best] == 0
            membership[node] = best
            gained += most - staying
            totals[best] += strength
            totals[own] -= strength
            sizes[best] += 1
            sizes[own] -= 1
            if sizes[own] == 0:
                unused[spare], totals[own] = own, 0
                spare += 1
            for edge in range(offsets[node], offsets[node + 1]):
                waiting[neighbours[edge]] |= membership[neighbours[edge]] != best


@_compiled
def _refined(graph: CsrGraph, membership: Ints, price: float, order: Ints) -> Ints:
    """Grow parts inside each community from lone nodes, joining only well-connected ones."""
    offsets, neighbours, weights, strengths = graph
    count = len(order)
    parts, totals = np.arange(count, dtype=np.int32), strengths.copy()
    # The strength of each community, and the weight from each part to the rest of its community.
    whole, outward = np.zeros(count), np.zeros(count)
    for node in range(count):
        whole[membership[node]] += strengths[node]
        weight = 0.0
        for edge in range(offsets[node], offsets[node + 1]):
            weight += weights[edge] * (membership[neighbours[edge]] == membership[node])
        outward[node] = weight
    alone, links, met = np.ones(count, np.bool_), np.zeros(count), np.empty(count + 1, np.int32)
    for node in order:
        own, strength, found = membership[node], strengths[node], 0
        if not alone[node] or outward[node] < price * strength * (whole[own] - strength):
            continue
        for edge in range(offsets[node], offsets[node + 1]):
            if membership[neighbours[edge]] == own:
                part = parts[neighbours[edge]]
                met[found] = part
                found += links[part] == 0
                links[part] += weights[edge]
        best, most, shared = node, 0.0, 0.0
        for place in range(found):
            part = met[place]
            gain = links[part] - strength * price * totals[part]
            if gain > most and outward[part] >= price * totals[part] * (whole[own] - totals[part]):
                best, most, shared = part, gain, links[part]
            links[part] = 0
        if best != node:
            parts[node], alone[node], alone[best] = best, False, False
            totals[best] += strength
            outward[best] += outward[node] - 2 * shared
    return parts


@_compiled
def _renumbered(codes: Ints, bound: int) -> tuple[Ints, int]:
    """Number codes, which are below ``bound``, from 0 and without a skip."""
    numbers, result, count = np.full(bound, -1, np.int32), np.empty_like(codes), 0
    for place, code in enumerate(codes):
        if numbers[code] < 0:
            numbers[code] = count
            count += 1
        result[place] = numbers[code]
    return result, count
