"""Output files that are checked before the work and written whole or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from simnet.core.errors import SimnetError

PathLike: TypeAlias = str | os.PathLike[str]

GRAPH_SUFFIXES, SAVED_SUFFIX = (".gexf", ".graphml", ".edges.csv", ".nodes.csv"), ".simnet"


def as_path(path: PathLike) -> Path:
    """Take a file's name as a Path, with ``~`` expanded."""
    try:
        return Path(os.path.expanduser(path))  # noqa: PTH111 (Path's raises on a name like ~$a)
    except TypeError:
        raise SimnetError(f"Expected the path of a file; got {path!r}.") from None


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> Path:
    """Raise now if ``path`` could not be written later, or would replace one of ``inputs``."""
    output = as_path(path)
    try:
        problem = _problem(output, inputs)
    except (OSError, ValueError) as error:
        raise _cannot_write([output], error) from None
    if problem:
        raise SimnetError(f"Cannot write {output}: {problem}")
    return output


def _problem(output: Path, inputs: Iterable[PathLike]) -> str | None:
    target = _behind_links(output)
    with suppress(FileNotFoundError, NotADirectoryError):
        target.stat()  # Raises on a name that the system refuses, and on a loop of links.
    if target.is_dir():
        return "it is a folder. Give the name of a file."
    if not target.parent.is_dir():
        return f"the folder {target.parent} does not exist. Create it, or choose another."
    if target.exists():
        for source in map(as_path, inputs):
            if source.exists() and source.samefile(target):
                return f"it would replace the input {source}. Choose another name."
        if not target.is_file():
            return "it is not an ordinary file. Choose another name."
        if not os.access(target, os.W_OK):
            return "the file is read-only. Choose another name."
    if not os.access(target.parent, os.W_OK | os.X_OK):
        return f"the folder {target.parent} is read-only. Choose another."
    return None


@contextmanager
def whole_file(path: PathLike) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of ``path`` only once it is complete.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = Path(folder, "note.txt")
    ...     with whole_file(path) as file:
    ...         file.write(b"all or nothing"), path.exists()
    ...     path.read_text()
    (14, False)
    'all or nothing'
    """
    with whole_files(path) as (file,):
        yield file


@contextmanager
def whole_files(*paths: PathLike) -> Iterator[list[BinaryIO]]:
    """Open binary files that take the places of ``paths`` together, once all are complete."""
    outputs = [check_output(path) for path in paths]
    targets = [_behind_links(output) for output in outputs]
    drafts = [_hidden_beside(target) for target in targets]
    try:
        with ExitStack() as stack:
            files: list[BinaryIO] = [stack.enter_context(draft.open("xb")) for draft in drafts]
            for target, draft in zip(targets, drafts, strict=True):
                with suppress(OSError):  # There is no old file, or the disk keeps no permissions.
                    shutil.copymode(target, draft)
            yield files
            for file in files:
                file.flush()
                os.fsync(file.fileno())
        _replace_together(drafts, targets)
    except OSError as error:
        raise _cannot_write(outputs, error) from error
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()


def _replace_together(drafts: list[Path], targets: list[Path]) -> None:
    """Move each draft to its target, and undo the earlier moves if a later one fails."""
    backups = {target: _hidden_beside(target) for target in targets[:-1]}
    with ExitStack() as undo:
        for draft, target in zip(drafts, targets, strict=True):
            if target in backups and target.exists():
                undo.callback(target.replace(backups[target]).replace, target)
            elif target in backups:
                undo.callback(target.unlink, missing_ok=True)
            draft.replace(target)
        undo.pop_all()
    for backup in backups.values():
        backup.unlink(missing_ok=True)


def _behind_links(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _hidden_beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.part")


def _cannot_write(paths: list[Path], error: Exception) -> SimnetError:
    cause = getattr(error, "strerror", None) or error
    return SimnetError(
        f"Cannot write {' and '.join(map(str, paths))}: {cause}. Nothing was changed. "
        "Correct that, or choose another place."
    )
