import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import lacking, network_of_edges


@pytest.fixture(scope="session")
def gephi_lite():
    """A function that reads a file with Gephi Lite's parsers."""
    here = Path(__file__).parent
    if not (shutil.which("node") and (here / "node_modules").is_dir()):
        lacking("needs Node.js and: npm install --prefix tests/export --no-package-lock")

    def parse(path):
        command = ["node", here / "gephi_lite.js", path]
        return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)

    return parse


@pytest.fixture
def awkward():
    """A network whose ids, column names and values test every kind of escaping."""
    return network_of_edges(
        6,
        [(0, 1, 0.1 + 0.2), (0, 2, 1.0), (1, 3, 1e-7), (3, 4, 1 / 3), (4, 4, 2.5)],
        ids=['a<b & "c"', "é", "007", "two\r\nlines,\tand; more ", "=C:\\new\\", "日本 🙂"],
        labels=["x", "y", "x", None, "y", "]]>"],
        attributes={
            'mass <g> & "more"': [1.0, np.nan, 1e-7, 1e22, -0.5, 2 / 3],
            "count": pd.array([1, None, 2**40, -4, 5, 6], dtype="Int64"),
            "wild": np.array([True, False, True, True, False, False]),
            "note": np.array(["'=a", "-", "@b", "c\\d", "+1 more", "f"]),
        },
    )
