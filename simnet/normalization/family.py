"""The list of normalizations, and the strings and mappings that combine them."""

import json
import re
from collections.abc import Mapping
from typing import Any, TypeAlias

from simnet.core.errors import SimnetError
from simnet.core.methods import Family
from simnet.normalization.base import Normalization
from simnet.normalization.composite import ByColumn, Chain, Weights

NormalizationLike: TypeAlias = str | Normalization | Mapping[Any, Any]

_QUOTED = r'"(?:[^"\\]|\\.)*"'
_BY_COLUMN = re.compile(
    rf"\s*({ByColumn.name}|{Weights.name})\s*\((.*)\)\s*", re.IGNORECASE | re.DOTALL
)
_ASSIGNMENT = re.compile(rf'\s*({_QUOTED}|[^="]+?)\s*=(.+)', re.DOTALL)


class _Normalizations(Family[Normalization]):
    def parse(self, method: NormalizationLike) -> Normalization:
        """Turn a method string, or a mapping from columns to methods, into its object."""
        if isinstance(method, Mapping):
            return ByColumn(
                tuple(
                    (str(column), self.parse(chosen))
                    for key, chosen in method.items()
                    for column in (key if isinstance(key, tuple) else [key])
                )
            )
        if not isinstance(method, str) or not re.search(r"(?i)\(|\bweights\b", method):
            return super().parse(method)
        if len(links := _split(method, r"\+(?=\s*[A-Za-z])")) > 1:
            return Chain(tuple(map(self.parse, links)))
        try:
            name, pairs = _assignments(method)
        except ValueError:
            raise SimnetError(
                f"Cannot read the normalization {method!r}. Write a method for each column as "
                'columns(mass=log;"depth (m)"=minmax;*=spn), and weights as weights(mass=2), '
                "with quotes around awkward names."
            ) from None
        if name == Weights.name:
            return Weights(tuple(pairs))
        return ByColumn(tuple((column, self.parse(chosen)) for column, chosen in pairs))


def _assignments(text: str) -> tuple[str, list[tuple[str, Any]]]:
    whole = _BY_COLUMN.fullmatch(text)
    pairs = []
    for part in _split(whole[2] if whole else "", ";"):
        if not (match := _ASSIGNMENT.fullmatch(part)):
            raise ValueError(part)
        column, method = match.groups()
        pairs.append((json.loads(column) if column[0] == '"' else column, method))
    return whole[1].lower() if whole else "", pairs


def _split(text: str, separator: str) -> list[str]:
    """Split at the separators that are outside quotes and brackets."""
    parts, start, depth = [], 0, 0
    for token in re.finditer(rf"{_QUOTED}|[()]|({separator})", text):
        depth += (token[0] == "(") - (token[0] == ")")
        if token[1] and depth == 0:
            parts.append(text[start : token.start()])
            start = token.end()
    return [*parts, text[start:]]


NORMALIZATIONS = _Normalizations("normalization", Normalization, join=Chain, example="spn")
