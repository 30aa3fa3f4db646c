"""Which features tell the categories apart, on the scale that the winner gives them."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import vstack

from simnet.core.columns import object_array
from simnet.core.matrices import as_dense
from simnet.core.threads import blocks
from simnet.core.types import Matrix
from simnet.normalization import PCA, Chain, Complement, MinMax, Normalization, Relevance, Unchanged
from simnet.normalization.relevance import centred
from simnet.normalization.selection import Selection
from simnet.study.compare.design import Design
from simnet.study.compare.variance import Tested, less_means, means_by
from simnet.study.grid import steps_of
from simnet.study.networks import Builder, Part

_BLOCK_CELLS = 2**22


def describe_features(
    builder: Builder, normalization: Normalization, design: Design, tested: Tested
) -> pd.DataFrame:
    steps = steps_of(normalization)
    parts = builder.recipe.prepare(builder.table, _by_feature(steps)).parts
    names, values = _stacked(parts)
    rows = np.concatenate([part.present for part in parts])
    codes, strata = design.codes[rows], design.strata[rows]
    classes = pd.factorize(design.classes[rows])[0]
    shares, highest = np.zeros(len(names)), np.zeros(len(names), np.int64)
    for start, stop in blocks(len(names), 1 + _BLOCK_CELLS // len(rows)):
        inside = less_means(centred(as_dense(values[:, start:stop])), strata)
        between = np.bincount(classes) @ np.square(means_by(inside, classes))
        total = np.einsum("ij,ij->j", inside, inside)
        shares[start:stop] = between / np.where(total > 1e-20, total, np.inf)
        highest[start:stop] = means_by(inside, codes).argmax(axis=0)
    shares = np.where(shares > 1e-20, shares.clip(0, 1), 0)
    learner = next((step for step in steps if isinstance(step, Relevance)), Relevance())
    places = pd.Index(rows).get_indexer(pd.Index(tested.rows))
    columns = {
        "eta_squared": shares,
        "p_value": tested.p_values(values[places]),
        "highest_in": np.where(shares > 0, object_array(design.names)[highest], np.array(None)),
        "weight": learner.weights(shares),
    }
    frame = pd.DataFrame(columns, pd.Index(names, name="feature"))
    return frame.sort_values("eta_squared", ascending=False, kind="stable")


def _by_feature(steps: tuple[Normalization, ...]) -> Normalization:
    """The steps that leave one column for each feature, up to any that mixes them."""
    kept: list[Normalization] = [Unchanged()]
    for step in steps:
        if isinstance(step, PCA) or step.learns:
            break
        if isinstance(step, Complement):
            kept.append(MinMax(step.minimum, step.maximum))
        elif not isinstance(step, Selection):
            kept.append(step)
    return Chain(tuple(kept))


def _stacked(parts: list[Part]) -> tuple[list[str], Matrix]:
    """The strata one under another, in the features that have a value in every one."""
    if len(parts) == 1:
        return parts[0].normalized.table.features, parts[0].normalized.values
    features = [pd.Index(part.normalized.table.features) for part in parts]
    names = features[0]
    for own in features:
        names = names.intersection(own, sort=False)
    pieces: list[Any] = [
        part.normalized.values[:, own.get_indexer(names)]
        for part, own in zip(parts, features, strict=True)
    ]
    dense = isinstance(pieces[0], np.ndarray)
    return list(names), np.vstack(pieces) if dense else vstack(pieces, format="csr")
