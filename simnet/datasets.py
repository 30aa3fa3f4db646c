"""Small tables to try simnet on. None needs a download."""

from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from simnet.core.columns import no_columns
from simnet.core.errors import SimnetError, unknown_name
from simnet.core.provenance import Provenance
from simnet.core.seeds import as_seed
from simnet.core.table import Table
from simnet.core.types import Floats, Seed

__all__ = ["iris", "two_categories", "wine"]

_SPACES = ("uniform", "proportional")


def two_categories(n: int = 400, space: str = "proportional", rng: Seed = 0) -> Table:
    """Draw the experiment of Benatti & Costa, *Normalization in Proportional Feature Spaces*.

    In the uniform space ``x2 ~ N(3, 1)`` for every row. Half of each category has
    ``x1 ~ N(5, 1)``; the other half has ``x1 ~ N(-1, 0.2)`` in A and ``N(-2.5, 0.2)`` in B. Half
    the rows thus cannot be told apart, and the rows form three clusters.

    Parameters
    ----------
    n
        The number of rows, shared equally between the categories A and B.
    space
        ``"uniform"``, or ``"proportional"`` for ``2^x`` where ``x >= 0`` and ``-2^|x|`` below.
    rng
        The seed. One seed gives the same points in both spaces.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.datasets.two_categories()
    <Table: 400 rows, 2 features, label 'category' (2 categories), 0 missing values>

    References
    ----------
    Benatti and Costa, *Normalization in Proportional Feature Spaces* (2024).
    """
    if space not in _SPACES:
        raise unknown_name("space", space, _SPACES)
    if not isinstance(n, Integral) or n < 4:
        raise SimnetError(f"n must be a whole number of at least 4; got {n!r}.")
    generator = np.random.default_rng(seed := as_seed(rng))
    quarter = np.arange(n) * 4 // n
    x1 = generator.normal(np.take([5, -1, 5, -2.5], quarter), np.take([1, 0.2, 1, 0.2], quarter))
    values = np.column_stack([x1, generator.normal(3, 1, n)])
    if space == "proportional":
        values = np.where(values < 0, -1, 1) * 2 ** np.abs(values)
    call = f"two_categories({int(n)}, {space!r}, rng={seed})"
    return _table(call, values, ["x1", "x2"], "category", np.take(["A", "B"], quarter // 2))


def wine() -> Table:
    """Load 13 chemical measurements of 178 Italian wines from three cultivars.

    By M. Forina et al., through the UCI Machine Learning Repository (CC BY 4.0), in
    scikit-learn's copy. The cultivars are numbered from 1.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.datasets.wine()
    <Table: 178 rows, 13 features, label 'cultivar' (3 categories), 0 missing values>
    """
    from sklearn.datasets import load_wine

    found = load_wine()
    cultivars = [f"cultivar {code + 1}" for code in found.target]
    return _table("wine()", found.data, found.feature_names, "cultivar", cultivars)


def iris() -> Table:
    """Load the sepal and petal sizes of 150 irises from three species.

    Measured by E. Anderson and published by R. A. Fisher (1936), through the UCI Machine Learning
    Repository (CC BY 4.0), in scikit-learn's copy.

    Examples
    --------
    >>> import simnet as sn
    >>> sn.datasets.iris()
    <Table: 150 rows, 4 features, label 'species' (3 categories), 0 missing values>
    """
    from sklearn.datasets import load_iris

    found = load_iris()
    species = found.target_names[found.target]
    return _table("iris()", found.data, found.feature_names, "species", species)


def _table(call: str, values: Floats, features: list[str], label_name: str, labels: Any) -> Table:
    table = Table(
        ids=np.arange(len(values)),
        labels=np.array(labels).astype(object),
        label_name=label_name,
        attributes=no_columns(len(values)),
        values=values,
        features=list(features),
    )
    name = call.partition("(")[0].replace("_", " ")
    return replace(table, provenance=Provenance.of(table, name, f"sn.datasets.{call}"))
