"""The tables of the sweep, and how one of its races is run."""

import logging
import tempfile
import warnings
from functools import cached_property, wraps
from pathlib import Path

import numpy as np
import pandas as pd

import simnet as sn
from tests.benchmarks.harness import Result, benchmark, seconds

SHAPES = [(150, 5), (5_000, 20), (100, 20_000), (200_000, 10)]
#: Past this many rows, a race is not warmed up again, and peers that take minutes are left out.
MANY = 20_000


class Case:
    """A table of six unequal categories, with skewed, counted and plain columns on mixed scales."""

    def __init__(self, rows, width, folder):
        rng = np.random.default_rng(rows + width)
        self.labels = rng.choice(list("abcdef"), rows, p=[0.35, 0.25, 0.15, 0.1, 0.1, 0.05])
        centres = rng.normal(size=(6, width))[np.unique(self.labels, return_inverse=True)[1]]
        values = centres + 0.8 * rng.normal(size=(rows, width))
        values[:, 0::3] = np.exp(values[:, 0::3])
        values[:, 1::3] = rng.poisson(np.exp(1 + values[:, 1::3] / 2))
        values[:, 2::3] += 10
        self.values = (values * 10.0 ** rng.integers(-1, 3, width)).round(4)
        self.rows, self.name, self.folder = rows, f"{rows:,} x {width:,}", Path(folder)
        self.is_small = rows <= MANY

    @cached_property
    def frame(self):
        return pd.DataFrame(self.values).add_prefix("x").assign(label=self.labels)

    @cached_property
    def csv(self):
        self.frame.to_csv(path := self.folder / "table.csv", index=False)
        return path

    @cached_property
    def scaled(self):
        return sn.normalize(self.values)

    @cached_property
    def network(self):
        return sn.build_network(self.values, self.labels)

    @cached_property
    def partition(self):
        return sn.find_communities(self.network, "leiden")

    @cached_property
    def positions(self):
        return sn.compute_layout(self.network)

    def race(self, work, ours, peers=(), slow_peers=(), floor=1):
        """``slow_peers`` run only on small tables."""

        def timed(function):
            return seconds(function, None if self.is_small else lambda: None, budget=1)

        rivals = dict(peers) | (dict(slow_peers) if self.is_small else {})
        times = {name: timed(rival) for name, rival in rivals.items()}
        return Result(f"{work}, {self.name}", timed(ours), times, floor)


def on_every_shape(races):
    """Make a benchmark of a generator of races, which takes a Case."""

    @wraps(races)
    def run(scale):
        logging.getLogger("simnet").setLevel(logging.ERROR)
        for rows, width in SHAPES:
            with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
                yield from races(
                    Case(max(int(rows * scale), 100) if rows > MANY else rows, width, folder)
                )

    return benchmark(run)
