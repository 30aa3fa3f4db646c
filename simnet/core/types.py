"""Names for the array types that pass between packages."""

from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Array: TypeAlias = NDArray[Any]
Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Sparse: TypeAlias = "csr_array[np.float64, tuple[int, int]]"
Matrix: TypeAlias = "Floats | Sparse"
Positions: TypeAlias = dict[Hashable, tuple[float, float]]
Seed: TypeAlias = int | Sequence[int] | np.random.SeedSequence | np.random.Generator | None
