"""Sweeps: a range of values in a method string, and the parameters that vary in a table."""

import re
from contextlib import suppress
from decimal import Decimal
from itertools import product
from math import prod
from typing import Any

import pandas as pd

from simnet.core.errors import SimnetError
from simnet.core.methods import Family

_NUMBER = r"-?\d+(?:\.\d+)?"
_RANGE = re.compile(rf"(?<=[:=])({_NUMBER})\.\.({_NUMBER})(?:\.\.({_NUMBER}))?(?=$|[,+;)])")
_MOST_METHODS = 10_000


def expanded(text: str) -> list[str]:
    """Spell out each ``first..last`` or ``first..last..step`` in a method string.

    The default step is 1 in the last decimal place that is written.

    Examples
    --------
    >>> expanded("threshold:0.1..0.3"), expanded("coincidence:d=1..5..4,e=1")
    (['threshold:0.1', 'threshold:0.2', 'threshold:0.3'], ['coincidence:d=1,e=1', ...d=5,e=1'])
    """
    ranges = []
    for match in _RANGE.finditer(text):
        first, last = Decimal(match[1]), Decimal(match[2])
        places = max(len(end.partition(".")[2]) for end in (match[1], match[2]))
        step = Decimal(match[3] or 1).scaleb(0 if match[3] else -places)
        if step <= 0 or last < first:
            raise SimnetError(f"In {text!r}, write a range that rises, such as 0.1..0.9..0.2.")
        ranges.append((first, step, int((last - first) / step) + 1))
    if prod(count for *_, count in ranges) > _MOST_METHODS:
        raise SimnetError(f"{text!r} has over {_MOST_METHODS:,} values. Choose a larger step.")
    template = _RANGE.sub("{:f}", text.replace("{", "{{").replace("}", "}}"))
    values = ([first + step * at for at in range(count)] for first, step, count in ranges)
    return [template.format(*chosen) for chosen in product(*values)]


def swept_parameters(table: pd.DataFrame) -> pd.DataFrame:
    """A column of numbers for each parameter that takes several values among ranked choices.

    It is named as in the method string, but ``threshold`` for a threshold's ``t``. The column
    ``methods`` names the rest of each choice, so that the rows of one curve or map share it.
    """
    from simnet.normalization import NORMALIZATIONS
    from simnet.similarity import SIMILARITIES
    from simnet.sparsification import SPARSIFIERS

    columns: dict[str, pd.Series[Any]] = {}
    rests = []
    families: list[Family[Any]] = [SPARSIFIERS, SIMILARITIES, NORMALIZATIONS]
    for family in families:
        strings = table[family.role]
        parsed = {text: _parameters(family, text) for text in strings.unique()}
        values = pd.DataFrame.from_dict({t: own for t, (_, own) in parsed.items()}, orient="index")
        values = values.reindex(list(parsed)).astype(float)
        kinds = pd.Series({text: kind for text, (kind, _) in parsed.items()})
        varies = values.groupby(kinds).transform("nunique") > 1
        for name in values.columns[varies.any()]:
            title = f"{family.role} {name}" if name in columns else name
            columns[title] = strings.map(values[name].where(varies[name]))
        rests.append(strings.map(kinds.where(varies.any(axis=1), kinds.index.to_series())))
    methods = rests[2] + " with " + rests[1] + " on " + rests[0]
    return pd.DataFrame({"methods": methods, **columns})


def _parameters(family: Family[Any], text: str) -> tuple[str, dict[str, float]]:
    """A method's name without its parameters, and those that are numbers."""
    # A user's own function or matrix has a name, and no method string.
    with suppress(SimnetError):
        method = family.parse(text)
        steps = getattr(method, "steps", None) or getattr(method, "parts", [method])
        values = {
            step.name if field.name == "t" else field.name: getattr(step, field.name)
            for step in steps
            for field in step.parameters()
        }
        numbers = {name: own for name, own in values.items() if isinstance(own, int | float)}
        if numbers:
            return "+".join(step.name for step in steps), numbers
    return text, {}
