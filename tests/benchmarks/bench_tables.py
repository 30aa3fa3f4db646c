"""Reading a large clean CSV, beside pandas."""

import tempfile
from pathlib import Path

from simnet.tables import read_table
from tests.benchmarks.harness import Result, benchmark, clustered, in_process, seconds


def write_csv(file, rows, decimals):
    import pyarrow as pa
    import pyarrow.csv

    values, labels = clustered(rows, 32)
    values = values if decimals is None else values.round(decimals)
    columns = {f"f{at}": column for at, column in enumerate(values.T)}
    table = pa.table(columns | {"label": [f"group{label}" for label in labels]})
    pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(quoting_style="none"))


@benchmark
def read_csv(scale):
    import pandas as pd

    # A quarter of the rows shows whether time and memory are linear in the size.
    for rows, decimals in [(250_000, None), (1_000_000, None), (1_000_000, 4)]:
        rows = max(int(rows * scale), 10)
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "table.csv")
            write_csv(file, rows, decimals)
            _, peak = in_process(f"import simnet; simnet.read_table({str(file)!r}, 'label')")
            digits = "every digit" if decimals is None else f"{decimals} decimals"
            yield Result(
                f"read a CSV of {rows:,} x 32, {digits}",
                seconds(lambda file=file: read_table(file, "label")),
                {"pandas.read_csv": seconds(lambda file=file: pd.read_csv(file))},
                floor=round(1 / 1.3, 2),
                note=f"file {file.stat().st_size / 1e9:.2f} GB, peak memory {peak:.2f} GB",
            )
