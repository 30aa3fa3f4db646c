"""From the arguments of ``compare`` to its table, its grid and the settings that repeat it."""

from dataclasses import dataclass, replace
from typing import Any

from simnet.build.normalized import require_two
from simnet.build.precomputed import square_table
from simnet.build.replicates import replicate_codes
from simnet.core.columns import category_codes
from simnet.core.errors import SimnetError
from simnet.core.table import Table
from simnet.core.types import Array
from simnet.engine import Engine
from simnet.normalization import NORMALIZATIONS, Unchanged
from simnet.normalization.missing import way_to_fill
from simnet.similarity import SIMILARITIES, Precomputed, Similarity
from simnet.study.compare.defaults import suited_cells, widened
from simnet.study.compare.plan import Plan, is_none
from simnet.study.grid import Cell, MethodGrid, parse_axis
from simnet.study.matrices import NamedMatrix, named_matrix, rival_matrices
from simnet.study.networks import Builder, Recipe
from simnet.tables import as_table, take_column


@dataclass(frozen=True, eq=False)
class Start:
    """``own`` is the table itself, if that is a precomputed matrix."""

    builder: Builder
    settings: dict[str, Any]
    own: NamedMatrix | None

    @classmethod
    def of(cls, data: Any, given: dict[str, Any], engine: Engine) -> "Start":
        """``given`` has the arguments of ``compare``, as ``Study.settings`` does."""
        settings, replicates, strata = dict(given), None, None
        scalings, measures = (
            None if given[axis] is None else parse_axis(family, given[axis], ())
            for axis, family in (("normalizations", NORMALIZATIONS), ("similarities", SIMILARITIES))
        )
        stored = [one for one in measures or () if isinstance(one, Precomputed)]
        if stored and (
            len({(type(one), one.is_distance) for one in measures or ()}) > 1
            or scalings not in (None, [Unchanged()])
        ):
            raise SimnetError(
                "A precomputed matrix is used as it is, with no other method. To let it compete "
                "with others, give the table of features, and the matrix in matrices (--matrix)."
            )
        labels = given["labels"]
        table = (square_table(data, labels, stored[0]) if stored else as_table(data, labels)).copy()
        require_two(len(table))
        group, within = given["group"], given["within"]
        if group is not None and not is_none(group):
            table, column = take_column(table, group, "group")
            replicates = replicate_codes(column)
            settings["group"] = _recorded(group, column)
        if within is not None:
            table, column = take_column(table, within, "within")
            strata = category_codes(column)[0]
            settings["within"] = _recorded(within, column)
            if strata.max() < 0:
                raise SimnetError("within has no value in any row. Choose another column.")
        settings |= {
            "labels": table.label_name,
            "normalizations": scalings and list(map(str, scalings)),
            "similarities": measures and list(map(str, measures)),
            "missing": way_to_fill(given["missing"], table),
        }
        own = [named_matrix(str(one), table.values, one) for one in stored]
        grid = MethodGrid([], [], {}) if stored else MethodGrid.of(table, scalings, measures)
        rivals = rival_matrices(given.get("matrices", {}), table)
        if rivals:
            settings["matrices"] = {one.label: one.as_table(table) for one in rivals}
        grid = _with_matrices(grid, [*own, *rivals], table)
        builder = Builder(table, Recipe(given["missing"], replicates, strata), grid, engine)
        return cls(builder, settings, own[0] if own else None)

    def plan(self) -> Plan:
        """For a table with categories: widen the grid to suit it, and settle the design."""
        builder, settings = self.builder, self.settings
        free = settings["normalizations"] is None, settings["similarities"] is None
        if self.own is None and any(free):
            builder = replace(
                builder, grid=widened(builder.grid, suited_cells(builder.table), *free)
            )
        return Plan.of(builder, settings, self.own)


def _with_matrices(grid: MethodGrid, matrices: list[Similarity], table: Table) -> MethodGrid:
    if matrices and table.labels is None:
        raise SimnetError(
            "A precomputed matrix is compared by how well it separates categories. Give labels, or "
            "pass it to build_network."
        )
    for matrix in matrices:
        grid = grid.including(Cell(Unchanged(), matrix))
    return grid


def _recorded(given: Any, column: Array) -> str | list[int | None]:
    """A column's name, or else its values as numbers that divide the rows in the same way."""
    if isinstance(given, str):
        return given
    return [None if code < 0 else code for code in category_codes(column)[0].tolist()]
