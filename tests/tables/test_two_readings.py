"""Files that can be read in two ways stop with a message, and each option that it names works."""

import pandas as pd
import pytest

import simnet as sn
from simnet import SimnetError


@pytest.mark.parametrize(
    "cells", [(1.5, -999, 2, 3), (4, -9999, -12, 8), (3, 99, 99, 1), (40, -99.9, 7, 1)]
)
def test_a_code_for_missing_values_or_a_measurement(read, cells):
    frame, code = pd.DataFrame({"a": cells, "b": [0.5, 1.5, 7.5, 2]}), cells[1]
    for make in (
        lambda **own: read(frame.to_csv(index=False), **own),
        lambda **own: sn.as_table(frame, **own),
    ):
        with pytest.raises(
            SimnetError, match=rf"'a', (line 3|row 1) has {code},.*gaps={code}.*numbers={code}"
        ):
            make()
        assert make(gaps=code).gaps.sum() == cells.count(code)
        assert make(numbers=code).values[:, 0].tolist() == list(cells)


@pytest.mark.parametrize("cells", [(-999, -870, 40, 5), (3, 99, 0, 1), (99, 99, 60, 5)])
def test_nines_among_their_like_are_numbers(cells):
    assert sn.as_table(pd.DataFrame({"a": cells})).values.ravel().tolist() == list(cells)


@pytest.mark.parametrize("spelling", ["ND", "n.d.", "not detected"])
def test_not_detected_or_not_determined(read, spelling):
    text = f"Cu,Pb\n1.5,30\n2,{spelling}\n4,50\n"
    table = read(text)
    for call in sn.build_network, sn.normalize, sn.similarity_matrix, sn.compare, sn.discover:
        with pytest.raises(SimnetError, match=f"'Pb', line 3 has '{spelling}'.*'zero'.*gaps="):
            call(table)
    with pytest.raises(SimnetError, match="line 3"):
        sn.fit_normalization(table[[0, 2]]).apply(table)
    assert sn.normalize(table, "none", "zero").values[1, 1] == 0
    assert sn.normalize(table, "none", "neighbours").values[1, 1] == 40
    assert sn.normalize(read(text, gaps=spelling), "none").values[1, 1] == 40
    assert sn.build_network(read(text, exclude="Pb")).n_nodes == 3


@pytest.mark.parametrize(("separator", "other"), [(",", "2"), ("\t", "2"), (",", "2.5")])
def test_a_decimal_comma_or_a_list_of_answers(read, separator, other):
    text = f'a|b\n{other}|1\n5|"1,3"\n3|2\n4|"4,2"\n'.replace("|", separator)
    with pytest.raises(
        SimnetError, match=r"'b', line 3, '1,3' may be the number 1.3.*decimal=.*exclude="
    ):
        read(text)
    assert read(text, exclude="b").features == ["a"]
    assert read(text, decimal=",", features="b").values.ravel().tolist() == [1, 1.3, 2, 4.2]


PROTEINS = (
    "Protein,Mass [kDa],Score,LFQ intensity a,LFQ intensity b\nP1,46.9,5,300,320\nP2,19,7,0,40\n"
)


def test_annotations_or_entities(read):
    with pytest.raises(SimnetError, match=r"'Mass \[kDa\]', 'Score' may be.*'LFQ intensity \*'"):
        read(PROTEINS, transpose=True)
    with pytest.raises(SimnetError, match="'Start', 'm/z' may be entities"):
        read("peak,Start,m/z,s1,s2\np,10,150.5,1,2\nq,30,161.5,3,4\n", transpose=True)
    assert len(read(PROTEINS, transpose=True, features="*")) == 4
    metadata = pd.DataFrame({"sample": ["b", "a"], "diet": ["fat", "lean"]})
    table = read(PROTEINS, "diet", features="LFQ intensity *", transpose=True, metadata=metadata)
    assert (table.values.tolist(), table.features) == ([[300, 0], [320, 40]], ["P1", "P2"])
    assert list(table.labels) == ["lean", "fat"]


STRANGERS = pd.DataFrame({"sample": ["x", "y", "z"], "diet": "fat"})


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("gene,s1,s2\nA,1,2\nB,3,4\n", {"transpose": True, "metadata": STRANGERS}),
        ("1.5,2\n3,4\n", {"transpose": True, "metadata": STRANGERS}),
        ("gene,s1,s2\nA,1,2\nB,3,4\n", {"id": "gene", "metadata": STRANGERS}),
        ("gene,s1,s2\nA,1,2\nB,3,4\n", {"transpose": True, "label": "kind"}),
        ("a,b\nx,y\nz,w\n", {"transpose": True}),
        ("a,b\nx,y\nz,w\n", {"features": "*"}),
        ("a,b\n1,2\n3,4,5\n6,7\n", {"separator": ","}),
        ("a b c\n1 2\n3 4\n5 6\n", {"separator": "space"}),
        ("1,2\n3,4\n", {"header": "none", "label": "kind"}),
        ("1,2\n3,4\n", {"header": 9}),
        ("é,b\n1,2\n".encode("cp1252"), {"encoding": "utf-8"}),
    ],
)
def test_no_message_advises_an_option_that_was_given(read, text, options):
    with pytest.raises(SimnetError) as refusal:
        read(text, **options)
    assert not [name for name in options if f"--{name}" in str(refusal.value)]
