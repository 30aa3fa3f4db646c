"""The one error that simnet raises on bad input, and the wording that its messages share."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches
from itertools import islice


class SimnetError(ValueError):
    """Bad input. The message names the cause and says what to do.

    Examples
    --------
    >>> import simnet as sn
    >>> try:
    ...     sn.build_network([[1], [2]], similarity="jacard")
    ... except sn.SimnetError as error:
    ...     print(error)
    Unknown similarity 'jacard'. Did you mean 'jaccard'? Choose from: ...
    """


def listing(items: Collection[object], most: int = 8) -> str:
    """Join items for a message, counting those past the first ``most``."""
    shown = ", ".join(map(str, islice(items, most)))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def in_words(items: list[str]) -> str:
    """Join items as a sentence does: ``a, b and c``, or with semicolons if they hold lists."""
    if len(items) > 1 and any(" and " in item or " followed by " in item for item in items):
        return f"{'; '.join(items[:-1])}; and {items[-1]}"
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def quoted(names: Iterable[object]) -> str:
    """List names for a message, each in quotes."""
    return listing([repr(name) for name in names])


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Write a count with its noun: ``1 row``, ``1,200 rows``."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def unknown_name(kind: str, name: object, known: Iterable[object]) -> SimnetError:
    """Make the error for a name that is not known, with the closest match and the list."""
    names = [str(candidate) for candidate in known]
    by_folded = {candidate.casefold(): candidate for candidate in names}
    closest = get_close_matches(str(name).casefold(), by_folded, n=1)
    hint = f" Did you mean {by_folded[closest[0]]!r}?" if closest else ""
    choices = f"Choose from: {listing(names, most=30)}." if names else "There are none."
    return SimnetError(f"Unknown {kind} {name!r}.{hint} {choices}")


def missing_extra(purpose: str, extra: str) -> SimnetError:
    """Make the error for something whose library is not installed."""
    return SimnetError(f'{purpose} needs an extra: pip install "simnet-graphs[{extra}]".')
