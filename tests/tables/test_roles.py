import numpy as np
import pandas as pd
import pytest

from simnet import SimnetError
from simnet.tables import as_table

ROWS = 12
COUNTER = list(range(1, ROWS + 1))
SCATTERED = [31, 7, 112, 58, 9, 240, 77, 15, 63, 101, 44, 86]
REPEATING = [3, 3, 1, 8, 8, 2, 5, 1, 1, 9, 4, 4]
EVEN = [101, 205, 307, 412] * 3
SERIAL = [5000 + 13 * value for value in SCATTERED]
FRACTIONS = [value / 8 for value in SCATTERED]


@pytest.fixture(params=["file", "frame"])
def table_with(request, read):
    """A table with one column under test, before two plain measurements."""

    def make(name, values, label=None):
        frame = pd.DataFrame({name: values, "u": FRACTIONS, "v": FRACTIONS[::-1]})
        if request.param == "file":
            return read(frame.to_csv(index=False), label)
        return as_table(frame, label)

    return make


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, COUNTER) for name in ["No", "No.", "#", "X", "", "Unnamed: 0", "Lfd. Nr.", "zz"]),
        *((name, SCATTERED) for name in ["ID", "SampleID", "patient_id", "Sample Number"]),
        *((name, REPEATING) for name in ["MouseID", "ImageNumber", "sample_no", "subjectid"]),
        *((name, EVEN) for name in ["Subject", "Plot", "mouse", "Tree number"]),
        *((name, SERIAL) for name in ["Patient", "No"]),
        ("SampleID", [f"{1 + at % 2}.{1 + at}" for at in range(9)] + ["3.1", "3.2", "3.3"]),
        ("zz", list(range(1001, 1001 + ROWS))),
        ("zz", [1, 2, 3, 4, 5, 6, 8, 9, 10, 11, 12, 13]),
        ("zz", [5, 3, 12, 1, 8, 2, 11, 4, 9, 7, 10, 6]),
        ("zz", [f"{value:04}" for value in SCATTERED]),
        ("Sample", [*map(str, COUNTER[:-1]), "11b"]),
    ],
)
def test_keys_and_counters_are_ids(table_with, name, values):
    table = table_with(name, values)
    assert table.features == ["u", "v"]
    assert str(table.ids[0]) == str(values[0])
    assert len(set(table.ids)) == ROWS
    assert table.remarks or isinstance(values[0], str)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        *((name, SCATTERED) for name in ["lipid", "ACID", "ID1", "Fresh", "Cell number", "cases"]),
        *((name, REPEATING) for name in ["NO", "N", "Number", "No. of eggs", "index", "x"]),
        *((name, FRACTIONS) for name in ["ID", "NO", "Sample", "total"]),
        *((name, REPEATING) for name in ["mouse", "Subject", "site"]),
        *((name, SCATTERED) for name in ["mouse", "group", "target"]),
        *((name, EVEN) for name in ["dose", "day"]),
        ("mouse", [0, 1] * 6),
        ("NO", [*SCATTERED[:-1], 7]),
        ("area", sorted(SCATTERED)),
    ],
)
def test_measurements_stay_features(table_with, name, values):
    assert table_with(name, values).features == [name, "u", "v"]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("seen", [f"2024-01-{day:02}" for day in COUNTER]),
        ("seen", [f"{day}.1.2024" for day in COUNTER]),
        ("Date", [20240100 + value for value in REPEATING]),
        ("class", [1, 2, 3, 1, 1, 1, 2, 1, 4, 5, 1, 1]),
        ("label", [-1, 1, 1] * 4),
        ("batch", EVEN),
        ("age band", ["<18", ">65"] * 6),
        ("exposure", ["24h", "48h"] * 6),
        ("Total", np.add(FRACTIONS, FRACTIONS[::-1])),
        ("blank", [None] * ROWS),
    ],
)
def test_other_columns_are_attributes(table_with, name, values):
    table = table_with(name, values)
    assert (table.features, list(table.attributes)) == (["u", "v"], [name])
    assert repr(name) in table.remarks[0]


def test_a_numeric_label_is_no_feature(table_with):
    table = table_with("Kind", REPEATING, " kind")
    assert (table.features, list(table.labels)) == (["u", "v"], REPEATING)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ("None,-,NA,", ["None", "-", None, None]),
        ("1,2.0,?,2", [1, 2, None, 2]),
        ("01,1,01,1", ["01", "1", "01", "1"]),
        ("1.1,1.10,2,2", ["1.1", "1.10", "2", "2"]),
        ("1,x,,1", ["1", "x", None, "1"]),
    ],
)
def test_labels_keep_their_distinctions(read, cells, labels):
    text = "a,b,k\n" + "".join(f"{at}.5,7,{cell}\n" for at, cell in enumerate(cells.split(",")))
    assert list(read(text, "k").labels) == labels


