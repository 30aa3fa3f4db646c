"""One small table, saved in the ways that people and programs save it."""

import bz2
import gzip
import io
import lzma
import sys

import numpy as np
import pytest

from simnet import SimnetError
from simnet.tables import read_table

HEADER = "mass,wing,tail,kind\n"
ROWS = "3.5,18,7.25,wren\n4.25,21,6,tit\n1200.5,-2,0.5,wren\n6,19,8.5,tit\n7.5,30,2,tit\n"
CLEAN = HEADER + ROWS
VALUES = [[3.5, 18, 7.25], [4.25, 21, 6], [1200.5, -2, 0.5], [6, 19, 8.5], [7.5, 30, 2]]
KINDS = ["wren", "tit", "wren", "tit", "tit"]
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
LINES = CLEAN.splitlines()


def each_line(pattern):
    return "".join(pattern.format(*line.split(",")) + "\n" for line in LINES)


def inserted(at, text):
    return "\n".join([*LINES[:at], text, *LINES[at:]]) + "\n"


SAME = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "end of file mark": CLEAN + "\x1a",
    "tabs": CLEAN.replace(",", "\t"),
    "a doubled tab": CLEAN.replace(",", "\t").replace("\t21", "\t\t21"),
    "pipes": CLEAN.replace(",", "|"),
    "markdown": each_line("| {} | {} | {} | {} |").replace("|\n", "|\n|---|---|---|---|\n", 1),
    "spaces": CLEAN.replace(",", " "),
    "lined up": each_line("  {:>9} {:>6} {:>6} {:<6}"),
    "spaces after commas": CLEAN.replace(",", " , "),
    "all quoted": each_line('"{}","{}","{}","{}"'),
    "spaces before quotes": each_line('"{}", "{}", "{}", "{}"'),
    "single quotes": each_line("{},{},{},'{}'"),
    "decimal commas": EUROPEAN,
    "decimal commas and tabs": EUROPEAN.replace(";", "\t"),
    "quoted decimal commas": '"' + EUROPEAN.replace(";", '","').replace("\n", '"\n"')[:-1],
    "thousands by point": EUROPEAN.replace("1200", "1.200"),
    "thousands by space": EUROPEAN.replace("1200", "1\u202f200"),
    "thousands by comma": CLEAN.replace("1200.5", '"1,200.5"'),
    "thousands by apostrophe": CLEAN.replace("1200", "1'200"),
    "true minus": CLEAN.replace("-", "−"),
    "accounting": CLEAN.replace("-2", "(2)"),
    "exponents": CLEAN.replace("1200.5", "1.2005E+03").replace("0.5", "5.0D-01"),
    "declared separator": "sep=;\n" + EUROPEAN,
    "title": "Birds of 2020, by site\n\n" + CLEAN,
    "padded title": "Birds,,,\nSpring,2020,,\n,,,\n" + CLEAN,
    "title right above": "Birds,,,\n" + CLEAN,
    "settings": "Operator,Ann\nTemperature,25\nRuns,3\n\n" + CLEAN,
    "comments": "# made by hand, 1, 2, 3\n" * 60 + CLEAN + "# end\n",
    "commented header": "# " + CLEAN,
    "comment within": inserted(3, "# checked"),
    "commented row": inserted(3, "# 1,2,3,wren"),
    "blank rows": "\n" + inserted(3, "\n,,,") + ",,,\n\n",
    "blank under header": inserted(1, ""),
    "margins": each_line(",,{},{},{},{},,"),
    "rows end in a separator": HEADER + ROWS.replace("\n", ",\n"),
    "header ends in a separator": HEADER.replace("\n", ",\n") + ROWS,
    "units": inserted(1, "g,mm,mm,"),
    "units in brackets": inserted(1, "(stone),[span],(hand),-"),
    "no units": inserted(1, "-,-,-,"),
    "minus last": CLEAN.replace("-2", "2-"),
    "padded with nul": CLEAN.replace("tit", "tit\0"),
    "header as numpy writes it": "# " + CLEAN.replace(",", " "),
    "row called units": inserted(1, "Units,span,hand,word"),
    "scribbles at the side": each_line("{},{},{},{},,,").replace("6,tit,,,", "6,tit,,mean,4.5"),
    "untitled mean": CLEAN + ",,,\n244.35,17.2,4.85,\n",
    "footnote as wide as the table": CLEAN + "\nMeans, n = 3, see text, page 2\n",
    "groups above": "Body,Feathers,,\n" + CLEAN,
    "label name above": "Body,Feathers,,kind\nmass,wing,tail,\n" + ROWS,
    "descriptions": inserted(1, "Body mass at dawn,Wing chord,Tail length,Common name"),
    "header again": inserted(3, LINES[0]),
    "section": inserted(3, "Second visit,,,"),
    "total": CLEAN + "1221.75,86,24.25,Total\n",
    "total in a numeric column": CLEAN + "Total,86,24.25,\n",
    "untitled total": CLEAN + "1221.75,86,24.25,\n",
    "total on top": inserted(1, "1221.75,86,24.25,All"),
    "subtotal": inserted(3, "7.75,39,13.25,Subtotal"),
    "statistics": CLEAN + "\n244.35,17.2,4.85,Mean\n534.5,11.7,3.4,SD\n3.5,-2,0.5,Min\n",
    "footnotes": CLEAN + "\nSource: field book, page 3\nn,5\n",
    "padded footnote": CLEAN + "* estimated,,,\n",
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "gzip": gzip.compress(CLEAN.encode(), mtime=0),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("way", SAME)
def test_every_way_of_saving_gives_the_same_table(read, way):
    table = read(SAME[way], "KIND")
    assert table.features == ["mass", "wing", "tail"]
    assert table.values.tolist() == VALUES
    assert list(table.labels) == KINDS
    assert read(SAME[way]).values.tolist() == VALUES


