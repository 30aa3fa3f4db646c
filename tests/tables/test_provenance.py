"""What a table remembers of its file."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import simnet as sn
from simnet.tables import as_table, take_column


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "it's birds.csv"
    path.write_text("Survey\n\nmass,wing,nest,kind\n1.5,2,7,a\n2.5,3,7,b\n\n4.5,1,9,a\n3.5,8,9,b\n")
    return path


def test_rows_are_numbered_as_a_spreadsheet_shows_them(file):
    table = sn.read_table(file)
    assert table.provenance.name == "it's birds.csv"
    assert table.provenance.numbers(table.ids).tolist() == [4, 5, 7, 8]
    assert table.provenance.numbers(table[2:].ids).tolist() == [7, 8]


def test_the_call_reads_the_same_table(file):
    table = sn.read_table(file, "kind", exclude=["wing"], gaps=[-999])
    again = eval(table.provenance.call, {"sn": sn})
    assert (again.features, again.label_name) == (table.features, "kind")
    assert table.provenance.gives(again)


def test_a_changed_table_is_not_taken_for_the_file(file):
    table = sn.read_table(file, features=["mass", "wing", "nest"])
    keyed, gives = take_column(table, "nest", "group")[0], table.provenance.gives
    assert gives(as_table(table, "kind"))
    assert gives(keyed, ["Nest"])
    changed = [
        keyed,
        table[::-1],
        table[1:],
        replace(table, values=np.log(table.values)),
        as_table(table, pd.Series(list("aabb"), name="kind")),
    ]
    assert [gives(one) for one in changed] == [False] * 5
