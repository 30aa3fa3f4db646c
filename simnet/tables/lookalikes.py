"""Categories that differ only in letter case or a full stop: slips, or names such as Aa and AA."""

import unicodedata
from typing import Any

import pandas as pd

from simnet.core.errors import SimnetError, listing


def settled(
    column: "pd.Series[Any]", name: str, way: str | None, remarks: list[str]
) -> "pd.Series[Any]":
    """Merge such categories under their commonest spelling, or keep them apart, as ``way`` says."""
    if column.dtype != object and not isinstance(column.dtype, pd.StringDtype):
        return column  # Numbers, or categories that their source declares.
    spellings: dict[str, list[str]] = {}
    counts = column.value_counts()
    known = [text for text in counts.index if isinstance(text, str)]
    for text in sorted(known, key=lambda text: (-counts[text], text)):
        folded = unicodedata.normalize("NFKC", text).casefold().strip(" .")
        spellings.setdefault(folded, []).append(text)
    alike = [texts for texts in spellings.values() if len(texts) > 1]
    if not alike:
        return column
    pairs = listing([" and ".join(map(repr, texts)) for texts in alike])
    if way is None:
        raise SimnetError(
            f"Column {name!r} has {pairs}. If those are one category, say lookalikes='merge' "
            "(--lookalikes). If they differ, say lookalikes='apart' (--lookalikes)."
        )
    if way == "apart":
        remarks.append(f"These count as different categories: {pairs}.")
        return column
    remarks.append(f"These count as one category: {pairs}.")
    return column.replace({text: texts[0] for texts in alike for text in texts[1:]})
