"""The values of the columns that are features, with named columns of text coded as numbers."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from simnet.core.coding import Coding
from simnet.core.errors import SimnetError, quoted
from simnet.core.matrices import side_by_side
from simnet.core.types import Matrix
from simnet.tables.checks import require_finite, require_no_sentinel, require_numbers
from simnet.tables.lookalikes import settled
from simnet.tables.options import Options
from simnet.tables.roles import is_text
from simnet.tables.sheet import Sheet, objects

_MOST_LEVELS = 200


class Features(NamedTuple):
    """The features' values and names, and how any text among them was coded."""

    values: Matrix
    names: list[str]
    codings: tuple[Coding, ...]


def read_features(
    sheet: Sheet, columns: list[int], options: Options, remarks: list[str]
) -> Features:
    """Check the columns and gather their values."""
    given = {sheet.find(coding.name): coding for coding in options.codings}
    width = sheet.numbers.shape[1]
    apart = [c for c in columns if c in given or c >= width or _has_levels(sheet, c)]
    plain = [column for column in columns if column not in apart] if apart else columns
    for column in plain:
        require_numbers(sheet, column, options)
    names = [sheet.names[column] for column in plain]
    blocks = [sheet.block(plain)] if plain else []
    if blocks and not sheet.declares_features:
        require_no_sentinel(np.asarray(blocks[0]), names, sheet.place, options)
    codings, origins = [], list(plain)
    for column in apart:
        name, cells = sheet.names[column], sheet.column(column)
        if column not in given and (cells.dtype.kind in "biuf" or cells.isna().all()):
            values, own = objects(cells).astype(np.float64)[:, None], [name]
        else:
            if isinstance(next(iter(cells.dropna()), None), dict | list | np.ndarray):
                raise SimnetError(
                    f"Column {name!r} holds lists or records. Give each of their parts a column."
                )
            if column not in given and Coding.of(name, cells).kind == "nominal":
                cells = settled(cells, name, options.lookalikes, remarks)
            codings.append(given.get(column) or _coding(name, cells))
            (values, unseen), own = codings[-1].encode(cells), codings[-1].features
            remarks += _unseen(codings[-1], unseen, is_new=options.new_rows)
        blocks, names, origins = [*blocks, values], names + own, origins + [column] * len(own)
    if apart:
        place = {column: at for at, column in enumerate(columns)}
        order = np.argsort([place[column] for column in origins], kind="stable")
        blocks, names = [side_by_side(blocks, order)], [names[at] for at in order]
    require_finite(blocks[0], names, sheet.place)
    return Features(blocks[0], names, tuple(codings))


def _has_levels(sheet: Sheet, column: int) -> bool:
    """Whether a column is text. Digits typed as text are too, if any are padded as in 02139."""
    if column in sheet.words:
        return is_text(sheet, column)
    return column in sheet.nominal and any(re.match(r"0\d", str(c)) for c in sheet.typed(column))


def _coding(name: str, cells: "pd.Series[Any]") -> Coding:
    if cells.dtype.kind in "mM":
        raise SimnetError(f"Column {name!r} holds dates. Turn them into numbers, such as days.")
    if (count := cells.nunique()) > _MOST_LEVELS:
        raise SimnetError(
            f"Column {name!r} has {count:,} different texts, and a feature may have up to "
            f"{_MOST_LEVELS} levels. Merge the rare ones, or leave the column out."
        )
    return Coding.of(name, cells)


def _unseen(coding: Coding, levels: list[Any], is_new: bool) -> list[str]:
    if levels and not is_new:
        raise SimnetError(
            f"Column {coding.name!r} has {quoted(levels)}, which its order lacks. List every level."
        )
    fate = "equally far from each known level" if coding.kind == "nominal" else "missing"
    remark = f"In {coding.name!r}, the fitted rows lacked {quoted(levels)}, which count as {fate}."
    return [remark] if levels else []
