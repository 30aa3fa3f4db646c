import numpy as np
import pandas as pd
import pytest

from simnet.tables import as_table, read_table


def test_clean_tables_equal_what_pandas_reads(shared):
    files = sorted((shared / "tables").glob("*.csv"))
    assert files
    for file in files:
        frame = pd.read_csv(file, float_precision="round_trip")
        features = frame.drop(columns="label").select_dtypes("number")
        for table in read_table(file, "label"), as_table(frame, "label"):
            assert table.features == list(features), file.name
            np.testing.assert_array_equal(table.values, features)
            assert list(table.labels) == [None if pd.isna(x) else x for x in frame["label"]]


@pytest.mark.parametrize(
    ("name", "options", "shape", "categories"),
    [
        ("winequality-red.csv", {"label": "quality"}, (1599, 11), 6),
        ("segmentation.test", {}, (2100, 19), 7),
        ("horse-colic.data", {"label": 24, "id": 3}, (300, 26), 2),
        ("yeast.arff", {"label": "class"}, (1484, 8), 10),
        ("penguins_raw.csv", {"label": "Species"}, (344, 6), 3),
    ],
)
def test_untidy_files(shared, name, options, shape, categories):
    table = read_table(shared / "untidy" / name, **options)
    assert (table.values.shape, len(set(table.labels))) == (shape, categories)
    assert len(set(table.ids)) == shape[0]


def test_a_file_without_a_header_points_out_its_likely_key(shared):
    table = read_table(shared / "untidy" / "horse-colic.data")
    assert (table.values.shape, table.gaps.sum()) == ((300, 28), 1605)
    assert "'column 3'" in table.remarks[-1]


def test_an_otu_table_with_its_mapping_equals_the_clean_table(shared):
    untidy = shared / "untidy"
    table = read_table(
        untidy / "cho_otutable.txt", "Abx", transpose=True, metadata=untidy / "cho_mapping.txt"
    )
    clean = pd.read_csv(shared / "tables" / "mouse_gut_otu.csv")
    np.testing.assert_array_equal(table.values, clean.drop(columns="label"))
    assert list(table.labels) == list(clean["label"])


@pytest.mark.parametrize(
    ("name", "options", "shape", "first_id"),
    [
        ("gct13.gct", {"transpose": True, "label": "tissue"}, (6, 8), "S1"),
        ("mothur.shared", {}, (4, 4), "F1"),
        ("biom_numeric_samples.tsv", {"transpose": True}, (6, 8), "101"),
        ("featurecounts.txt", {}, (4, 3), "g1"),
        (
            "matrix.mtx",
            {"transpose": True, "metadata": "cells.csv", "label": "type"},
            (6, 8),
            "AAAC-1",
        ),
        ("cellprofiler.csv", {}, (6, 2), "1"),
        ("dotted_ids.csv", {}, (6, 3), "1.1"),
        (
            "maxquant.txt",
            {"transpose": True, "features": "LFQ intensity *"},
            (3, 4),
            "LFQ intensity a",
        ),
        (
            "mzmine.csv",
            {
                "transpose": True,
                "features": "* Peak area",
                "metadata": "mzmine_meta.tsv",
                "label": "kind",
            },
            (3, 4),
            "a.mzML Peak area",
        ),
    ],
)
def test_files_in_the_layouts_of_the_fields_programs(
    shared, monkeypatch, name, options, shape, first_id
):
    monkeypatch.chdir(shared / "cases")
    table = read_table(name, **options)
    assert (table.values.shape, table.ids[0]) == (shape, first_id)
