"""The experiment of Benatti & Costa, *Normalization in Proportional Feature Spaces* (2024)."""

from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

from simnet.build.normalized import Normalized
from simnet.build.space import Space
from simnet.core.network import Network
from simnet.core.seeds import as_seed
from simnet.core.types import Seed
from simnet.datasets import two_categories
from simnet.engine import Engine
from simnet.evaluation import evaluate
from simnet.similarity import SIMILARITIES
from simnet.sparsification import KNN, Complete


class PaperFigure(NamedTuple):
    """The feature space and the methods behind one of the paper's pictures."""

    space: str
    normalization: str
    similarity: str


_COINCIDENCE, _MODIFIED_JACCARD = "coincidence:d=5,e=1", "modified-jaccard:d=5"
FIGURES = {
    "8a": PaperFigure("uniform", "none", "euclidean"),
    "8b": PaperFigure("uniform", "standard", "euclidean"),
    "9a": PaperFigure("proportional", "none", _COINCIDENCE),
    "9b": PaperFigure("proportional", "spn", _COINCIDENCE),
    "9c": PaperFigure("proportional", "jpn", _COINCIDENCE),
    "10a": PaperFigure("proportional", "none", _MODIFIED_JACCARD),
    "10b": PaperFigure("proportional", "spn", _MODIFIED_JACCARD),
    "10c": PaperFigure("proportional", "jpn", _MODIFIED_JACCARD),
}
#: Figure 8a again, with an exponent that tells near pairs from far ones.
SHARPENED = FIGURES["8a"]._replace(similarity="euclidean:d=30")


@dataclass(frozen=True, eq=False)
class Experiment:
    """The eight networks of Figures 8 to 10, and their scores.

    Attributes
    ----------
    networks
        By figure, the network that keeps every pair, as the paper's do.
    table
        By figure: ``space``, ``normalization``, ``similarity``, that network's
        ``category_modularity``, and the ``separation`` of its 15-nearest-neighbour graph.
    sharpened
        The ``category_modularity`` of Figure 8a with ``d=30``.
    """

    networks: dict[str, Network]
    table: pd.DataFrame
    sharpened: float


def paper_experiment(rng: Seed = 0) -> Experiment:
    """Draw one sample of 400 rows, and build and score the paper's eight networks on it.

    Examples
    --------
    >>> scores = paper_experiment().table["category_modularity"]
    >>> scores[["9a", "9b", "9c"]].idxmax()
    '9b'
    """
    seed = as_seed(rng)
    networks, scores = {}, {}
    for figure, choice in FIGURES.items():
        space = _space(choice, seed)
        networks[figure] = space.network(Complete())
        scores[figure] = choice._asdict() | {
            "category_modularity": evaluate(networks[figure])["category_modularity"],
            "separation": evaluate(space.network(KNN(15)))["separation"],
        }
    table = pd.DataFrame.from_dict(scores, orient="index").rename_axis("figure")
    sharpened = evaluate(_space(SHARPENED, seed).network(Complete()))
    return Experiment(networks, table, sharpened["category_modularity"])


def _space(choice: PaperFigure, seed: int) -> Space:
    rows = Normalized.of(two_categories(space=choice.space, rng=seed), choice.normalization)
    return Space(rows, SIMILARITIES.parse(choice.similarity), Engine())
