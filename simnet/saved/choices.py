"""The networks of a study, saved as what it takes to build each of them again."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from simnet.core.errors import SimnetError
from simnet.core.network import Network
from simnet.core.table import Table
from simnet.core.types import Ints
from simnet.saved.origins import method_string

if TYPE_CHECKING:
    from simnet.study.compare.result import Study


@dataclass(frozen=True, eq=False)
class SavedChoices:
    """Builds the network of a rank, as a study's own ``builder`` does.

    Attributes
    ----------
    methods
        By rank, the strings of the normalization, the similarity and the sparsifier, and then of
        the first two as they were scored: a choice that gives another's graph is built as that one.
        None where a method is the user's own.
    networks
        By rank, those that are stored whole: the best, and any that cannot be built again.
    table, missing, replicates, strata, search, recall, seed, max_edges
        What all the networks share. Replicates and strata are a code for each row.
    codes, turns, depth
        Each row's category and fold, and the depth to which counts were drawn down.
    matrices
        The user's own matrices, by the strings that stand for them among the similarities: each
        one's ``label``, its ``values``, and the ``method`` that reads them.
    """

    methods: list[list[str] | None]
    networks: dict[int, Network]
    table: Table
    missing: str | None
    replicates: Ints | None
    strata: Ints | None
    search: str
    recall: float
    seed: int
    max_edges: int
    codes: Ints | None = None
    turns: Ints | None = None
    depth: int | None = None
    matrices: dict[str, dict[str, Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, study: "Study") -> "SavedChoices":
        from simnet.normalization import NORMALIZATIONS
        from simnet.similarity import SIMILARITIES, Precomputed, PrecomputedDistance
        from simnet.sparsification import SPARSIFIERS
        from simnet.study.matrices import NamedMatrix

        of_rank: Any = study.builder
        if isinstance(of_rank, SavedChoices):
            return of_rank
        builder, (choices,) = of_rank.func.__self__, of_rank.args
        families: list[Any] = [NORMALIZATIONS, SIMILARITIES, SPARSIFIERS] * 2
        rows = [(*cell, rule, *builder.grid.cells.get(cell, cell)) for cell, rule in choices]
        matrices: dict[str, dict[str, Any]] = {}

        def spelled(method: Any, family: Any) -> str | None:
            if not isinstance(method, NamedMatrix):
                return method_string(method, family)
            reading = (PrecomputedDistance if method.is_distance else Precomputed)(method.d)
            entry = {"label": method.label, "values": method.matrix, "method": str(reading)}
            matrices[key := f"matrix {method.label}"] = entry
            return key

        strings: list[Any] = [list(map(spelled, row, families)) for row in rows]
        methods = [None if None in row else row for row in strings]
        engine = {name: getattr(builder.engine, name) for name in _OF_ENGINE}
        shared = {"table": builder.table, **vars(builder.recipe), **engine}
        shared["depth"] = thinned.depth if (thinned := shared.pop("thinned")) else None
        whole = [rank for rank, row in enumerate(methods) if not rank or row is None]
        networks = {rank: study.network(rank) for rank in whole}
        return cls(methods, networks, **shared, matrices=matrices)

    def __call__(self, rank: int, rows: Ints | None = None) -> Network:
        if rank in self.networks and rows is None:
            return self.networks[rank]
        from simnet.engine import Engine
        from simnet.normalization import NORMALIZATIONS
        from simnet.sparsification import SPARSIFIERS
        from simnet.study.compare.depth import thinned, whole_counts
        from simnet.study.grid import Cell, MethodGrid
        from simnet.study.networks import Builder, Recipe

        if (row := self.methods[rank]) is None:
            raise SimnetError(f"The saved file lacks the network of rank {rank}. Compare again.")
        cell, scored = (
            Cell(NORMALIZATIONS.parse(normalization), self._similarity(similarity))
            for normalization, similarity in (row[:2], row[3:])
        )
        drawn = thinned(whole_counts(self.table, self.missing), self.depth) if self.depth else None
        builder = Builder(
            self.table,
            Recipe(self.missing, self.replicates, self.strata, self.codes, self.turns, drawn),
            MethodGrid([cell.normalization], [cell.similarity], {cell: scored}),
            Engine(**{name: getattr(self, name) for name in _OF_ENGINE}),
        )
        return builder.of_rank([(cell, SPARSIFIERS.parse(row[2]))], 0, rows)

    def _similarity(self, text: str) -> Any:
        from simnet.similarity import SIMILARITIES
        from simnet.study.matrices import named_matrix

        if (own := self.matrices.get(text)) is None:
            return SIMILARITIES.parse(text)
        reading: Any = SIMILARITIES.parse(own["method"])
        return named_matrix(own["label"], own["values"], reading)


_OF_ENGINE = ("search", "recall", "seed", "max_edges")
