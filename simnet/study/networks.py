"""The networks of a study, each built on the whole table or inside every stratum."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from simnet.build.normalized import Normalized
from simnet.build.space import Space, node_attributes
from simnet.core.columns import distinct
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Array, Ints, Sparse
from simnet.engine import Engine
from simnet.normalization import Normalization, Rarefy
from simnet.similarity import Similarity
from simnet.sparsification import KNN, Sparsifier
from simnet.study.grid import Cell, Choice, MethodGrid, steps_of
from simnet.study.learning import Learner, split
from simnet.study.matrices import NamedMatrix

_HELD_OUT = (
    "Each edge was found with weights learnt from other rows' labels, so the network parts the "
    "categories no better than one of new rows would."
)


class Part(NamedTuple):
    """A stratum's rows, and their own normalization. With a learner, that is only begun."""

    rows: Ints
    normalized: Normalized
    learner: Learner | None = None

    @property
    def present(self) -> Ints:
        """The positions in the table of the rows that have values."""
        return self.rows[self.normalized.present]


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table, in normalized parts."""

    table: Table
    parts: list[Part]


class Thinned(NamedTuple):
    """A table of counts, drawn down to one depth."""

    table: Table
    depth: int


@dataclass(frozen=True, eq=False)
class Recipe:
    """What every network of a study shares.

    With ``codes``, only the rows that have a category are joined, and ``turns`` deals them to the
    folds of a step that learns.
    """

    missing: str | None
    replicates: Ints | None = None
    strata: Ints | None = None
    codes: Ints | None = None
    turns: Ints | None = None
    thinned: Thinned | None = None

    def prepare(self, table: Table, normalization: Normalization) -> Prepared:
        counts = self.thinned.table if self.thinned and not rarefies(normalization) else table
        if self.strata is None:
            return Prepared(table, [self._part(counts, np.arange(len(table)), normalization)])
        usable = (table.gaps < len(table.features)) & (self.codes is None or self.codes >= 0)
        parts = [
            self._part(counts[rows], rows, normalization)
            for rows in members(self.strata)
            if np.count_nonzero(usable[rows]) > 1
        ]
        if not parts:
            raise SimnetError("No stratum of within has two rows with values. Choose larger ones.")
        return Prepared(table, parts)

    def _part(self, table: Table, rows: Ints, normalization: Normalization) -> Part:
        """Every row shapes the normalization, with a category or without."""
        if normalization.learns and self.turns is None:
            raise SimnetError(
                f"{normalization} learns from labels, so it would find only what it was told. Use "
                "it in compare, with labels."
            )
        if self.codes is None or self.turns is None:
            return Part(rows, Normalized.of(table, normalization, self.missing))
        first, rest = split(normalization) if normalization.learns else (normalization, None)
        own = Normalized.of(table, first, self.missing)
        if not (known := self.codes[rows] >= 0).all():
            own, rows = (
                replace(own, table=own.table[known], missing=own.missing[known]),
                rows[known],
            )
        if rest is None:
            return Part(rows, own)
        present, features = rows[own.present], own.table.features
        replicates = None if self.replicates is None else self.replicates[present]
        codes, turns = self.codes[present], self.turns[present]
        return Part(rows, own, Learner(own.values, features, rest, codes, turns, replicates))


def rarefies(normalization: Normalization) -> bool:
    """Whether a normalization draws the counts down to a depth of its own."""
    return any(isinstance(step, Rarefy) for step in steps_of(normalization))


class Spaces:
    """A Space for each stratum. As there, ask for the largest k first."""

    def __init__(
        self, prepared: Prepared, similarity: Similarity, engine: Engine, replicates: Ints | None
    ) -> None:
        self.engine, self._table, self._similarity = engine, prepared.table, similarity
        self._replicates = replicates
        self._parts = [_with_matrix(part, similarity) for part in prepared.parts]
        self._spaces = [
            Space(part, similarity, engine, None if replicates is None else replicates[rows])
            for rows, part, _ in self._parts
        ]
        self.learns = prepared.parts[0].learner is not None
        # The neighbours that the pairs of a learner hold so far.
        self._learnt = 0

    @property
    def recall(self) -> float | None:
        """The lowest recall that an approximate search has measured here."""
        if self.engine.search == "exact":
            return None
        return min(1.0 if own.pairs.recall is None else own.pairs.recall for own in self._spaces)

    def network(self, sparsifier: Sparsifier) -> Network:
        """The strata's networks side by side, in the table's row order."""
        if self.learns:
            self._learn(sparsifier.k if isinstance(sparsifier, KNN) else None)
        table, networks = self._table, [space.network(sparsifier) for space in self._spaces]
        if networks[0].n_nodes == len(table):
            return networks[0]
        pieces = [
            (part.rows, network.adjacency)
            for part, network in zip(self._parts, networks, strict=True)
        ]
        made = [remark for network in networks for remark in network.remarks[len(table.remarks) :]]
        place = "In one stratum: " * (len(networks) > 1)
        return replace(
            networks[0],
            ids=distinct(table.ids),
            labels=table.labels,
            attributes=node_attributes(table, table.gaps),
            adjacency=self._together(pieces),
            remarks=(*table.remarks, *dict.fromkeys(place + text for text in made)),
            recall=self.recall,
            route="+".join(dict.fromkeys(r for n in networks for r in str(n.route).split("+"))),
            origin=None,
            replicates=self._replicates,
        )

    def nearest(self, k: int, asking: Array, half: int | None = None) -> Ints:
        """The k nearest rows of each row in a mask, best first, and -1 where there are fewer.

        Under a step that learns, ``half`` asks for them by what the other half of the rows teaches.
        """
        queries = np.flatnonzero(asking)
        found, how = np.full((len(queries), k), -1), (self._similarity, self.engine)
        for part, space in zip(self._parts, self._spaces, strict=True):
            present = part.present
            if not len(own := np.flatnonzero(asking[present])):
                continue
            if part.learner is None:
                near = space.pairs.top_k(min(k, len(present) - 1), own).rows
            elif half is None:
                near = part.learner.nearest_among_many(k, own, *how)
            else:
                near = part.learner.nearest_for_half(half, k, own, *how)
            places = queries.searchsorted(present[own])
            found[places, : near.shape[1]] = np.where(near >= 0, present[near], -1)
        return found

    def weighed(self, edges: Sparse) -> Sparse:
        """Some edges inside the strata, each with its similarity here as its weight."""
        pieces = []
        for part, space in zip(self._parts, self._spaces, strict=True):
            own = edges[part.present][:, part.present].tocoo()
            own.data = space.pairs.weights(own.row, own.col)
            pieces.append((part.present, own.tocsr()))
        return self._together(pieces)

    def _together(self, pieces: list[tuple[Ints, Sparse]]) -> Sparse:
        lists = ((rows, piece.tocoo()) for rows, piece in pieces)
        entries = [(piece.data, rows[piece.row], rows[piece.col]) for rows, piece in lists]
        weights, sources, targets = map(np.concatenate, zip(*entries, strict=True))
        whole = csr_array((weights, (sources, targets)), shape=(len(self._table),) * 2)
        whole.eliminate_zeros()
        return whole

    def _learn(self, k: int | None) -> None:
        if (k or len(self._table)) > self._learnt:
            for (*_, learner), space in zip(self._parts, self._spaces, strict=True):
                assert learner is not None
                space.pairs = learner.stored(k, self._similarity, self.engine)
            self._learnt = k or len(self._table)


def _with_matrix(part: Part, similarity: Similarity) -> Part:
    if not isinstance(similarity, NamedMatrix):
        return part
    table = replace(part.normalized.table, values=similarity.among(part.rows))
    return Part(part.rows, Normalized(table, np.zeros(len(table), np.int64), "none"))


def listed(nearest: Ints, asking: Array) -> Sparse:
    """The directed graph from the rows in a mask to their listed neighbours."""
    offsets = np.zeros(len(asking) + 1, np.int64)
    offsets[1:][asking] = np.count_nonzero(nearest >= 0, axis=1)
    targets = nearest[nearest >= 0]
    return csr_array((np.ones(len(targets)), targets, offsets.cumsum()), (len(asking),) * 2)


@dataclass(frozen=True, eq=False)
class Builder:
    """Builds any network of a study again, so that none need be kept."""

    table: Table
    recipe: Recipe
    grid: MethodGrid
    engine: Engine

    def network(self, choice: Choice) -> Network:
        """From the very cell that was scored, so that rounding cannot break a tie another way."""
        (cell, sparsifier), recipe = choice, self.recipe
        scored = self.grid.cells.get(cell, cell)
        network = self._spaces(scored, recipe).network(sparsifier)
        placed = recipe.strata is None or recipe.strata >= 0
        if recipe.codes is not None and ((recipe.codes < 0) & placed).any():
            network = self._with_unlabelled(network, scored, sparsifier, recipe.codes < 0)
        elif recipe.codes is not None and cell.normalization.learns and network.origin:
            # New rows are placed by what all the rows teach.
            taught = Normalized.of(self.table, cell.normalization, recipe.missing)
            network = replace(network, origin=taught.origin(cell.similarity))
        if recipe.codes is not None and cell.normalization.learns:
            network = replace(network, remarks=(*network.remarks, _HELD_OUT))
        if scored != cell or cell.normalization.learns:
            named = {"normalization": str(cell.normalization), "similarity": str(cell.similarity)}
            network = replace(network, methods=network.methods | named)
        if recipe.thinned and not rarefies(cell.normalization):
            steps = f"rarefy:{recipe.thinned.depth}+{network.methods['normalization']}"
            network = replace(network, methods=network.methods | {"normalization": steps})
            network = replace(network, origin=None)
        return replace(network, source=self.table)

    def _spaces(self, cell: Cell, recipe: Recipe) -> Spaces:
        prepared = recipe.prepare(self.table, cell.normalization)
        return Spaces(prepared, cell.similarity, self.engine, recipe.replicates)

    def _with_unlabelled(
        self, scored: Network, cell: Cell, sparsifier: Sparsifier, unlabelled: Array
    ) -> Network:
        """Add the edges that the rows without a category have in the graph of all rows."""
        if cell.normalization.learns and self.recipe.strata is not None:
            # A stratum may hold one category, and so have nothing to teach.
            cell = cell._replace(normalization=split(cell.normalization)[0])
        spaces = self._spaces(cell, replace(self.recipe, codes=None))
        whole = spaces.network(sparsifier)
        theirs = whole.adjacency.tocoo()
        theirs.data = theirs.data * (unlabelled[theirs.row] | unlabelled[theirs.col])
        return replace(whole, adjacency=spaces.weighed(csr_array(theirs + scored.adjacency)))

    def on_rows(self, rows: Ints) -> "Builder":
        """The same study on some of the rows."""
        recipe = self.recipe
        by_row = recipe.replicates, recipe.strata, recipe.codes, recipe.turns
        replicates, strata, codes, turns = (None if own is None else own[rows] for own in by_row)
        thinned = recipe.thinned and recipe.thinned._replace(table=recipe.thinned.table[rows])
        recipe = Recipe(recipe.missing, replicates, strata, codes, turns, thinned)
        return replace(self, table=self.table[rows], recipe=recipe)

    def local(self) -> "Builder":
        """The same without the cluster, which may be closed before the study is."""
        if self.engine.client is None:
            return self
        return replace(self, engine=replace(self.engine, client=None, device="cpu"))

    def of_rank(self, choices: list[Choice], rank: int, rows: Ints | None = None) -> Network:
        if rows is None:
            return self.network(choices[rank])
        (normalization, similarity), rule = choices[rank]
        if isinstance(similarity, NamedMatrix):
            similarity = replace(similarity, matrix=similarity.matrix[rows][:, rows])
            return replace(self.on_rows(rows), grid=MethodGrid([], [], {})).network(
                (Cell(normalization, similarity), rule)
            )
        return self.on_rows(rows).network(choices[rank])


def members(codes: Ints) -> list[Ints]:
    """The positions of each code from 0 up."""
    order = np.argsort(codes, kind="stable")
    return list(np.split(order, np.cumsum(np.bincount(codes + 1)))[1:-1])
