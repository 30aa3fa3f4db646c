import anndata
import networkx as nx
import numpy as np
import pandas as pd
import pytest

from simnet import SimnetError
from simnet.export import to_anndata
from tests.helpers import network_of_edges

PAIRS = [(0, 1, 0.9), (2, 3, 1.0), (1, 2, 0.01)]


def cells(names):
    return anndata.AnnData(np.ones((len(names), 2)), obs=pd.DataFrame(index=list(names)))


@pytest.mark.parametrize("key", [None, "spn"])
def test_scanpy_finds_the_graph_the_communities_and_the_layout(key):
    import scanpy as sc
    from matplotlib.colors import to_hex
    from matplotlib.figure import Figure

    points = np.arange(8.0).reshape(4, 2)
    network = network_of_edges(4, PAIRS)
    adata = to_anndata(network, cells("abcd"), [0, 0, 1, 1], points, key_added=key)
    sc.tl.leiden(adata, flavor="igraph", n_iterations=2, neighbors_key=key)
    assert pd.factorize(adata.obs["leiden"])[0].tolist() == [0, 0, 1, 1]
    name, ax = key or "simnet", Figure().subplots()
    sc.tl.paga(adata, groups=f"{name}_community", neighbors_key=key)
    assert adata.uns["paga"]["connectivities"][0, 1] > 0
    sc.pl.embedding(adata, name, color=f"{name}_community", ax=ax, show=False)
    assert (ax.collections[0].get_offsets() == points).all()
    colours = list(map(to_hex, ax.collections[0].get_facecolors()))
    assert colours == ["#0072b2", "#0072b2", "#e69f00", "#e69f00"]


def test_observations_are_matched_by_name_and_the_input_is_unchanged():
    original = cells("dbca")
    network = network_of_edges(4, PAIRS, ids="abcd")
    adata = to_anndata(network, original, {"cut": [0, 0, 1, 1]}, np.arange(8).reshape(4, 2))
    assert adata.obs["cut"].tolist() == ["1", "0", "1", "0"]
    assert adata.obsm["X_simnet"][:, 0].tolist() == [6, 2, 4, 0]
    assert adata.obsp["connectivities"][1].toarray().tolist() == [[0, 0, 0.01, 0.9]]
    assert adata.obsp["distances"][1, 2] == 0.99
    assert adata.obsp["distances"].nnz == 6
    assert [*original.obsp, *original.uns, *original.obsm, *original.obs] == []
    assert to_anndata(network, original, copy=False) is original
    assert "connectivities" in original.obsp


def test_a_new_anndata_holds_the_columns_and_can_be_saved(awkward, tmp_path):
    awkward.methods["similarity"] = "jaccard"
    with anndata.settings.override(allow_write_nullable_strings=True):  # As pandas 3 needs.
        to_anndata(awkward, partition=[0, 0, 0, 1, 1, 2]).write_h5ad(tmp_path / "a.h5ad")
    adata = anndata.read_h5ad(tmp_path / "a.h5ad")
    assert adata.obs_names.tolist() == awkward.ids.tolist()
    assert adata.obs["label"].tolist()[:3] == ["x", "y", "x"]
    assert adata.obs["count"].sum() == 2**40 + 8
    assert adata.uns["neighbors"]["params"]["similarity"] == "jaccard"
    assert adata.obsp["distances"].min() == 0


@pytest.mark.parametrize(
    ("adata", "message"),
    [(cells("ab"), "2 observations"), (cells("abz"), "z are not nodes"), ([], "got list")],
)
def test_another_anndata_is_refused(adata, message):
    with pytest.raises(SimnetError, match=message):
        to_anndata(nx.path_graph("abc"), adata)
