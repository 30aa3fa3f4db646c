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


def test_every_colour_shows_on_white():
    # The contrast ratio of WCAG 2. A pale yellow has 1.3.
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in palette(256)]) / 255
    luminance = ((rgb + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722]
    assert (1.05 / (luminance + 0.05)).min() > 2


def test_past_seven_categories_the_largest_get_the_first_colours():
    assert colors_of(np.array([*range(7), 6]))[:7] == palette(7)
    assert colors_of(np.array([*range(8), 7, 7, 3, -1]))[-3:] == [*palette(2), GREY]


def test_none_is_grey():
    assert colors_of(np.array([-1, -1])) == [GREY, GREY]


def test_twenty_colours_differ_without_the_red_green_axis():
    # A cruder model of red-green blindness than the palette's own: the two channels are one.
    rgb = np.array([list(bytes.fromhex(colour[1:])) for colour in palette(20)]) / 255
    seen = np.column_stack([np.sqrt(rgb[:, :2] ** 2 @ [0.3, 0.7]), rgb[:, 2]])
    assert min(np.linalg.norm(a - b) for a, b in combinations(seen, 2)) > 0.05