def test_ids_stay_as_typed_and_never_merge(read):
    table = read("id,a,b\n007,1.5,2\n7,3,4\nNA,5,6\n007,7,8\n,9,1\n1e3,2,2\n")
    assert list(table.ids) == ["007", "7", "NA", "007 (2)", "row 4", "1e3"]
    assert table.attributes["id"][3] == "007"


def test_options_override_the_rules(read):
    text = "No,a,b,c\n1,1.5,2,30\n2,3,4,10\n3,5,6,20\n"
    assert read(text, features=["B", "no"]).values.tolist() == [[2, 1], [4, 2], [6, 3]]
    table = read(text, id="c", exclude="A")
    assert (table.features, list(table.ids)) == (["b"], ["30", "10", "20"])
    assert table.attributes.to_dict("list") == {"No": [1, 2, 3], "a": [1.5, 3, 5]}
    with pytest.raises(SimnetError, match=r"Unknown column 'Noo'\. Did you mean 'No'"):
        read(text, exclude="Noo")


GENES = "gene\ts1\ts2\ts3\tfamily\n{}g1\t1.5\t2\t3\tx\ng2\t4\tNA\t6\ty\n{}"
KIND_ROW = "kind\ta\ta\tb\t\n"


@pytest.mark.parametrize("rows", [(KIND_ROW, ""), ("", KIND_ROW)])
def test_features_in_rows(read, rows):
    table = read(GENES.format(*rows), "kind", transpose=True)
    np.testing.assert_array_equal(table.values, [[1.5, 4], [2, np.nan], [3, 6]])
    assert (list(table.ids), table.features) == (["s1", "s2", "s3"], ["g1", "g2"])
    assert list(table.labels) == ["a", "a", "b"]


def test_features_and_exclude_name_the_files_own_columns_when_transposing(read):
    text = GENES.format("", "")
    for choice in {"exclude": "s2"}, {"features": ["s1", "*3"]}:
        assert read(text, transpose=True, exclude_rows="?1", **choice).values.tolist() == [[4], [6]]
    with pytest.raises(SimnetError, match=r"Unknown column 'g1'.*exclude_rows="):
        read(text, transpose=True, exclude="g1")
    assert list(read(text, id="gene", exclude_rows="g1").ids) == ["g2"]
    with pytest.raises(SimnetError, match="Unknown row 'g3'"):
        read(text, id="gene", exclude_rows="g3")


def test_metadata_is_joined_by_id_and_misses_are_reported(read, tmp_path):
    (file := tmp_path / "samples.csv").write_text("kind;name;site\nb;s3;7\nc;s9;8\na;s1;9\n")
    table = read(GENES.format("", ""), "Kind", transpose=True, metadata=file)
    assert list(table.labels) == ["a", None, "b"]
    assert list(table.column("site")) == [9, None, 7]
    assert table.features == ["g1", "g2"]
    assert "1 column of the file matched no sample" in table.remarks[-2]
    assert "s2" in table.remarks[-2]
    assert "s9" in table.remarks[-1]


@pytest.mark.parametrize(
    ("metadata", "message"),
    [("id,kind\nq,a\nr,b\n", "No column of the metadata"), ("id,kind\ns1,a\ns1,b\n", "'s1'")],
)
def test_metadata_that_does_not_fit(read, tmp_path, metadata, message):
    (file := tmp_path / "samples.csv").write_text(metadata)
    with pytest.raises(SimnetError, match=message):
        read(GENES.format("", ""), transpose=True, metadata=file)


def test_rows_that_share_an_id_share_its_metadata(read):
    metadata = pd.DataFrame({"mouse": [2, 1], "diet": ["fat", "lean"]})
    table = read("mouse,a,b\n1,1.5,2\n1,3,4\n2,5,6\n", "diet", metadata=metadata)
    assert list(table.labels) == ["lean", "lean", "fat"]


def test_categories_typed_in_two_ways(read):
    text = "a,kind\n1.5,é\n2,e\u0301\n3,wren\n4,Wren.\n5,wren\n"
    for role in "label", "features":
        with pytest.raises(SimnetError, match=r"'wren' and 'Wren\.'.*'merge'.*'apart'"):
            read(text, **{role: "kind"})
    assert list(read(text, "kind", lookalikes="apart").labels) == [
        "é",
        "é",
        "wren",
        "Wren.",
        "wren",
    ]
    assert list(read(text, "kind", lookalikes="merge").labels) == ["é", "é", *["wren"] * 3]
    assert read(text, features="kind", lookalikes="merge").features == ["kind=wren", "kind=é"]


