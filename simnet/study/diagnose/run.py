"""The normalization and the similarity that suit a table, from its kind and its features'."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from simnet.build.network import SIMILARITY
from simnet.core.matrices import stored
from simnet.core.table import Table
from simnet.study.diagnose.features import describe_features
from simnet.study.diagnose.kinds import holds_compositions, holds_counts, is_wide
from simnet.tables import as_table

_COMPONENTS = 20


@dataclass(frozen=True, eq=False)
class TableDiagnosis:
    """What kind a table is, and what suits it.

    Attributes
    ----------
    kinds
        Those that hold, of ``"counts"``, ``"compositions"``, ``"wide"`` and
        ``"orders of magnitude"``.
    normalization, similarity
        The suggested method strings.
    reason
        Why those, in a sentence.
    features
        What ``diagnose`` says of each feature.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.diagnose_table(sn.datasets.wine()).kinds
    ()
    """

    kinds: tuple[str, ...]
    normalization: str
    similarity: str
    reason: str
    features: pd.DataFrame

    def __repr__(self) -> str:
        return f"<TableDiagnosis: {self.normalization} with {self.similarity}. {self.reason}>"


def diagnose_table(data: Any, labels: Any = None) -> TableDiagnosis:
    """Say what kind a table is as a whole, and suggest a normalization and a similarity.

    Counts and compositions get ``clr``, or ``hellinger`` where their zeros must stay. A wide table
    gets ``pca``, and one whose features mostly span orders of magnitude gets ``log``. Any other
    gets what suits the most features.

    Parameters
    ----------
    data, labels
        As in ``diagnose``.

    Examples
    --------
    >>> import numpy as np, simnet as sn
    >>> shares = np.random.default_rng(0).dirichlet([2, 5, 1], size=100)
    >>> found = sn.diagnose_table(shares)
    >>> found.kinds, found.normalization, found.similarity
    (('compositions',), 'clr', 'euclidean')
    """
    table = as_table(data, labels)
    features = describe_features(table)
    counts, compositions = holds_counts(table), holds_compositions(table)
    spans_orders = (features["suggested"] == "log").mean() > 0.5
    holds = {
        "counts": counts,
        "compositions": compositions,
        "wide": is_wide(table),
        "orders of magnitude": spans_orders and not (counts or compositions),
    }
    kinds = tuple(kind for kind, so in holds.items() if so)
    normalization, similarity, reason = _suggestion(table, kinds, features["suggested"])
    if counts or compositions:
        features["suggested"] = normalization.partition("+")[0]
    features.attrs = {"normalization": normalization, "similarity": similarity}
    return TableDiagnosis(kinds, normalization, similarity, reason, features)


def diagnose(data: Any, labels: Any = None) -> pd.DataFrame:
    """Describe each feature, say what kind it looks like, and suggest a normalization.

    A proportional feature ``y = c^x`` of a uniform ``x`` has the density ``p(y) ∝ 1 / y``, a line
    of slope -1 on log-log axes, and its spread within a category grows as the category's mean.
    A uniform feature has slope 0 in both.

    Parameters
    ----------
    data
        The rows, in any form that ``build_network`` takes.
    labels
        The categories: a column name, or a value for each row. By default, a Table's own.

    Returns
    -------
    pandas.DataFrame
        A row for each feature, by name: its ``kind`` (uniform, proportional, right-skewed,
        left-skewed, undetermined, constant or empty), the ``suggested`` normalization, the
        ``reason``, its ``signs``, the numbers of ``zeros`` and of missing values (``gaps``),
        ``minimum``, ``maximum``, ``skew``, the ``orders`` of magnitude that it spans,
        ``density_slope`` and ``spread_slope``.
        Above 50,000 rows, the skew and the slopes come from a fixed sample of that many.
        ``attrs["normalization"]`` and ``attrs["similarity"]`` suit the table as a whole, and
        ``diagnose_table`` says why.

    Examples
    --------
    >>> import numpy as np, pandas as pd, simnet as sn
    >>> x = np.linspace(0, 10, 200)
    >>> sn.diagnose(pd.DataFrame({"x": x, "y": 2**x, "z": x**3}))["kind"].to_dict()
    {'x': 'uniform', 'y': 'proportional', 'z': 'right-skewed'}

    References
    ----------
    Benatti and Costa, *Normalization in Proportional Feature Spaces* (2024), 3.2, 3.6 and 4.3.
    """
    return diagnose_table(data, labels).features


def _suggestion(
    table: Table, kinds: tuple[str, ...], suited: "pd.Series[str]"
) -> tuple[str, str, str]:
    is_sparse = not isinstance(table.values, np.ndarray)
    pca = f"pca:{max(1, min(_COMPONENTS, len(table) // 2, int((suited != 'none').sum())))}"
    if parts := next((kind for kind in kinds if kind in ("counts", "compositions")), None):
        reason = f"The table holds {parts}, so the shares within each row are compared."
        if is_sparse and "wide" in kinds:
            return f"hellinger+{pca}", "cosine", reason
        # Counts have a natural pseudocount, and shares with zeros have none.
        keeps_zeros = is_sparse or (parts != "counts" and not stored(table.values).all())
        return "hellinger" if keeps_zeros else "clr", "euclidean", reason
    if "wide" in kinds:
        scaling = "spn" if is_sparse else "log" if "orders of magnitude" in kinds else "standard"
        return f"{scaling}+{pca}", "cosine", "The table is wide, so a few components sum it up."
    if is_sparse:
        return "spn", SIMILARITY, "The table is sparse, and this keeps its zeros."
    if kinds:
        return "log", SIMILARITY, "Most features span orders of magnitude."
    votes = suited.replace("log", "spn").value_counts()
    best = max(["spn", "standard", "rank"], key=lambda method: votes.get(method, 0))
    return best, SIMILARITY if best == "spn" else "euclidean", "This suits the most features."
