"""Formats that state their own layout are read by it, whatever the names and values suggest."""

import gzip
import io

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scanpy
from scipy import sparse
from scipy.io import mmwrite

from simnet import SimnetError, read_table

# Rows named like a total and like a key, and numbers in the header, tempt a reader to guess.
COUNTS = [[1, 2, 3], [5, 0, 1], [6, 2, 4]]
ROWS, SAMPLES = ["ID", "7", "Total"], ["101", "102", "103"]


def lines(before="", after=""):
    return "".join(
        "\t".join([row, *before.split(), *map(str, own), *after.split()]) + "\n"
        for row, own in zip(ROWS, COUNTS, strict=True)
    )


NAMES = "\t".join(SAMPLES)
GENES = "Geneid\tChr\tStart\tEnd\tStrand\tLength\t"
FEATURES_IN_ROWS = {
    "gct 1.2": f"#1.2\n3\t3\nName\tDescription\t{NAMES}\n{lines('42')}",
    "gct 1.3": f"#1.3\n3\t3\t2\t1\nid\tsymbol\tentrez\t{NAMES}\n"
    f"dose\tna\tna\t10\t-666\t5\n{lines('G 9')}",
    "biom": f"# Constructed from biom file\n#OTU ID\t{NAMES}\ttaxonomy\n{lines(after='k__B;p__F')}",
    "biom, bare": f"#OTU ID\t{NAMES}\n{lines()}",
    "featureCounts": f"# featureCounts\n{GENES}{NAMES}\n{lines('1;1 10;50 20;90 +;+ 52')}",
    "featureCounts, with attributes": '# Program:featureCounts; Command:"featureCounts" '
    f'"--extraAttributes" "gene_name,gene_version"\n{GENES}gene_name\tgene_version\t{NAMES}\n'
    + lines("1 10 20 + 11 G 3"),
}


@pytest.mark.parametrize("name", FEATURES_IN_ROWS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\t\n"])
def test_matrices_in_text(read, name, line_end):
    text = FEATURES_IN_ROWS[name].replace("\n", line_end)
    table = read(text)
    assert (table.values.tolist(), list(table.ids), table.features) == (COUNTS, ROWS, SAMPLES)
    table = read(gzip.compress(text.encode()), transpose=True, exclude="102")
    assert (table.values.T.tolist(), table.features) == ([[1, 3], [5, 1], [6, 4]], ROWS)
    assert list(table.ids) == ["101", "103"]


def test_gct_annotations_are_attributes(read):
    text = FEATURES_IN_ROWS["gct 1.3"]
    assert list(read(text, "dose", transpose=True).labels) == [10, None, 5]
    assert read(text).attributes.to_dict("list") == {"symbol": ["G"] * 3, "entrez": [9] * 3}


SHARED = "label\tGroup\tnumOtus\tOtu1\tOtu2\tOtu3\n0.03\t1\t3\t5\t3\t0\n0.03\t2\t3\t0\t1\t6\n"
COARSER = "0.05\t1\t2\t8\t0\n0.05\t2\t2\t1\t6\n"


def test_mothur(read):
    table = read(SHARED)
    assert (table.values.tolist(), list(table.ids)) == ([[5, 3, 0], [0, 1, 6]], ["1", "2"])
    assert read(SHARED + COARSER, sheet="0.05").values.tolist() == [[8, 0], [1, 6]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            FEATURES_IN_ROWS["gct 1.2"].replace("3\t3", "4\t3", 1),
            "says 4 x 3 numbers, but it holds 3 x 3",
        ),
        ("#1.3\n3\t3\nid\ta\n", "second line"),
        (FEATURES_IN_ROWS["gct 1.2"].replace("\t0\t", "\tlow\t"), "'102'.*line 5 has 'low'"),
        (FEATURES_IN_ROWS["biom, bare"][:-3], "Line 4 of the BIOM file has 3 fields"),
        (SHARED + COARSER, r"labels 0.03, 0.05.*sheet="),
        (SHARED.replace("2\t3\t0", "2\t4\t0"), "Line 3 .* says 4 OTUs"),
        ("%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2,5\n", "among its numbers"),
    ],
)
def test_a_file_that_breaks_its_format_is_refused(read, text, message):
    with pytest.raises(SimnetError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("field", "cell", "value"), [("real", "1.5D+02", 150), ("integer", "1e+05", 1e5)]
)
def test_matrix_market_as_fortran_and_r_write_it(read, field, cell, value):
    text = f"%%MatrixMarket matrix coordinate {field} general\n% 3D\n2 2 1\n1 2 {cell}\n"
    assert read(text).values.toarray().tolist() == [[0, value], [0, 0]]


