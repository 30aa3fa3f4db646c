"""The compact displays in notebooks."""

import numpy as np
import pandas as pd
from lxml import html
from scipy.sparse import csr_array

import simnet as sn
from simnet.tables import as_table


def rows(page):
    return [[cell.text_content() for cell in row] for row in page.iter("tr")]


def test_a_table_shows_its_corner_and_counts_the_rest():
    values = np.arange(3000.0).reshape(100, 30)
    values[0, 1] = np.nan
    for given in (values, csr_array(values)):
        page = html.fromstring(as_table(given, ["a", None] * 50)._repr_html_())
        assert [row[:4] for row in rows(page)[1:3]] == [["0", "a", "0", ""], ["1", "", "30", "31"]]
        assert "8 of 100 rows, 12 of 32 columns" in page.text_content()


def test_a_partition_shows_its_sizes_and_members():
    partition = sn.Partition(np.array([0, 1, 0]), np.array(["a", "b", "c"]))
    page = html.fromstring(partition._repr_html_())
    assert rows(page)[1:] == [["0", "2", "a, c"]]
    assert "1 community and 1 lone node" in page.text_content()


def test_users_text_stays_text():
    text = "<script>$x$</script>"
    frame = pd.DataFrame({f"{text}1": [1.0, 2, 3], text: text}, [f"{text}{n}" for n in "abc"])
    table = as_table(frame, text)
    network = sn.build_network(table)
    for result in (table, network, sn.find_communities(network)):
        page = html.fromstring(result._repr_html_())
        assert text in page.text_content()
        assert page.find(".//script") is None
        assert all(piece.count("$") < 2 for piece in page.itertext())
