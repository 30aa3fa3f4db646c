"""Two results compared field by field, to the last bit."""

from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
from scipy.sparse import issparse

from simnet.core.network import Origin


def assert_same(found, wanted, place="result"):
    if isinstance(wanted, Origin):
        for name in ("values", "present"):
            assert_same(getattr(found, name), getattr(wanted, name), f"{place}.{name}")
        assert (found.similarity, found.fitted.method) == (wanted.similarity, wanted.fitted.method)
    elif is_dataclass(wanted):
        assert type(found) is type(wanted), place
        for name in (field.name for field in fields(wanted) if field.name != "builder"):
            assert_same(getattr(found, name), getattr(wanted, name), f"{place}.{name}")
        for rank in wanted.table.index if hasattr(wanted, "builder") else ():
            assert_same(found.network(rank), wanted.network(rank), f"{place}.network({rank})")
    elif isinstance(wanted, pd.DataFrame):
        pd.testing.assert_frame_equal(found, wanted, check_exact=True, obj=place)
    elif issparse(wanted):
        assert (type(found), found.shape) == (type(wanted), wanted.shape), place
        assert found.has_canonical_format, place
        assert_same(found.toarray(), wanted.toarray(), place)
    elif isinstance(wanted, np.ndarray):
        assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape), place
        if wanted.dtype == object:
            assert_same(found.tolist(), wanted.tolist(), place)
        else:
            np.testing.assert_array_equal(found, wanted, err_msg=place)
    elif isinstance(wanted, dict):
        assert_same(list(found.items()), list(wanted.items()), place)
    elif isinstance(wanted, list | tuple):
        assert (type(found), len(found)) == (type(wanted), len(wanted)), place
        for at, pair in enumerate(zip(found, wanted, strict=True)):
            assert_same(*pair, f"{place}[{at}]")
    else:
        wanted = wanted.item() if isinstance(wanted, np.generic) else wanted
        assert (type(found), repr(found)) == (type(wanted), repr(wanted)), place
