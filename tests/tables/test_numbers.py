import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from simnet import SimnetError
from simnet.tables import read_table


def column(*cells, separator="\t"):
    rows = [separator.join([cell, str(at * at % 7)]) for at, cell in enumerate(cells)]
    return "\n".join([f"a{separator}b", *rows])


@pytest.mark.parametrize(
    "gap",
    [
        "",
        " ",
        "NA",
        "n/a",
        "N.A.",
        "NaN",
        "null",
        "None",
        "?",
        "-",
        "—",
        ".",
        "nd",
        "#N/A",
        "#DIV/0!",
        "#VALUE!",
        "#NAME?",
        "#NV",
        "#¡VALOR!",
        "Err:502",
    ],
)
def test_missing_values(read, gap):
    np.testing.assert_array_equal(read(column("1.5", gap, "3")).values[:, 0], [1.5, np.nan, 3])


def test_missing_values_of_the_users_own(read):
    table = read(column("1.5", "-999.0", "bdl", "2"), gaps=[-999, "bdl"])
    np.testing.assert_array_equal(table.values[:, 0], [1.5, np.nan, np.nan, 2])


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["7.1%", "50 %", "100%"], [0.071, 0.5, 1]),
        (["$1,200.50", "-$3", "($4)"], [1200.5, -3, -4]),
        (["1.200,50 €", "3 €"], [1200.5, 3]),
        (["12.5 kg", "3 kg"], [12.5, 3]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1.234", "1.234.567"], [1234, 1234567]),
        (["1,234", "0,567"], [1.234, 0.567]),
        (["1.234", "2.567"], [1.234, 2.567]),
        (["12,34,567", "5"], [1234567, 5]),
        (["+.5", "5.", "'2.5", '="3"'], [0.5, 5, 2.5, 3]),
        (["TRUE", "false", "True"], [1, 0, 1]),
        (["0.000000000000000000001234", "1e-200"], [1.234e-21, 1e-200]),
    ],
)
def test_spellings(read, cells, values):
    assert read(column(*cells)).values[:, 0].tolist() == values


def test_other_columns_settle_the_decimal_mark(read):
    assert read("a;b\n1.234;0,5\n2.500;1,5\n").values[:, 0].tolist() == [1234, 2500]
    assert read("a;b\n1,234;0.5\n2,500;1.5\n").values[:, 0].tolist() == [1234, 2500]
    assert read("a;b\n1,234;0,5\n2,500;1,5\n").values[:, 0].tolist() == [1.234, 2.5]


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)]
)
def test_an_ambiguous_mark_is_settled_by_decimal(read, cell, point, comma):
    text = column(cell, "987", separator=";")
    with pytest.raises(SimnetError, match=r"line 2.*decimal="):
        read(text)
    assert read(text, decimal=".").values[0, 0] == point
    assert read(text, decimal=",").values[0, 0] == comma
    assert read(text, exclude="a").features == ["b"]


@pytest.mark.parametrize(
    "cells",
    [
        ("1.5", "2,5", "3.5"),
        ("1 kg", "2 g", "3 kg"),
        ("1", "2 kg", "3"),
        ("<0.1", "<0.2", "0.5"),
        ("5%", "0.2", "7%"),
        ("bdl", "bdl", "bdl", "0.5", "0.7"),
        ("1.5 ± 0.1", "2.5 ± 0.2", "3 ± 1"),
    ],
)
def test_spoilt_measurements_are_never_dropped_silently(read, cells):
    with pytest.raises(SimnetError, match="Column 'a' should hold numbers"):
        read(column(*cells))


@st.composite
def saved_tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, columns = draw(st.integers(3, 25)), draw(st.integers(2, 6))
    values = rng.normal(size=(rows, columns)) * 10.0 ** rng.integers(-8, 8, size=columns)
    values[1:, 1:][rng.random((rows - 1, columns - 1)) < 0.15] = np.nan
    separator, decimal = draw(st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|.", " .", ",,"]))
    gap = draw(st.sampled_from(["NA", "?", "#N/A"] + [""] * (separator != " ")))
    spelling = draw(st.sampled_from(["", ".17e", ","]))
    marks = str.maketrans(".,", ",.") if decimal == "," else {}
    ids = [f"{row * 7:04}" for row in range(rows)]
    kinds = rng.choice(["a b", 'say "x"', "c,d;e", "é"], rows).tolist()
    text = io.StringIO()
    ending = draw(st.sampled_from(["\n", "\r\n", "\r"]))
    text.write(draw(st.sampled_from(["", "Table 1\n\n", "# note\n"])).replace("\n", ending))
    quoting = draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]))
    writer = csv.writer(text, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerow(["id", *(f"f{at}" for at in range(columns)), "kind"])
    for name, row, kind in zip(ids, values.tolist(), kinds, strict=True):
        cells = [gap if np.isnan(x) else format(x, spelling).translate(marks) for x in row]
        writer.writerow([name, *cells, kind])
    encoding = draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
    return text.getvalue().encode(encoding), values, ids, kinds


@settings(max_examples=80)
@given(saved_tables())
def test_random_tables_in_random_dialects_come_back_exactly(tmp_path_factory, saved):
    content, values, ids, kinds = saved
    file = tmp_path_factory.getbasetemp() / "random.txt"
    file.write_bytes(content)
    table = read_table(file, "kind")
    np.testing.assert_array_equal(table.values, values)
    assert (list(table.ids), list(table.labels)) == (ids, kinds)


def test_missing_values_of_the_users_own_in_formats_without_text(read):
    file = io.BytesIO()
    np.save(file, np.array([[1, -999.0], [2, 3]]))
    market = "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 -999\n2 1 2\n"
    for content in file.getvalue(), market:
        assert read(content, gaps=-999).gaps.tolist() == [1, 0]


def test_a_missing_value_of_the_users_own_with_a_decimal_comma(read):
    table = read("a;b\n1,5;2\n-1,5;3\n2,5;7\n", decimal=",", gaps="-1,5")
    np.testing.assert_array_equal(table.values[:, 0], [1.5, np.nan, 2.5])


def test_the_zeros_of_a_sparse_table_cannot_be_missing(read):
    market = "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 5\n2 1 2\n"
    with pytest.raises(SimnetError, match="stores no zeros"):
        read(market, gaps=0)
