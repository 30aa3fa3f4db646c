"""Normalize in one call, and get the same kind of container back."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.columns import align, object_array
from simnet.core.errors import SimnetError
from simnet.core.matrices import shares_memory, stored
from simnet.core.table import Table
from simnet.normalization.family import NormalizationLike
from simnet.normalization.fitting import fit_normalization
from simnet.normalization.results import like
from simnet.normalization.uniform import Complement
from simnet.tables import as_table


def normalize(data: Any, method: NormalizationLike = "spn", missing: str | None = None) -> Any:
    """Normalize a table. The same kind of container comes back, and the input is not changed.

    Parameters
    ----------
    data
        A Table, array, nested list, sparse array, pandas or Polars frame, or AnnData.
    method
        A method string such as ``"spn"`` or ``"total+standard"``, a method object, or a mapping
        ``{column: method}`` in which ``"*"`` stands for the other columns.
    missing
        What fills a missing value first: ``"neighbours"`` (the default), ``"median"`` or
        ``"zero"``. ``"error"`` refuses it.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.normalize([[1, 10], [2, 30], [3, 50]], "minmax")
    [[0.0, 0.0], [0.5, 0.5], [1.0, 1.0]]
    """
    return like(data, _normalized(as_table(data), method, missing))


def _normalized(table: Table, method: NormalizationLike, missing: str | None) -> Table:
    result = fit_normalization(table, method, missing).apply(table)
    return result.copy() if shares_memory(result.values, table.values) else result


def complement_code(data: Any, minimum: Any = None, maximum: Any = None) -> Any:
    """Complement-code one vector or a batch of rows: M features become 2M.

    ``a = (x - minimum) / (maximum - minimum)``, clipped to [0, 1], is followed by ``1 - a``.

    Parameters
    ----------
    data
        One vector, or a table with a vector in each row. Lists come back as arrays.
    minimum, maximum
        One number, or one for each feature; a Series or a mapping is matched by name. A batch's
        own extremes serve by default. One vector needs both.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.complement_code([42, -5], minimum=[3, -10], maximum=[55, 10])
    array([0.75, 0.25, 0.25, 0.75])
    """
    if not _is_vector(data):
        coded_rows = _coded(as_table(data), minimum, maximum)
        return coded_rows.values if isinstance(data, list | tuple) else like(data, coded_rows)
    if minimum is None or maximum is None:
        raise SimnetError(
            "One vector has no range of its own. Give minimum and maximum, or a batch of rows."
        )
    if isinstance(data, pd.Series):
        coded = _coded(as_table(data.to_frame().T.infer_objects()), minimum, maximum, "error")
        return pd.Series(stored(coded.values)[0], index=coded.features, name=data.name)
    return stored(_coded(as_table([list(data)]), minimum, maximum, "error").values)[0]


def _is_vector(data: Any) -> bool:
    if isinstance(data, list | tuple):
        return all(np.ndim(item) == 0 for item in data)
    return len(getattr(data, "shape", ())) == 1


def _coded(table: Table, minimum: Any, maximum: Any, missing: str | None = None) -> Table:
    def in_order(bound: Any, role: str) -> Any:
        if not isinstance(bound, pd.Series | Mapping):
            return bound
        by_name = {str(name): value for name, value in bound.items()}
        return align(by_name, object_array(table.features), role).tolist()

    method = Complement(in_order(minimum, "minimum"), in_order(maximum, "maximum"))
    return _normalized(table, method, missing)
