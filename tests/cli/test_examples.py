"""The commands in the README, the manual and the tutorials run as written."""

import re
from pathlib import Path

import pandas as pd
import pytest

from simnet import datasets

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("tutorials/*.md"))]
COMMANDS = [
    words
    for page in PAGES
    for block in re.findall(r"^```sh\n(.*?)^```", page.read_text(encoding="utf-8"), re.S | re.M)
    for words in re.findall(r"^simnet (.*)", block, re.M)
    if not re.search("--device|--scheduler", words)  # Those need a GPU or a cluster.
]


def test_every_command_has_an_example():
    names = {words.split()[0] for words in COMMANDS}
    assert names == {
        "demo",
        "inspect",
        "build",
        "compare",
        "discover",
        "communities",
        "assign",
        "methods",
    }


@pytest.mark.parametrize("words", dict.fromkeys(COMMANDS))
def test_it_runs_and_writes_its_files(simnet, words):
    table = datasets.two_categories()[::4]
    frame = pd.DataFrame(table.values, columns=table.features).assign(category=table.labels)
    for name in ("two-categories.csv", "yours.csv"):
        frame.to_csv(name, index=False)
    if words.startswith(("communities", "assign")):
        simnet("build two-categories.csv --label category -o network.simnet -o network.gexf")
    done = simnet(words)
    assert done.status == 0, done.err
    assert all(Path(name).stat().st_size for name in re.findall(r"-o (\S+)", words))