@pytest.mark.parametrize("version", [2, 3])
def test_a_10x_folder_equals_what_scanpy_reads(tmp_path, version):
    mmwrite(matrix := io.BytesIO(), sparse.coo_array(np.array([[1, 0], [0, 4], [7, 2]])))
    types = (
        ["\tGene Expression", "\tAntibody Capture", "\tGene Expression"]
        if version > 2
        else [""] * 3
    )
    files = {
        "matrix.mtx": matrix.getvalue(),
        "barcodes.tsv": b"AAAC-1\nAAAG-1\n",
        "features.tsv" if version > 2 else "genes.tsv": "".join(
            f"E{at}\tG{at}{kind}\n" for at, kind in enumerate(types)
        ).encode(),
    }
    for name, content in files.items():
        name, content = (f"{name}.gz", gzip.compress(content)) if version > 2 else (name, content)
        (tmp_path / name).write_bytes(content)
    expected, cells = (
        scanpy.read_10x_mtx(tmp_path),
        pd.DataFrame({"barcode": ["AAAG-1", "AAAC-1"], "type": ["B", "T"]}),
    )
    file = next(tmp_path.glob("matrix*"))
    for path, transpose in (tmp_path, False), (tmp_path, True), (file, True):
        table = read_table(path, "type", transpose=transpose, metadata=cells)
        assert table.values.toarray().tolist() == expected.X.toarray().tolist()
        assert (list(table.ids), table.features) == (
            list(expected.obs_names),
            list(expected.var_names),
        )
        assert list(table.labels) == ["T", "B"]


def test_a_matrix_without_ids_takes_metadata_of_its_length_in_order(read):
    text = "%%MatrixMarket matrix coordinate integer general\n3 2 1\n1 2 5\n"
    cells = pd.DataFrame({"barcode": ["AAAG-1", "AAAC-1"], "type": ["B", "T"]})
    table = read(text, "type", transpose=True, metadata=cells)
    assert (list(table.ids), list(table.labels)) == (["AAAG-1", "AAAC-1"], ["B", "T"])
    with pytest.raises(SimnetError, match=r"3 rows, and the metadata 2.*--transpose"):
        read(text, metadata=cells)


def test_parquet_with_delta_text_and_a_list_column(tmp_path):
    cells = pa.table(
        {
            "name": ["a1", "a2", "a3"],
            "code": ["1", "2.5", "NA"],
            "v": [[1, 2.5], None, [3, 4]],
            "tags": [[1], [], [2, 3]],
        }
    )
    encoding = dict.fromkeys(["name", "code"], "DELTA_BYTE_ARRAY")
    pq.write_table(cells, file := tmp_path / "t", use_dictionary=False, column_encoding=encoding)
    table = read_table(file)
    np.testing.assert_array_equal(table.values, [[1, 2.5], [np.nan, np.nan], [3, 4]])
    assert (table.features, list(table.ids)) == (["v[0]", "v[1]"], ["a1", "a2", "a3"])
    assert list(table.column("code")) == ["1", "2.5", "NA"]


def test_parquet_with_a_multiindex(tmp_path):
    frame = pd.DataFrame({"site": list("xxy"), "day": [1, 2, 1], "a": [1.5, 2, 4]})
    frame.set_index(["site", "day"]).to_parquet(file := tmp_path / "t")
    table = read_table(file, "site")
    assert (table.features, list(table.labels), list(table.column("day"))) == (
        ["a"],
        list("xxy"),
        [1, 2, 1],
    )


def test_h5ad_from_before_its_parts_said_what_they_are(tmp_path):
    with h5py.File(file := tmp_path / "old.h5ad", "w") as old:
        old["X"] = np.float32(COUNTS)
        old["obs"] = np.array(
            [(b"c1", 0), (b"c2", 1), (b"c3", 0)], [("index", "S2"), ("type", "i1")]
        )
        old["var"] = np.array([(b"g1",), (b"g2",), (b"g3",)], [("index", "S2")])
        old["uns/type_categories"] = np.array([b"B", b"T"])
    table = read_table(file, "type")
    assert (table.values.tolist(), table.features) == (COUNTS, ["g1", "g2", "g3"])
    assert (list(table.ids), list(table.labels)) == (["c1", "c2", "c3"], ["B", "T", "B"])


def test_arff_is_as_declared(read):
    rows = "1,2,NA\n3,4,?\n5,6,'?',{2}\n3,4,Mean\n"
    table = read(
        "@relation r\n@attribute a real\n@attribute b real\n"
        f"@attribute k {{NA,'?',Mean}}\n@data\n{rows}",
        "k",
    )
    assert list(table.labels) == ["NA", None, "?", "Mean"]
    assert table.values.tolist() == [[1, 2], [3, 4], [5, 6], [3, 4]]
