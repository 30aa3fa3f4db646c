"""Tables as labs really make them: wide, annotated, edited, and joined to a second file."""

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet import SimnetError


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize("mark", [" ", "_", "-", "|", ";"])
def test_a_mark_in_the_ids_of_a_wide_table_is_no_separator(read, separator, mark):
    values = np.random.default_rng(0).lognormal(size=(30, 150)).round(3)
    frame = pd.DataFrame(values, [f"mouse{mark}{row}" for row in range(30)]).add_prefix("g")
    table = read(frame.rename_axis(f"sample{mark}id").to_csv(sep=separator))
    assert list(table.ids) == list(frame.index)
    np.testing.assert_array_equal(table.values, values)


@pytest.mark.parametrize("counter", ["", "Unnamed: 0", "No"])
@pytest.mark.parametrize("keys", [[f"S{n}" for n in range(12)], list(range(1203, 1300, 8))[:12]])
def test_metadata_is_joined_by_its_key_and_not_by_row_numbers(read, tmp_path, counter, keys):
    values = pd.DataFrame({"sample": keys, "a": np.arange(12) / 7})
    about = pd.DataFrame({"name": keys, "diet": list("aaaabbbbcccc")})
    about[::-1].reset_index(drop=True).rename_axis(counter).to_csv(tmp_path / "about.csv")
    table = read(values.rename_axis(counter).to_csv(), "diet", metadata=tmp_path / "about.csv")
    assert list(table.labels) == list(about["diet"])


def test_names_that_match_nothing_are_not_joined_by_row_numbers(read, tmp_path):
    pd.DataFrame({"name": list("ZYXW"), "diet": list("aabb")}).to_csv(tmp_path / "about.csv")
    values = pd.DataFrame({"animal": list("wxyz"), "a": [0.5, 1.5, 2, 7]})
    with pytest.raises(SimnetError, match="Spell them alike"):
        read(values.to_csv(), "diet", metadata=tmp_path / "about.csv")


def test_a_shared_column_that_repeats_is_no_key(read):
    about = pd.DataFrame({"Plate": list("ppqq"), "Sample name": list("dcba"), "diet": list("wxyz")})
    table = read("Plate,animal,v\nq,a,1.5\nq,b,2\np,c,4\np,d,3\n", "diet", metadata=about)
    assert list(table.labels) == list("zyxw")


def expression(**annotations):
    rng = np.random.default_rng(1)
    counts = rng.poisson(rng.lognormal(3, 1.5, (60, 1)) * rng.lognormal(0, 0.3, (60, 4)))
    samples = pd.DataFrame(counts, columns=["Geneva", "Basel", "Bern", "Lugano"])
    return pd.concat([pd.DataFrame(annotations), samples], axis=1).to_csv(index=False)


GENES = [f"G{n}" for n in range(60)]
LARGE = np.random.default_rng(2).integers(500, 9000, (2, 60))


@pytest.mark.parametrize(
    "annotations",
    [{"gene_length": LARGE[0]}, {"Entrez": LARGE[1]}, {"mzmed": LARGE[0] / 9, "rtmed": LARGE[1]}],
)
def test_a_column_unlike_the_samples_is_not_taken_for_one(read, annotations):
    text = expression(Symbol=GENES, **annotations)
    with pytest.raises(SimnetError, match=f"'{next(iter(annotations))}'.* may describe"):
        read(text, transpose=True)
    assert len(read(text, transpose=True, exclude=list(annotations))) == 4
    assert len(read(text, transpose=True, features="*")) == 4 + len(annotations)


@pytest.mark.parametrize("annotations", [{}, {"Entrez": LARGE[0], "Symbol": GENES}])
def test_the_samples_are_all_that_becomes_rows(read, annotations):
    table = read(expression(**annotations), transpose=True)
    assert list(table.ids) == ["Geneva", "Basel", "Bern", "Lugano"]
    assert not any("name it" in remark for remark in table.remarks)


