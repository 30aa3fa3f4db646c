from dataclasses import replace

import anndata
import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from simnet import SimnetError
from simnet.normalization.results import like
from simnet.tables import as_table, take_column

VALUES = np.array([[1.5, 0], [3, 4], [0, 6], [7, 2]])
KINDS = [1, 1, 2, 3]
COLUMNS = {"a": VALUES[:, 0], "site": list("xxyy"), "b": VALUES[:, 1], "kind": KINDS}


def graph():
    result = nx.Graph()
    result.add_nodes_from(
        zip([(0, 1), "n", 5, 2], pd.DataFrame(COLUMNS).to_dict("records"), strict=True)
    )
    return result


NAMED = {
    "pandas": lambda: pd.DataFrame(COLUMNS, index=[3, 0, 2, 1]),
    "nullable": lambda: pd.DataFrame(COLUMNS).convert_dtypes(),
    "objects": lambda: pd.DataFrame(COLUMNS).astype(object),
    "polars": lambda: pl.DataFrame(COLUMNS),
    "lazy": lambda: pl.LazyFrame(COLUMNS),
    "arrow": lambda: pa.table(COLUMNS),
    "records": lambda: pd.DataFrame(COLUMNS).to_records(index=False),
    "networkx": graph,
    "igraph": lambda: igraph.Graph.from_networkx(graph()),
    "anndata": lambda: anndata.AnnData(
        VALUES.copy(),
        obs=pd.DataFrame(COLUMNS, index=list("pqrs"))[["site", "kind"]],
        var=pd.DataFrame(index=["a", "b"]),
    ),
}


@pytest.mark.parametrize("kind", NAMED)
def test_containers_with_names(kind):
    table = as_table(NAMED[kind](), "kind")
    assert (table.values.tolist(), table.features) == (VALUES.tolist(), ["a", "b"])
    assert (list(table.labels), list(table.column("site"))) == (KINDS, list("xxyy"))


@pytest.mark.parametrize("kind", NAMED)
@pytest.mark.parametrize("features", [["a", "b"], ["a", "b", "1-a", "1-b"]])
def test_like_gives_the_same_kind_back(kind, features):
    data = NAMED[kind]()
    table = as_table(data, "kind")
    values = np.tile(VALUES, len(features) // 2) + 0.25
    result = like(data, replace(table, values=values, features=features))
    assert type(result) is type(data)
    again = as_table(result, "kind")
    assert (again.values.tolist(), again.features) == (values.tolist(), features)
    assert (list(again.ids), list(again.column("site"))) == (list(table.ids), list("xxyy"))
    assert as_table(data, "kind").values.tolist() == VALUES.tolist()


@pytest.mark.parametrize(
    "make", [np.array, np.ndarray.tolist, np.ma.array, sparse.csc_matrix, sparse.coo_array]
)
def test_containers_without_names(make):
    data = make(VALUES)
    table = as_table(data, KINDS)
    assert sparse.issparse(table.values) == sparse.issparse(data)
    assert sparse.csr_array(table.values).toarray().tolist() == VALUES.tolist()
    assert type(like(data, table)) is type(data)


def test_float64_is_not_copied():
    assert as_table(VALUES).values is VALUES
    assert np.shares_memory(as_table(pd.DataFrame(VALUES, copy=False)).values, VALUES)


def test_sparse_input_becomes_canonical_and_is_unchanged():
    data = sparse.csr_array(([1.0, 2, 3, 0], [1, 0, 1, 0], [0, 3, 4]), shape=(2, 2))
    values = as_table(data).values
    assert (values.data.tolist(), values.indices.tolist()) == ([2, 4], [0, 1])
    assert data.data.tolist() == [1, 2, 3, 0]


def test_missing_values():
    for data in (
        np.ma.masked_equal([[1, -9], [2, 3]], -9),
        [[1, None], [2, 3]],
        [[1, pd.NA], [2, 3]],
    ):
        assert as_table(data).gaps.tolist() == [1, 0]


def test_graphs_answer_in_their_nodes():
    assert list(as_table(graph()).ids) == [(0, 1), "n", 5, 2]


@pytest.mark.parametrize("index", [[3, 0, 2, 1], [0, 1, 2, 3], list("dacb")])
def test_a_series_is_aligned_by_index_and_is_no_feature(index):
    frame = pd.DataFrame(COLUMNS, index=index)
    series = frame["kind"].iloc[[2, 0, 3, 1]]
    for table in as_table(frame, series), as_table(as_table(frame), series):
        assert (table.features, list(table.labels)) == (["a", "b"], KINDS)
    table, groups = take_column(as_table(frame), series, "group")
    assert (table.features, list(groups), list(table.attributes["kind"])) == (
        ["a", "b"],
        KINDS,
        KINDS,
    )


def test_recoded_labels_still_leave_the_features():
    frame = pd.DataFrame(COLUMNS)
    table = as_table(frame, frame["kind"].map({1: "x", 2: "y", 3: "z"}))
    assert (table.features, list(table.labels)) == (["a", "b"], list("xxyz"))
    assert as_table(frame, frame["kind"].to_numpy()).features == ["a", "b"]


def test_a_measurement_cut_into_bands_stays_a_feature():
    frame = pd.DataFrame(COLUMNS)
    assert "a" in as_table(frame, frame["a"] > 2).features


@pytest.mark.parametrize("keys", [[7, 8, 9, 10], [2, 0, 3, 1], [5, 5, 6, 6]])
@pytest.mark.parametrize("as_index", [False, True])
def test_a_frames_own_series_fits_whatever_its_ids(keys, as_index):
    frame = pd.DataFrame(COLUMNS).assign(id=keys)
    frame = frame.set_index("id") if as_index else frame
    assert list(take_column(as_table(frame), frame["site"], "group")[1]) == list("xxyy")
    assert list(as_table(frame, frame["kind"]).labels) == KINDS


def test_a_series_with_a_bare_array():
    assert list(as_table(VALUES, pd.Series(KINDS, index=[9, 2, 7, 1])).labels) == KINDS
    with pytest.raises(SimnetError, match=r"ambiguous.*to_numpy"):
        as_table(VALUES, pd.Series(KINDS, index=[3, 0, 2, 1]))


def test_new_labels_keep_the_old_as_an_attribute():
    table = as_table(as_table(pd.DataFrame(COLUMNS), "site"), "kind")
    assert (table.label_name, table.features) == ("kind", ["a", "b"])
    assert table.attributes.to_dict("list") == {"site": list("xxyy")}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([1, 2], "one dimension"),
        (np.ones((2, 2, 2)), "3 dimensions"),
        ([[1, 2], [3]], "differ in length"),
        ([[1, 2j], [3, 4]], "complex"),
        (pd.DataFrame({"a": [1j, 2]}), "complex"),
        ([[1, 2], [3, np.inf]], "'x1' holds infinity in row 1"),
        (sparse.csr_array([[0, 2], [-np.inf, 0]]), "'x0' holds infinity in row 1"),
        ([[1, "a"], [2, "b"]], "only numbers"),
        (np.ones((3, 0)), "no numeric column"),
        (pd.DataFrame({"a": ["x", "y"]}), "No numeric column"),
        (pd.DataFrame({"a": [1.5, "x", 2]}), "row 1 has 'x'"),
        (nx.path_graph(3), "no attributes"),
        ("wine.csv", "read_table"),
    ],
)
def test_bad_data(data, message):
    with pytest.raises(SimnetError, match=message):
        as_table(data)