def test_a_clean_file_needs_no_remark(read):
    assert read(CLEAN, "kind").remarks == ()


def test_what_is_left_out_is_reported(read):
    remarks = " ".join(read("Birds\n" + SAME["total"] + "Source: me\n", "kind").remarks)
    assert all(part in remarks for part in ["'Birds'", "line 8", "line 9"])


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(SAME["gzip"])))
    assert read_table("-", "kind").values.tolist() == VALUES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", ["Größe", "µg", "São Paulo", "espèce", "T °C", "a – €"])
def test_unicode_text_is_decoded(read, name, encoding):
    assert read(CLEAN.replace("mass", name).encode(encoding)).features[0] == name


@pytest.mark.parametrize(
    ("name", "encoding"), [("вес", "cp1251"), ("T °C", "cp1252"), ("długość", "cp1250")]
)
def test_a_code_page_is_never_guessed(read, name, encoding):
    content = CLEAN.replace("mass", name).encode(encoding)
    with pytest.raises(SimnetError, match=f"not Unicode text: line 1 .*encoding=.*{encoding}"):
        read(content)
    assert read(content, encoding=encoding).features[0] == name


@pytest.mark.parametrize("title", ["", "Birds\n\n", "# a, b\n"])
def test_no_header(read, title):
    table = read(title + ROWS, label=4)
    assert table.values.tolist() == VALUES
    assert list(table.labels) == KINDS


def test_two_header_rows_are_joined_where_names_repeat(read):
    table = read("Sepal,,Petal,,\nlength,width,length,width,kind\n1.5,2,3,4,a\n5,6,7,8,b\n", "kind")
    assert table.features == ["Sepal length", "Sepal width", "Petal length", "Petal width"]


@pytest.mark.parametrize("corner", ["", '"" '])
def test_row_names_as_r_writes_them(read, corner):
    table = read(corner + '"a" "b c"\n"x 1" 1.5 2\n"x 2" 3 4\n')
    assert (list(table.ids), table.features) == (["x 1", "x 2"], ["a", "b c"])


def test_lined_up_text_with_spaces_in_cells(read):
    table = read(
        "name         body mass  wing\nBlue tit     11.5       63\nWren         9          47\n"
    )
    assert (list(table.ids), table.features) == (["Blue tit", "Wren"], ["body mass", "wing"])


@pytest.mark.parametrize(
    ("header", "first", "features"),
    [
        ("sample,400,402,404", "s{},", ["400", "402", "404"]),
        ("oil,2001,2002,2003", "s{},", ["2001", "2002", "2003"]),
        ("oil,1990,2001,2003", "s{},", ["1990", "2001", "2003"]),
        (",17,4,230", "s{},", ["17", "4", "230"]),
        (",0,1,2", "{},", ["0", "1", "2"]),
        ("0,1,2", "", ["0", "1", "2"]),
        ("Spectra\n\nid,400.5,402.1,404.9", "{},", ["400.5", "402.1", "404.9"]),
    ],
)
def test_numbers_as_column_names(read, header, first, features):
    rows = ["0.5,0.1,0.3", "0.2,0.9,0.4", "0.7,0.6,0.8"]
    table = read("\n".join([header, *(first.format(at) + row for at, row in enumerate(rows))]))
    assert table.features == features
    assert table.values[:, 0].tolist() == [0.5, 0.2, 0.7]


def test_an_unclear_first_row_is_settled_by_header(read):
    text = "17,4,230,8\n0.5,0.1,0.3,1.5\n0.2,0.9,0.4,2.5\n"
    with pytest.raises(SimnetError, match="header=1 or header='none'"):
        read(text)
    assert (len(read(text, header=1)), len(read(text, header="none"))) == (2, 3)


