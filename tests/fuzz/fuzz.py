"""Feed damaged tables and method strings to simnet: only SimnetError may come out.

Run ``python -m tests.fuzz.fuzz --runs 5000 --seed 0``. Failing tables are kept in a temporary
folder.
"""

import argparse
import importlib
import random
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import numpy as np

from simnet.core.errors import SimnetError
from simnet.core.methods import Family
from simnet.tables import read_table
from tests.tables.test_formats import FRAME, VALUES, saved
from tests.tables.test_layouts import SAME

PIECES = [
    *",;\t |\n\r\"'#%\\{}()-.0\0é", "\n\n", "NA", "inf", "1e999", "1,234", "Total", "kind", "id",
    "TRUE", "5 kg", "9" * 30, "@data", "sep=", "\ufeff",
]  # fmt: skip
OPTIONS = {
    "label": ["kind", 1, "mass"],
    "id": ["id", "mass", 1],
    "features": ["wing", ["a", "b"], []],
    "exclude": ["tail", "a"],
    "transpose": [True],
    "header": [1, 2, "none"],
    "separator": [",", " ", "tab"],
    "decimal": [",", "."],
    "gaps": [0, "tit"],
    "encoding": ["utf-16", "latin-1"],
}
PACKAGES = ["normalization", "similarity", "sparsification", "community", "layout"]
ARGUMENTS = [
    *":,=+ -_.",
    "0",
    "1",
    "-1",
    "0.5",
    "15",
    "1e999",
    "nan",
    "true",
    "9" * 5000,
    "²",
    "\0",
]


def samples():
    return [
        *(text.encode() if isinstance(text, str) else text for text in SAME.values()),
        *[b"gene\ts1\ts2\nkind\ta\tb\ng1\t1\t2\n", b"a\n1\n", b"1 2\n3 4\n", b",0,1\n0,.5,2\n"] * 4,
        *[b"@relation r\n@attribute a real\n@attribute kind {x,y}\n@data\n1,x\n{0 2}\n"] * 3,
        *[b"%%MatrixMarket matrix coordinate real general\n2 2 2\n1 1 1.5\n2 2 3\n"] * 3,
        saved(lambda file: np.save(file, VALUES)),
        saved(FRAME.to_parquet),
        saved(FRAME.to_excel),
    ]


def damaged(data, rng):
    for _ in range(rng.randrange(5)):
        at, piece = rng.randrange(len(data) + 1), rng.choice(PIECES).encode()
        lines = data.splitlines(keepends=True)
        data = rng.choice(
            [
                data[:at] + piece + data[at:],
                data[:at] + piece + data[at + len(piece) :],
                data[:at] + data[at + rng.randrange(12) :],
                data[:at],
                data.replace(rng.choice(PIECES).encode(), piece),
                b"".join(rng.choices(lines, k=len(lines))),
            ]
        )
    return data


def table_cases(rng, runs):
    folder, originals = Path(tempfile.mkdtemp(prefix="simnet-fuzz-")), samples()
    for run in range(runs):
        file = folder / str(run)
        file.write_bytes(damaged(rng.choice(originals), rng))
        choices = OPTIONS | {"metadata": [file]}
        options = {
            name: rng.choice(values) for name, values in choices.items() if rng.random() < 0.1
        }
        if failure := attempt(read_table, file, **options):
            yield failure, f"{file} {options}"
        else:
            file.unlink()


def method_cases(rng, runs):
    modules = [importlib.import_module(f"simnet.{name}") for name in PACKAGES]
    families = [
        item for module in modules for item in vars(module).values() if isinstance(item, Family)
    ]
    print("Method families:", ", ".join(family.role for family in families))
    for _ in range(runs):
        family = rng.choice(families)
        method = rng.choice(list(family))
        words = [f"{field.name}=" for field in method.parameters()] * 4 + [
            f"+{rng.choice(list(family)).name}"
        ] * 3
        text = (
            method.name
            + rng.choice(["", ":", ":"])
            + "".join(rng.choices(ARGUMENTS + words, k=rng.randrange(5)))
        )
        if failure := attempt(require_round_trip, family, text):
            yield failure, f"{family.role} {text[:80]!r}"


def require_round_trip(family, text):
    method = family.parse(text)
    assert family.parse(str(method)) == method


def attempt(function, *arguments, **options):
    """Describe whatever comes out, other than a result or a SimnetError."""
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            function(*arguments, **options)
    except SimnetError:
        return None
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        frame = [
            frame
            for frame in frames
            if "simnet" in Path(frame.filename).parts or frame is frames[0]
        ][-1]
        return (
            f"{Path(frame.filename).name}:{frame.lineno} {type(error).__name__}: {str(error)[:60]}"
        )
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    rng = random.Random(given.seed)
    failures = dict([*table_cases(rng, given.runs), *method_cases(rng, 10 * given.runs)])
    for failure, case in failures.items():
        print(failure, "<-", case)
    print(
        f"{given.runs} tables, {10 * given.runs} method strings, {len(failures)} kinds of failure"
    )
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
