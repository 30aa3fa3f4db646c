import gzip
import io
import sys
import zipfile

import anndata
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy import sparse
from scipy.io import mmwrite

from simnet import SimnetError
from simnet.tables import limits, read_table

VALUES = np.array([[1.234, 0], [0.1 + 0.2, 4], [5, 6e-30]])
FRAME = pd.DataFrame(
    {"id": ["007", "008", "009"], "a": VALUES[:, 0], "b": VALUES[:, 1], "kind": [1, 1, 2]}
)


def saved(write):
    write(file := io.BytesIO())
    return file.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "parquet", "indexed.parquet", "csv.zip"])
def test_a_frame_comes_back(tmp_path, suffix):
    file = tmp_path / f"table.{suffix}"
    if suffix.endswith("parquet"):
        (FRAME.set_index("id") if "indexed" in suffix else FRAME).to_parquet(file)
    elif suffix == "csv.zip":
        FRAME.to_csv(file, index=False)
    else:
        pytest.importorskip({"xlsx": "openpyxl", "ods": "odf"}[suffix])
        FRAME.to_excel(file, index=False, startrow=2, startcol=1)
    table = read_table(file, "kind")
    np.testing.assert_allclose(table.values, VALUES, rtol=1e-15)
    assert (list(table.ids), list(table.labels)) == (["007", "008", "009"], [1, 1, 2])


def test_an_untidy_sheet(read):
    rows = [
        ["Birds"],
        [],
        ["kind", "a", "b"],
        [None, "g", "mm"],
        ["x", 1.234, "2,50"],
        [None, "#DIV/0!", "0,5"],
        ["y", 3, "4"],
        ["Total", 4.234, 10],
    ]
    book = workbook(Notes=[["Measured in spring"]], Data=rows)
    book["Data"].merge_cells("A5:A6")
    table = read(saved(book.save), "kind")
    np.testing.assert_array_equal(table.values, [[1.234, 2.5], [np.nan, 0.5], [3, 4]])
    assert list(table.labels) == ["x", "x", "y"]


def test_several_tables_need_a_choice(read):
    content = saved(workbook(One=[["a"], [1.5], [2]], Two=[["b"], [3.5], [4]], Nil=[]).save)
    with pytest.raises(SimnetError, match=r"'One', 'Two'.*sheet="):
        read(content)
    assert read(content, sheet="two").features == read(content, sheet=2).features == ["b"]
    for sheet, message in {"Tow": "Unknown sheet", 0: "count from 1", "Nil": "empty"}.items():
        with pytest.raises(SimnetError, match=message):
            read(content, sheet=sheet)


def test_npy(read):
    content = saved(lambda file: np.save(file, VALUES))
    assert read(content).values.tolist() == VALUES.tolist()
    assert read(content, transpose=True).values.tolist() == VALUES.T.tolist()
    assert list(read(content, "x1").labels) == VALUES[:, 1].tolist()


def test_pickles_are_not_loaded(read):
    with pytest.raises(SimnetError, match="array of numbers"):
        read(saved(lambda file: np.save(file, np.array([[{}, 1]]))))


def test_matrix_market_stays_sparse(read):
    content = gzip.compress(saved(lambda file: mmwrite(file, sparse.coo_array(VALUES))))
    table = read(content, transpose=True, features=["x1", "x0"], exclude_rows="x1")
    assert table.values.toarray().tolist() == VALUES.T[np.ix_([1, 0], [0, 2])].tolist()


def test_h5ad(tmp_path):
    obs = pd.DataFrame({"kind": pd.Categorical(["x", "x", "y"])}, index=list("pqr"))
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(sparse.csr_matrix(VALUES), obs=obs).write_h5ad(tmp_path / "cells.h5ad")
    table = read_table(tmp_path / "cells.h5ad", "Kind")
    assert table.values.toarray().tolist() == VALUES.tolist()
    assert (list(table.ids), list(table.labels)) == (list("pqr"), ["x", "x", "y"])


@pytest.mark.parametrize(
    "rows",
    [
        "1.5,0,1,'a b'\n% note\n?, 4, 2, c\n",
        "1.5 0  1 'a b'\n? 4 2 c",
        "{0 1.5, 3 'a b'}\n{0 ?,1 4,2 2,3 c}",
    ],
)
def test_arff(read, rows):
    header = (
        "% Birds\n@RELATION r\n@attribute 'body mass' REAL\n@attribute b integer\n"
        "@attribute zone {1,2}\n@attribute kind {'a b',c}\n@data\n"
    )
    table = read(header + rows, "kind")
    np.testing.assert_array_equal(table.values, [[1.5, 0], [np.nan, 4]])
    assert (table.features, list(table.labels)) == (["body mass", "b"], ["a b", "c"])
    assert list(table.attributes["zone"]) == [1, 2]


def test_a_missing_reader_names_its_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "anndata", None)
    with pytest.raises(SimnetError, match=r"simnet-graphs\[anndata\]"):
        read(b"\x89HDF")


def test_expansion_is_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 10**5)
    text = b"0,0\n" * 10**6

    def archive(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as opened:
            opened.writestr("table.csv", text)

    repeated = saved(pd.DataFrame({"a": ["x" * 1000] * 5000}).to_parquet)
    for content in gzip.compress(text), saved(archive), repeated:
        with pytest.raises(SimnetError, match="expands"):
            read(content)


def test_small_files_that_span_huge_tables_are_refused(read):
    book = workbook(Data=[["a", "b"], [1, 2]])
    book["Data"]["XFD1048576"] = 1
    matrix = "%%MatrixMarket matrix coordinate real general\n9000000000 5 1\n1 1 1\n"
    for content in saved(book.save), matrix, "1," * 9999 + "1" + "\n" * 10**6:
        with pytest.raises(SimnetError, match="past the limit"):
            read(content)