@pytest.mark.parametrize(
    "text",
    [
        "#OTU ID\t11\t12\tTotal\nx\t1\t2\t3\ny\t0\t4\t4\n",
        "# Constructed from biom file,,\n#OTU ID,11,12\n77,1,2\n78,0,4\n",
        "#OTU ID\ttaxonomy\t11\t12\nx\tk__A\t1\t2\ny\tk__B\t0\t4\n",
        "#OTU ID\t11\t12\tTaxon\tConfidence\nx\t1\t2\tk__A\t0.9\ny\t0\t4\tk__B\t0.7\n",
        "Geneid\tChr\tStart\tEnd\tStrand\tLength\t11\t12\tgene_name\n"
        "x\t1\t5\t9\t+\t5\t1\t2\tA\ny\t1\t15\t19\t+\t5\t0\t4\tB\n",
    ],
)
def test_columns_added_to_a_table_of_counts_are_no_samples(read, text):
    table = read(text, transpose=True)
    assert list(table.ids) == ["11", "12"]
    assert table.values.tolist() == [[1, 0], [2, 4]]


@pytest.mark.parametrize("title", ["", "Mice\n\n"])
@pytest.mark.parametrize("mark", [",", ";", '"\t"'])
def test_a_shared_file_saved_by_a_spreadsheet(read, title, mark):
    rows = ["label Group numOtus Otu1 Otu2", "0.03 a 2 5 0", "0.03 b 2 1 7"]
    table = read(title + "\n".join(mark.join(row.split()) for row in rows))
    assert (list(table.ids), table.values.tolist()) == (["a", "b"], [[5, 0], [1, 7]])


def test_a_table_of_counts_that_left_its_format_can_be_read_as_a_spreadsheet(read):
    text = "#OTU ID\ta\tb\nx\t0,25\t0,5\ny\t0,75\t0,5\n"
    with pytest.raises(SimnetError, match="separator="):
        read(text, transpose=True)
    assert read(text, transpose=True, separator="tab").values.tolist() == [[0.25, 0.75], [0.5, 0.5]]


@pytest.mark.parametrize("cells", [(2, -999, 5, -888, 1), (3, 99, 99, 99, 1), (3, 88, 88, 7, 1)])
def test_codes_are_found_beside_other_codes_and_large_numbers(cells):
    frame = pd.DataFrame({"pain": cells, "pulse": [98, 71, 64, 80, 75]})
    with pytest.raises(SimnetError, match=f"gaps={cells[1]}"):
        sn.as_table(frame)


def test_a_few_of_the_fitted_rows_show_no_code():
    frame = pd.DataFrame({"a": [99, 99, 3, 60, 45], "b": [0.5, 1, 2, 3, 4]})
    applied = sn.fit_normalization(frame, "minmax").apply(frame[:3])
    assert applied.values[:, 0].tolist() == [1, 1, 0]


def test_padded_digits_that_are_named_are_levels():
    frame = pd.DataFrame({"a": [0.5, 1, 2], "zip": ["02139", "94110", "02139"]})
    assert sn.as_table(frame, features=["*", "zip"]).features == ["a", "zip=02139", "zip=94110"]


def test_records_cannot_be_a_feature():
    frame = pd.DataFrame({"a": [0.5, 1], "place": [{"x": 1}, {"x": 2}]})
    with pytest.raises(SimnetError, match="'place' holds lists or records"):
        sn.as_table(frame, features=["*", "place"])


def test_the_header_that_pandas_gives_an_array(read):
    values = np.random.default_rng(3).poisson(5, (20, 4))
    np.testing.assert_array_equal(read(pd.DataFrame(values).to_csv(index=False)).values, values)


def test_grades_among_numbers_can_be_put_in_order(read):
    text = "size,stage\n" + "".join(f"{n}.5,{s}\n" for n, s in enumerate(["1", "2a", "3", "1"] * 3))
    with pytest.raises(SimnetError, match="order="):
        read(text)
    table = read(text, order={"stage": ["1", "2a", "3"]})
    assert table.values[:4, 1].tolist() == [1, 2, 3, 1]


@pytest.mark.parametrize("blank", ["NA", ""])
def test_a_sample_without_values_does_not_hide_those_after_it(read, blank):
    table = read(f"#OTU ID\ta\tb\tc\nx\t1\t{blank}\t3\ny\t0\t{blank}\t4\n", transpose=True)
    assert (list(table.ids), table.values.tolist()) == (["a", "c"], [[1, 0], [3, 4]])
    assert "'b'" in table.remarks[0]


def test_numbers_after_the_taxonomy_are_not_left_out_in_silence(read, caplog):
    table = read("#OTU ID\ta\tb\tTaxon\tScore\nx\t1\t2\tk__A\t0.9\ny\t0\t4\tk__B\t0.7\n")
    assert table.features == ["a", "b"]
    assert "'Score'" in caplog.text
