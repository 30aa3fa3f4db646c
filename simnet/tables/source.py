"""A file's bytes, decompressed and decoded."""

import bz2
import gzip
import io
import json
import lzma
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from simnet.core.errors import SimnetError, listing
from simnet.core.files import as_path
from simnet.tables.limits import require_bytes

_PIECE = 2**23
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def local_path(path: Any) -> Path:
    """Check that a path names a local file or folder."""
    if not isinstance(path, str | os.PathLike):
        raise SimnetError(f"Give the path of a file, or '-' for standard input; got {path!r:.60}.")
    if re.match(r"[A-Za-z][\w+]+://", str(path)):
        raise SimnetError(f"{str(path)!r} is a URL. Download the file and give its path.")
    file = as_path(path)
    if not os.path.exists(file):  # noqa: PTH110 (Path's raises on an overlong name)
        raise SimnetError(f"There is no file {str(path)!r}. Check the path.")
    return file


@contextmanager
def reading(kind: str) -> Iterator[None]:
    """Report a library's failure on a damaged file, whichever exception it chose."""
    try:
        yield
    except (SimnetError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        raise SimnetError(
            f"The file cannot be read as {kind} ({str(error)[:200]!r}). "
            "If it is damaged or cut short, save or download it again."
        ) from None


def read_bytes(path: Any) -> bytes:
    """Read a file, or standard input for ``-``, and undo gzip, bzip2, xz or zip."""
    try:
        if str(path) == "-":
            data = _drain(sys.stdin.buffer)
        elif (file := local_path(path)).is_file():
            require_bytes(file.stat().st_size)
            data = file.read_bytes()
        else:
            with file.open("rb") as pipe:
                data = _drain(pipe)
    except OSError as error:
        raise SimnetError(
            f"Cannot read {str(path)!r}: {error.strerror}. Check its permissions, and close any "
            "program that has it open."
        ) from None
    with reading("a compressed file"):
        return _expand(data)


def utf8(data: bytes, encoding: str | None) -> bytes:
    """Recode text as UTF-8. Only Unicode says what it is: other code pages look alike."""
    try:
        # This tells UTF-8, UTF-16 and UTF-32 apart, with or without a byte order mark.
        text = data.decode(encoding or json.detect_encoding(data))
    except (LookupError, TypeError):
        raise SimnetError(
            f"Unknown encoding {encoding!r}. Give a name such as utf-8, cp1251 or shift_jis."
        ) from None
    except UnicodeError as error:
        at = getattr(error, "start", 0)
        line, shown = data.count(b"\n", 0, at) + 1, data[max(at - 10, 0) : at + 10]
        raise SimnetError(
            f"The file is not {encoding or 'Unicode'} text: line {line} has {shown!r}. Save it as "
            "CSV UTF-8."
            + " Or name its code page, which the bytes do not tell: encoding='cp1252' (--encoding) "
            "for Western European, cp1250 for Central European, cp1251 for Cyrillic."
            * (encoding is None)
        ) from None
    # Fixed-width exports pad with NUL.
    return text.removeprefix("\ufeff").replace("\0", "").encode(errors="replace")


def _expand(data: bytes) -> bytes:
    packed = io.BytesIO(data)
    if data.startswith(b"\x1f\x8b"):
        return _drain(gzip.open(packed), packed)
    if re.match(rb"BZh\d1AY&SY", data):
        return _drain(bz2.open(packed), packed)
    if data.startswith(b"\xfd7zXZ\0"):
        return _drain(lzma.open(packed), packed)
    if not data.startswith(b"PK\x03\x04"):
        return data
    archive = zipfile.ZipFile(packed)
    require_bytes(sum(member.file_size for member in archive.infolist()), len(data))
    if _WORKBOOK_PARTS & set(archive.namelist()):
        return data
    # Folders end in a slash, and macOS adds hidden files.
    names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)\.[^/]*$", name)]
    if len(names) != 1:
        raise SimnetError(f"The archive holds {listing(names) or 'no file'}. Extract the table.")
    return _drain(archive.open(names[0]))


def _drain(stream: Any, packed: io.BytesIO | None = None) -> bytes:
    content = io.BytesIO()
    while piece := stream.read(_PIECE):
        content.write(piece)
        require_bytes(content.tell(), None if packed is None else packed.tell())
    return content.getvalue()
