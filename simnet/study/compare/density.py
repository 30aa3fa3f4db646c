"""Equal terms for rules whose number of edges depends on the scale of the similarity.

A threshold of 0.5 keeps a few pairs under one similarity and most under another, and sparser
graphs score higher. So the choices are scored again, each with as many edges as the winner has.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array, triu

from simnet.core.types import Sparse
from simnet.engine import Pairs, tie_rank
from simnet.sparsification import Complete, Degree, Disparity, Sparsifier, Union
from simnet.sparsification.base import Rule

_HALVINGS = 14


def depends_on_scale(rule: Sparsifier) -> bool:
    """Whether a rule looks at the sizes of the weights, and not only at their order."""
    if isinstance(rule, Union):
        return any(map(depends_on_scale, rule.parts))
    return isinstance(rule, Disparity) or (isinstance(rule, Rule) and rule.least_weight > 0)


@dataclass(frozen=True)
class AtDensity(Sparsifier):
    """A rule, with its threshold or its level moved until the graph has some mean degree."""

    name = "at-density"
    rule: Sparsifier
    degree: float

    def apply(self, pairs: Pairs) -> Sparse:
        wanted = round(self.degree * pairs.count / 2)
        fixed, loose = (csr_array((pairs.count, pairs.count)) for _ in range(2))
        for part in self.rule.parts if isinstance(self.rule, Union) else [self.rule]:
            if isinstance(part, Rule) and depends_on_scale(part):
                loose = csr_array(loose.maximum(self._loosened(part, pairs, wanted)))
            else:
                fixed = csr_array(fixed.maximum(part.apply(pairs)))
        spare = triu(loose - loose.multiply(fixed > 0), 1).tocoo()
        order = np.lexsort((tie_rank(spare.row, spare.col), -pairs.keys(spare.row, spare.col)))
        kept = order[: max(wanted - fixed.nnz // 2, 0)]
        upper = csr_array((spare.data[kept], (spare.row[kept], spare.col[kept])), spare.shape)
        return csr_array(fixed + upper + upper.T)

    def _loosened(self, rule: Rule, pairs: Pairs, wanted: int) -> Sparse:
        """The rule's graph with at least the wanted edges, as far as it can have so many."""
        if isinstance(rule, Complete):
            return Degree(self.degree).apply(pairs)
        if not isinstance(rule, Disparity):
            return replace(rule, min=None).apply(pairs)
        low, high = 0.0, 1.0
        for _ in range(_HALVINGS):
            level = (low + high) / 2
            enough = Disparity(level).apply(pairs).nnz >= 2 * wanted
            low, high = (low, level) if enough else (level, high)
        return Disparity(high).apply(pairs)

    def __str__(self) -> str:
        return f"{self.rule} at a mean degree of {self.degree:.3g}"
