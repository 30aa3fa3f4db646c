import json
from dataclasses import dataclass

import pandas as pd
import pytest

from simnet import datasets
from simnet.cli import main


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} in JSON"))

    @property
    def prose(self):
        """The results, however they were wrapped."""
        assert self.status == 0, self.err
        return " ".join(self.out.split())

    @property
    def refusal(self):
        """The one message of a command that stopped on bad input."""
        assert (self.status, self.out) == (2, "")
        (message,) = [line for line in self.err.splitlines() if line.startswith("Error: ")]
        return message


@pytest.fixture
def simnet(capsys, monkeypatch, tmp_path):
    """Run a command in this process, in a folder that holds wine.csv."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    wine = datasets.wine()
    frame = pd.DataFrame(wine.values, columns=wine.features).assign(cultivar=wine.labels)
    frame.to_csv("wine.csv", index=False)

    def run(words, *more):
        with pytest.raises(SystemExit) as stop:
            main([*words.split(), *map(str, more)])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
