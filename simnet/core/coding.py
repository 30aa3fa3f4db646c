"""Columns of text, of yes and no, or of ordered levels, as features.

A yes/no column is 0 and 1, and an ordered one its ranks from 1. Any other has a feature for each
level, worth 1/2 in that level's rows, so that two levels are as far apart as 0 and 1 (Gower 1971).
"""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd

from simnet.core.types import Array, Floats

LEVEL = 0.5
_ANSWERS = {"no": 0, "n": 0, "false": 0, "yes": 1, "y": 1, "true": 1}


@dataclass(frozen=True)
class Coding:
    """How the column ``name`` became features."""

    name: str
    kind: Literal["yes/no", "ordered", "nominal"]
    levels: tuple[Any, ...]

    @classmethod
    def of(cls, name: str, column: "pd.Series[Any]") -> "Coding":
        """Choose the coding that suits a column."""
        if isinstance(column.dtype, pd.CategoricalDtype) and column.cat.ordered:
            return cls(name, "ordered", tuple(column.cat.categories))
        levels = tuple(sorted(column.dropna().unique().tolist(), key=str))
        if all(_spelling(level).casefold() in _ANSWERS for level in levels):
            return cls(name, "yes/no", ("no", "yes"))
        return cls(name, "nominal", levels)

    @property
    def features(self) -> list[str]:
        """The names of the features, such as ``blood group=AB``."""
        if self.kind != "nominal":
            return [self.name]
        return [f"{self.name}={level}" for level in self.levels]

    def encode(self, column: "pd.Series[Any]") -> tuple[Floats, list[Any]]:
        """The features' values, and the levels in the column that this coding has not seen.

        An unseen level is as far from each known one; where levels have an order, it is missing.
        """
        rows, found = pd.factorize(column)
        if self.kind == "yes/no":
            codes = [_ANSWERS.get(_spelling(level).casefold(), -1) for level in found]
        else:
            known = {_spelling(level): code for code, level in enumerate(self.levels)}
            codes = [known.get(_spelling(level), -1) for level in found]
        unseen = [level for level, code in zip(found, codes, strict=True) if code < 0]
        own = np.array([*codes, -1])[rows, None]
        if self.kind == "nominal":
            values = LEVEL * (own == np.arange(len(self.levels)))
            return np.where(rows[:, None] < 0, np.nan, values), unseen
        return np.where(own < 0, np.nan, own + (self.kind == "ordered")), unseen

    def decode(self, values: Floats) -> "pd.Series[Any]":
        """The column that gave these values."""
        if self.kind == "nominal":
            codes = np.where((values == LEVEL).any(axis=1), values.argmax(axis=1), -1)
        else:
            codes = np.nan_to_num(values[:, 0] - (self.kind == "ordered"), nan=-1).astype(int)
        levels = pd.Index(self.levels, dtype=object, tupleize_cols=False)
        return pd.Series(pd.Categorical.from_codes(codes, levels, ordered=self.kind == "ordered"))


def sources(features: list[str], codings: tuple[Coding, ...]) -> list[str]:
    """The column that each feature came from."""
    coded = {feature: coding.name for coding in codings for feature in coding.features}
    return [coded.get(feature, feature) for feature in features] if coded else features


def counted_once(features: list[str], codings: tuple[Coding, ...]) -> Array:
    """A mask of the features that counts a missing category once, and not for each level."""
    return ~pd.Index(sources(features, codings)).duplicated()


def _spelling(level: object) -> str:
    """A level as text, so that 2 from a frame and "2" from a file are one."""
    return str(level).strip().removesuffix(".0")
