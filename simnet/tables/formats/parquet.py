"""Apache Parquet, with any index that pandas stored in it."""

import re

import pyarrow as pa

from simnet.tables.frames import frame_sheet
from simnet.tables.limits import require_bytes, require_shape
from simnet.tables.options import Options
from simnet.tables.sheet import Sheet
from simnet.tables.source import reading

START = re.compile(rb"PAR1\x15")


def read(data: bytes, options: Options) -> Sheet:
    """Read the columns as the file types them."""
    import pyarrow.parquet

    with reading("Parquet"):
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        require_shape(file.metadata.num_rows, file.metadata.num_columns)
        # Text and lists may be far larger than the file, so they are measured as they come.
        varying = [
            field.name for field in file.schema_arrow if not pa.types.is_primitive(field.type)
        ]
        size = 0
        for batch in file.iter_batches(1024, columns=varying) if varying else ():
            require_bytes(size := size + batch.nbytes, len(data))
        cells = file.read()
        cells.validate(full=True)
        frame = cells.to_pandas(integer_object_nulls=True)
    return frame_sheet(frame, options, typed=True)
