"""The zip file: its manifest and its Parquet members, each checked before it is read."""

import json
import zipfile
from collections.abc import Collection, Mapping
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from simnet import __version__
from simnet.core.errors import SimnetError
from simnet.core.memory import require_memory

FORMAT, VERSION, MANIFEST = "simnet", 1, "simnet.json"

# What a byte of JSON, and a cell of a table, may take while they are read.
_BYTES_PER_JSON_BYTE, _BYTES_PER_CELL = 40, 24
_SAMPLE = 2**14
_PLAIN_TYPES = (
    *(pa.types.is_boolean, pa.types.is_integer, pa.types.is_floating, pa.types.is_null),
    *(pa.types.is_timestamp, pa.types.is_string, pa.types.is_large_string),
)


class ArchiveWriter:
    """Writes members with no time in them, so that one result always gives the same bytes."""

    def __init__(self, file: BinaryIO) -> None:
        self.zip = zipfile.ZipFile(file, "w")

    def add_table(
        self, place: str, columns: Mapping[str, Any], positions: Collection[str] = ()
    ) -> str:
        """Write columns as a Parquet member, and return its name. ``positions`` mostly rise."""
        name, table = f"{place}.parquet", pa.table(dict(columns))
        encodings = dict.fromkeys(positions, "DELTA_BINARY_PACKED")
        encodings |= {own: "BYTE_STREAM_SPLIT" for own in columns if _has_every_digit(table[own])}
        with self.zip.open(zipfile.ZipInfo(name), "w", force_zip64=table.nbytes > 2**30) as member:
            pq.write_table(
                table,
                member,
                compression="zstd",
                use_dictionary=[own for own in columns if own not in encodings],
                column_encoding=encodings or None,
                write_statistics=False,
                store_schema=False,
            )
        return name

    def add_manifest(self, result: Any) -> None:
        head = {"format": FORMAT, "version": VERSION, "written_by": __version__}
        text = json.dumps(head | {"result": result}, indent=1, allow_nan=False)
        self.zip.writestr(zipfile.ZipInfo(MANIFEST), text, zipfile.ZIP_DEFLATED)


def _has_every_digit(column: Any) -> bool:
    """Whether a sample of floats shrinks more with its bytes apart, as computed ones do."""
    if column.type != pa.float64() or len(column) < _SAMPLE:
        return False
    sample = np.ascontiguousarray(column.slice((len(column) - _SAMPLE) // 2, _SAMPLE).to_numpy())
    apart = sample.view(np.uint8).reshape(-1, 8).T
    plain, split = (len(pa.compress(own.tobytes(), "zstd")) for own in (sample, apart))
    return split < plain


class ArchiveReader:
    """Reads members into memory, never onto the disk. Errors follow "Cannot load FILE: "."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._zip = archive

    def manifest(self) -> Any:
        """The description of the result, if this version can read it."""
        manifest = json.loads(self._bytes(MANIFEST, _BYTES_PER_JSON_BYTE))
        if (
            manifest["format"] != FORMAT
            or type(version := manifest["version"]) is not int
            or version < 1
        ):
            raise ValueError("its manifest is not simnet's")
        if version > VERSION:
            raise SimnetError(
                f"it has format version {version}, from simnet {manifest.get('written_by')!s:.20}, "
                f"and simnet {__version__} reads up to version {VERSION}. Upgrade: "
                "pip install --upgrade simnet-graphs."
            )
        return manifest["result"]

    def table(self, name: str) -> list[Any]:
        """The columns of a Parquet member, as Arrow arrays of plain types."""
        data = pa.py_buffer(self._bytes(name))
        facts = pq.read_metadata(pa.BufferReader(data))
        schema = facts.schema.to_arrow_schema()
        if not all(any(test(kind) for test in _PLAIN_TYPES) for kind in schema.types):
            raise ValueError(f"{name} has a column of an unknown type")
        groups = [facts.row_group(at) for at in range(facts.num_row_groups)]
        cells = sum(abs(group.num_rows) for group in groups) * len(schema)
        require_room(_BYTES_PER_CELL * cells + sum(abs(g.total_byte_size) for g in groups), name)
        # Read so, a long text that is repeated is held once until its size is known.
        texts = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
        file = pq.ParquetFile(pa.BufferReader(data), metadata=facts, read_dictionary=texts)
        return [_spelled_out(column, name) for column in file.read().columns]

    def _bytes(self, name: str, growth: int = 1) -> bytes:
        member = self._zip.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError(f"{name} is packed by an unknown method")
        require_room(member.file_size * growth, name)
        with self._zip.open(member) as file:
            # Without a limit, zipfile unpacks everything before it minds the stated size.
            return file.read(member.file_size + 1)


def _spelled_out(column: Any, name: str) -> Any:
    if not pa.types.is_dictionary(column.type):
        return column
    import pyarrow.compute as pc

    lengths = (pc.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    require_room(4 * sum(pc.sum(own).as_py() or 0 for own in lengths), name)
    parts = [part.dictionary.cast(pa.large_string()).take(part.indices) for part in column.chunks]
    return pa.chunked_array(parts, pa.large_string())


def require_room(n_bytes: float, name: str) -> None:
    """Refuse a member that would not fit in memory, which is how a damaged size shows too."""
    require_memory(n_bytes, f"its part {name!r}", "If it is not damaged, use a larger machine.")