@pytest.mark.parametrize("name", ["x", "NO", "index"])
def test_stray_text_does_not_turn_a_first_column_into_ids(table_with, name):
    with pytest.raises(SimnetError, match="'oops'"):
        table_with(name, [*FRACTIONS[:-1], "oops"])


def test_text_that_became_the_id_or_the_label_is_not_called_left_out(read):
    (remark,) = read("name,a,site\nAnn,1.5,x\nBob,2,x\n").remarks
    assert "'site'" in remark
    assert "'name'" not in remark
    table = read(",a\nx,1.5\nx,2\ny,3\ny,7\n")
    assert (list(table.labels), len(table.remarks)) == (list("xxyy"), 1)


def test_counts_named_like_entities_stay_features(table_with):
    assert "mouse" in table_with("mouse", [0, 2, 0, 0, 4, 1, 0, 0, 7, 1, 0, 3]).features
    assert "mouse" not in table_with("mouse", [0, 1, 2] * 4).features


@pytest.mark.parametrize("name", ["SampleID", "Patient no", "seqn", "zzzzz"])
def test_keys_are_found_amid_a_wide_table(name):
    frame = pd.DataFrame(np.random.default_rng(0).integers(0, 9, (ROWS, 300))).add_prefix("gene ")
    features = list(frame)
    frame.insert(150, name, COUNTER if name == "zzzzz" else SCATTERED)
    assert as_table(frame).features == features


def test_rows_are_numbered_on_request(read):
    table = read("id,a,b\n7,1.5,2\n7,3,4\n", id="none")
    assert (list(table.ids), table.id_name, table.features) == ([0, 1], None, ["a", "b"])
    assert list(table.column("id")) == [7, 7]
    assert list(read("none,a\nx,1.5\ny,3\n", id="none").ids) == ["x", "y"]


@pytest.mark.parametrize(
    "pattern",
    [
        "gene,s1,s2,Total\nA,1,2,3\nB,4,7,11\n",
        "gene,s1,s2,Mean\nA,1,2,1.5\nB,4,7,5.5\n",
        "Name,Description,s1,s2\nA,na,1,2\nB,na,4,7\n",
        "Hugo_Symbol,Entrez_Gene_Id,s1,s2\nA,29974,1,2\nB,54715,4,7\n",
        "Geneid,Chr,Start,End,Strand,Length,s1,s2\nA,1,10,90,+,81,1,2\nB,2,30,50,-,21,4,7\n",
        ",gene,s1,s2\n0,A,1,2\n1,B,4,7\n",
    ],
)
def test_columns_about_the_features_become_no_entities(read, pattern):
    table = read(pattern, transpose=True)
    assert (list(table.ids), table.features) == (["s1", "s2"], ["A", "B"])
    assert table.values.tolist() == [[1, 4], [2, 7]]


def test_a_named_row_is_not_taken_for_the_header_when_transposing(read):
    text = "gene,s1,s2,s3\nclass,1,1,2\nA,1.5,2,3\nB,4,5,6\n"
    table = read(text, "class", exclude_rows="A", transpose=True)
    assert (list(table.labels), table.values.tolist()) == ([1, 1, 2], [[4], [5], [6]])


def test_headings_that_repeat_are_categories_when_transposing(read):
    table = read("gene,wt,wt,ko,ko\nA,1.5,2,3,4\nB,4,5,6,1\n", "id", transpose=True)
    assert list(table.labels) == ["wt", "wt", "ko", "ko"]


@pytest.mark.parametrize("counter", ["", "No"])
def test_metadata_is_never_joined_by_row_numbers(read, tmp_path, counter):
    (file := tmp_path / "samples.csv").write_text(
        f"{counter},sample,diet\n1,c,fat\n2,a,lean\n3,b,lean\n"
    )
    table = read(f"{counter},sample,x,y\n1,a,1.5,2\n2,b,3,4\n3,c,5,1\n", "diet", metadata=file)
    assert list(table.labels) == ["lean", "lean", "fat"]
    file.write_text(f"{counter},animal,diet\n1,3,fat\n2,1,lean\n3,2,lean\n")
    with pytest.raises(SimnetError, match=r"'animal'.*same name"):
        read("id,x,y\n1,1.5,2\n2,3,4\n3,5,1\n", "diet", metadata=file)


def test_long_columns_that_are_no_features_keep_their_values(read):
    rows = "".join(f"{at % 7}.5,{at}.25,{at:05}\n" for at in range(500))
    table = read("a,b,code\n" + rows, id="none", features="a")
    assert table.attributes.iloc[-1].tolist() == [499.25, "00499"]
