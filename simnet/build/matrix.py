"""The similarity of every pair of rows as a dense matrix, where a graph would keep only some."""

from typing import Any

import numpy as np

from simnet.build.network import SIMILARITY
from simnet.build.normalized import Normalized
from simnet.core.errors import SimnetError
from simnet.core.matrices import has_missing
from simnet.core.types import Floats
from simnet.engine import Engine, FeaturePairs, NewPairs
from simnet.normalization.fitting import fit_normalization
from simnet.normalization.missing import way_to_fill
from simnet.similarity import SIMILARITIES, Precomputed, Similarity
from simnet.tables import as_table


def similarity_matrix(
    data: Any,
    similarity: str | Similarity = SIMILARITY,
    other: Any = None,
    *,
    missing: str | None = None,
    n_jobs: int | None = None,
) -> Floats:
    """Compute the similarity of every pair of rows. Nothing is normalized.

    Parameters
    ----------
    data
        The rows, in any form that ``build_network`` takes.
    similarity
        A method string or object.
    other
        New rows to compare with ``data``, instead of ``data`` itself. A distance, such as
        ``euclidean``, keeps the largest within ``data``, and stops at 0.
    missing
        What fills a missing value: ``"neighbours"`` (the default), ``"median"`` or ``"zero"``.
        ``"error"`` refuses them. A row with no value at all scores NaN.
    n_jobs
        The number of threads; by default, all cores.

    Returns
    -------
    numpy.ndarray
        float64, with a row for each row of ``data`` and a column for each row of ``other``.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.similarity_matrix([[1, 2, -3], [2, -1, -1]], "coincidence")
    array([[1.   , 0.125],
           [0.125, 1.   ]])
    """
    measure, engine = SIMILARITIES.parse(similarity), Engine(n_jobs=n_jobs)
    if isinstance(measure, Precomputed):
        raise SimnetError(f"{measure.name} is a matrix already. Pass it to build_network.")
    table = as_table(data)
    way_to_fill(missing, table)
    if other is None and len(table) and not has_missing(table.values):
        return FeaturePairs(table.values, measure, engine).matrix()
    fitted = fit_normalization(table, "none", missing, n_jobs=n_jobs)
    rows = columns = Normalized.by(fitted, table)
    if other is None:
        matrix = FeaturePairs(rows.values, measure, engine).matrix()
    else:
        columns = Normalized.by(fitted, fitted.read(other))
        matrix = NewPairs(rows.values, columns.values, measure, engine).matrix()
    shape = (len(rows.table), len(columns.table))
    if matrix.shape == shape:
        return matrix
    with_blanks = np.full(shape, np.nan)
    with_blanks[np.ix_(rows.present, columns.present)] = matrix
    return with_blanks
