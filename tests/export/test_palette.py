import re
from itertools import combinations

import numpy as np

from simnet.core.palette import GREY, colors_of, palette


def test_colours_are_distinct_and_keep_their_places():
    assert palette(0) == []
    assert len(set(palette(256)) - {GREY}) == 256
    assert all(re.fullmatch("#[0-9a-f]{6}", colour) for colour in palette(256))
    assert palette(1000)[:20] == palette(20)
    assert len(palette(1000)) == 1000


def test_none_is_grey():
    assert colors_of(np.array([-1, -1])) == [GREY, GREY]


def test_twenty_colours_differ_without_the_red_green_axis():
    # A cruder model of red-green blindness than the palette's own: the two channels are one.
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in palette(20)]) / 255
    seen = np.column_stack([np.sqrt(rgb[:, :2] ** 2 @ [0.3, 0.7]), rgb[:, 2]])
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 0.05