@pytest.mark.parametrize("index", ["site", ["site", "a"]])
def test_an_index_that_repeats_still_groups_and_labels_the_rows(index):
    frame = pd.DataFrame(COLUMNS).set_index(index)
    assert list(take_column(as_table(frame), "site", "group")[1]) == list("xxyy")
    table = as_table(frame, "site")
    assert (list(table.labels), table.label_name) == (list("xxyy"), "site")
    assert "site" not in table.attributes


@pytest.mark.parametrize(
    "codes", [list("0011"), pd.Categorical(["1 mg", "2 mg", "5 mg", "9 mg"])], ids=str
)
def test_columns_typed_as_text_or_categories_are_no_features(codes):
    table = as_table(pd.DataFrame({"a": VALUES[:, 0], "leiden": codes}))
    assert (table.features, list(table.column("leiden"))) == (["a"], list(codes))


def test_a_frame_of_nothing_but_text_is_read_like_a_file():
    assert as_table(pd.DataFrame({"a": ["4", "1"], "b": ["2.5", "?"]})).features == ["a", "b"]


def test_whole_numbers_with_gaps_in_polars():
    values = as_table(pl.DataFrame({"a": [4, None, 4], "b": [True, None, False]})).values
    np.testing.assert_array_equal(values, [[4, 1], [np.nan, np.nan], [4, 0]])


@pytest.mark.parametrize("kind", ["pandas", "polars", "anndata"])
def test_roles_can_be_chosen(kind):
    table = as_table(NAMED[kind](), "site", id="kind", features="B")
    assert (table.features, list(table.ids)) == (["b"], [1, "1 (2)", 2, 3])
    assert as_table(NAMED[kind](), exclude=["a", "kind"]).features == ["b"]


def test_a_row_chosen_twice_is_two_nodes():
    assert list(as_table(VALUES)[[0, 0, 1]].ids) == [0, "0 (2)", 1]


def test_an_integer_too_large_for_a_float_is_named():
    with pytest.raises(SimnetError, match="'a' holds a number too large"):
        as_table(pd.DataFrame({"a": pd.Series([1, 10**400], dtype=object), "b": [0.5, 1.5]}))