def test_stacked_names_as_pandas_writes_them(read):
    table = read(",A,A,B\n,x,y,x\nid,,,\nr1,1.5,2,3\nr2,4,5,6\n")
    assert (table.features, list(table.ids), table.id_name) == (
        ["A x", "A y", "B x"],
        ["r1", "r2"],
        "id",
    )


def test_one_column(read):
    assert read("body mass\n1.5\n2\n7\n").features == ["body mass"]
    assert read("mass\n1,5\n2,25\n", separator=";").values.tolist() == [[1.5], [2.25]]


def test_repeated_names_stay_apart(read):
    assert read("a,a,b\n1.5,2,3\n4,5,6\n").features == ["a", "a (2)", "b"]


def test_rows_without_numbers_are_still_entities(read):
    table = read("name,a,b,kind\nv,,,x\nw,1,2,x\nx,NA,NA,y\ny,3,4,y\nz,,,\n", "kind")
    assert list(table.ids) == list("vwxyz")
    assert table.gaps.tolist() == [2, 0, 2, 0, 2]


def test_entities_named_like_summaries_are_kept(read):
    table = read("name,a,b\nAnn,1.5,2\nTotal,9,1\nBob,3,7\nSD,4,4.5\nMax,2,3\n")
    assert list(table.ids) == ["Ann", "Total", "Bob", "SD", "Max"]


def test_ids_may_start_with_a_hash(read):
    assert list(read("#id,a,b\n#1,1.5,2\n#2,3,4\n").ids) == ["#1", "#2"]


def test_line_breaks_in_cells(read):
    table = read('"body\nmass",b,note\n1.5,2,"one,\ntwo"\n3,4,x\n')
    assert (table.features, table.ids[0]) == (["body mass", "b"], "one,\ntwo")


def test_rows_may_leave_out_their_last_text(read):
    assert read("a,b,note\n1.5,2\n3,4,odd\n5,6\n").values.tolist() == [[1.5, 2], [3, 4], [5, 6]]


@pytest.mark.parametrize("marks", [",.", ";,"])
@pytest.mark.parametrize("shape", [(3000, 3), (12, 2500)])
def test_a_large_file_is_read_like_a_small_one(read, marks, shape):
    values = np.random.default_rng(0).normal(size=shape)
    values[-5, -2] = np.nan
    rows = [",".join(map(repr, row)).replace("nan", "nd") for row in values.tolist()]
    names = ",".join(f"v{at}" for at in range(shape[1]))
    text = "\n".join(["Title", names, *rows, "", "Source: me"])
    table = read(text.translate(str.maketrans(",.", marks)))
    np.testing.assert_array_equal(table.values, values)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        ("a,b\nx,y\nz,w\n", "No numeric column"),
        (CLEAN.replace("21", "2l"), r"'wing'.* line 3 has '2l'"),
        (CLEAN.replace("3.5", "<0.1"), r"'mass'.* line 2 has '<0.1'"),
        (inserted(2, "lost,lost,lost,tit"), "line 3 has 'lost'"),
        (inserted(1, "lost,lost,lost,tit"), "line 2 has 'lost'"),
        (CLEAN + "lost,lost,lost,tit\n", "line 7 has 'lost'"),
        (CLEAN + "\nx,y,z,sort\n1,2,3,a\n4,5,6,b\n", "line 8 has 'x'"),
        (CLEAN.replace("21", "inf"), "'wing' holds infinity in line 3"),
        (CLEAN.replace("4.25", "4,25"), "Line 3 has 5 cells"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cells"),
        ("a,b,c\n1,2,3\n6,7,8\n4,5", "Line 4 has 2 cells"),
        (CLEAN.replace(".", ";").replace(";", ",").replace("6,", "6,0,"), "cells"),
        (CLEAN.replace("tit", '"tit', 1), "quote"),
        ("body mass wing span\n1.5 2\n3 4\n5 6\n", "quotes around names"),
        ("mass\n1,5\n2,25\n3,5\n", "separator="),
        ("<html><body><table></table></body></html>", "web page"),
        (bytes(range(256)) * 4, "encoding="),
        (SAME["gzip"][:-12], "cut short"),
    ],
)
def test_bad_files_get_a_message_that_names_the_cause(read, text, message):
    with pytest.raises(SimnetError, match=message):
        read(text)


@pytest.mark.parametrize(
    "option",
    [
        {"header": 0},
        {"header": 99},
        {"decimal": "x"},
        {"separator": "ab"},
        {"encoding": "rot13"},
        {"sheet": 1},
    ],
)
def test_bad_options_are_named(read, option):
    with pytest.raises(SimnetError, match=next(iter(option))):
        read(CLEAN, **option)


def test_only_local_files_are_read(tmp_path):
    cases = {tmp_path / "none.csv": "no file", tmp_path: "folder", (tmp_path / "a").as_uri(): "URL"}
    for path, message in cases.items():
        with pytest.raises(SimnetError, match=message):
            read_table(path)
