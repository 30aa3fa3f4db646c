"""The networks of a study, each built on the whole table or inside every stratum."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from simnet.build.normalized import Normalized
from simnet.build.space import Space, node_attributes
from simnet.core.columns import distinct
from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Ints
from simnet.engine import Engine
from simnet.normalization import Normalization
from simnet.similarity import Similarity
from simnet.sparsification import Sparsifier
from simnet.study.grid import Choice, MethodGrid


@dataclass(frozen=True, eq=False)
class Prepared:
    """A table, with each stratum's rows and their own normalization."""

    table: Table
    parts: list[tuple[Ints, Normalized]]


@dataclass(frozen=True, eq=False)
class Recipe:
    """What every network of a study shares."""

    missing: str | None
    replicates: Ints | None = None
    strata: Ints | None = None

    def prepare(self, table: Table, normalization: Normalization) -> Prepared:
        if self.strata is None:
            whole = Normalized.of(table, normalization, self.missing)
            return Prepared(table, [(np.arange(len(table)), whole)])
        present = table.gaps < len(table.features)
        parts = [
            (rows, Normalized.of(table[rows], normalization, self.missing))
            for rows in members(self.strata)
            if np.count_nonzero(present[rows]) > 1
        ]
        if not parts:
            raise SimnetError("No stratum of within has two rows with values. Choose larger ones.")
        return Prepared(table, parts)


class Spaces:
    """A Space for each stratum. As there, ask for the largest k first."""

    def __init__(
        self, prepared: Prepared, similarity: Similarity, engine: Engine, replicates: Ints | None
    ) -> None:
        self.engine, self._table = engine, prepared.table
        self._rows = [rows for rows, _ in prepared.parts]
        self._spaces = [
            Space(part, similarity, engine, None if replicates is None else replicates[rows])
            for rows, part in prepared.parts
        ]

    def network(self, sparsifier: Sparsifier) -> Network:
        """The strata's networks side by side, in the table's row order."""
        table, networks = self._table, [space.network(sparsifier) for space in self._spaces]
        if networks[0].n_nodes == len(table):
            return networks[0]
        pieces = [
            (piece.data, rows[piece.row], rows[piece.col])
            for rows, piece in zip(self._rows, (n.adjacency.tocoo() for n in networks), strict=True)
        ]
        weights, sources, targets = map(np.concatenate, zip(*pieces, strict=True))
        recalls = [network.recall for network in networks if network.recall is not None]
        made = [remark for network in networks for remark in network.remarks[len(table.remarks) :]]
        return replace(
            networks[0],
            ids=distinct(table.ids),
            labels=table.labels,
            attributes=node_attributes(table, table.gaps),
            adjacency=csr_array((weights, (sources, targets)), shape=(len(table), len(table))),
            remarks=(*table.remarks, *dict.fromkeys(f"In one stratum: {text}" for text in made)),
            recall=min(recalls, default=None),
            route="+".join(dict.fromkeys(r for n in networks for r in str(n.route).split("+"))),
            origin=None,
        )


@dataclass(frozen=True, eq=False)
class Builder:
    """Builds any network of a study again, so that none need be kept."""

    table: Table
    recipe: Recipe
    grid: MethodGrid
    engine: Engine

    def network(self, choice: Choice) -> Network:
        """From the very cell that was scored, so that rounding cannot break a tie another way."""
        cell, sparsifier = choice
        scored = self.grid.cells.get(cell, cell)
        prepared = self.recipe.prepare(self.table, scored.normalization)
        spaces = Spaces(prepared, scored.similarity, self.engine, self.recipe.replicates)
        network = replace(spaces.network(sparsifier), source=self.table)
        if scored == cell:
            return network
        named = {"normalization": str(cell.normalization), "similarity": str(cell.similarity)}
        return replace(network, methods=network.methods | named)

    def on_rows(self, rows: Ints) -> "Builder":
        """The same study on some of the rows."""
        recipe = self.recipe
        codes = (None if own is None else own[rows] for own in (recipe.replicates, recipe.strata))
        return replace(self, table=self.table[rows], recipe=Recipe(recipe.missing, *codes))

    def local(self) -> "Builder":
        """The same without the cluster, which may be closed before the study is."""
        if self.engine.client is None:
            return self
        return replace(self, engine=replace(self.engine, client=None, device="cpu"))

    def of_rank(self, choices: list[Choice], rank: int, rows: Ints | None = None) -> Network:
        return (self if rows is None else self.on_rows(rows)).network(choices[rank])


def members(codes: Ints) -> list[Ints]:
    """The positions of each code from 0 up."""
    order = np.argsort(codes, kind="stable")
    return list(np.split(order, np.cumsum(np.bincount(codes + 1)))[1:-1])
