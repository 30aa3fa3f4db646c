"""AnnData, in memory or as an ``.h5ad`` file: ``X`` holds the features and ``obs`` the rest."""

import io
import re
import warnings
from typing import Any

from simnet.core.errors import SimnetError, missing_extra
from simnet.tables.arrays import as_matrix
from simnet.tables.limits import require_bytes
from simnet.tables.options import Options
from simnet.tables.sheet import INDEX, Sheet, matrix_sheet, objects
from simnet.tables.source import reading

START = re.compile(rb"\x89HDF")
_PARTS = ("X", "obs", "var")


def read(data: bytes, options: Options) -> Sheet:
    """Read a file of any age, and where its age allows, none of its layers or graphs."""
    try:
        import anndata
        import h5py  # type: ignore[import-untyped]
    except ImportError:
        raise missing_extra("Reading .h5ad files", "anndata") from None
    with reading("AnnData (.h5ad)"), h5py.File(io.BytesIO(data)) as file:
        if "obs" not in file:
            raise SimnetError(
                "The file is HDF5, but not AnnData. Save it as .h5ad or text, or give Cell "
                "Ranger's folder in place of its .h5 file."
            )
        # Before anndata 0.8 the parts did not say what they are, and can only be read together.
        in_parts = "encoding-type" in file.attrs
        sizes: dict[str, int] = {}
        file.visititems(lambda name, item: sizes.update({name: getattr(item, "nbytes", 0)}))
        wanted = (
            size for name, size in sizes.items() if not in_parts or name.split("/")[0] in _PARTS
        )
        require_bytes(sum(wanted), len(data))
        with warnings.catch_warnings(action="ignore"):  # About the age, and about repeated names.
            if not in_parts:
                return anndata_sheet(anndata.read_h5ad(io.BytesIO(data)))
            parts = {name: anndata.io.read_elem(file[name]) for name in _PARTS if name in file}
            return anndata_sheet(anndata.AnnData(**parts))


def anndata_sheet(data: Any) -> Sheet:
    """``X`` as the features, with ``obs`` as the attributes."""
    if data.X is None:
        raise SimnetError("The AnnData has no X. Put the features there, or pass one layer.")
    return matrix_sheet(
        as_matrix(data.X.to_memory() if hasattr(data.X, "to_memory") else data.X),
        data.var_names,
        objects(data.obs_names.to_series()),
        data.obs,
        id_name=str(data.obs_names.name or INDEX),
        about_columns=data.var,
    )
