"""Run the benchmarks: ``python -m tests.benchmarks [NAME ...] [--scale 0.1]``."""

import argparse
import importlib
import pkgutil

import tests.benchmarks
from tests.benchmarks.harness import BENCHMARKS

for module in pkgutil.iter_modules(tests.benchmarks.__path__):
    if module.name.startswith("bench_"):
        importlib.import_module(f"tests.benchmarks.{module.name}")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("names", nargs="*", help=f"default: all of {', '.join(BENCHMARKS)}")
parser.add_argument("--scale", type=float, default=1.0, help="multiplies the row counts")
arguments = parser.parse_args()
if unknown := set(arguments.names) - set(BENCHMARKS):
    parser.error(f"unknown benchmark {', '.join(unknown)}; choose from {', '.join(BENCHMARKS)}")

for name in arguments.names or BENCHMARKS:
    print(f"\n## {name}\n\n| work | simnet | peers | speed-up | note |\n|---|---|---|---|---|")
    for result in BENCHMARKS[name](arguments.scale):
        print(result.row(), flush=True)
