"""Joining a second file's columns to a table, by id."""

from dataclasses import replace
from os.path import commonprefix
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from simnet.core.columns import distinct, free_name
from simnet.core.errors import SimnetError, counted, listing
from simnet.core.table import Table
from simnet.core.types import Array, Ints
from simnet.tables.options import Options
from simnet.tables.roles import is_text, named_as_key
from simnet.tables.sheet import Sheet
from simnet.tables.spreadsheet.grid import cell_text

Texts: TypeAlias = "pd.Index[str]"


class _Merits(NamedTuple):
    """What speaks for a column as the key, the weightiest first."""

    is_text: bool
    is_no_counter: bool
    has_shared_name: bool
    is_unique: bool
    matches: int


def shared_key(sheet: Sheet, metadata: Sheet) -> str | None:
    """The table's column whose values a column of the metadata lists."""
    names, keys = _columns(metadata)
    keys = [key for key in keys if 2 * key.nunique() > len(key) or len(key) < 3]
    shared = {name.casefold() for name in names}
    counters = [_texts(np.arange(start, start + len(metadata))) for start in (0, 1)]
    merits = {}
    for at, name in enumerate(sheet.names):
        text = at in sheet.nominal or (at in sheet.words and is_text(sheet, at))
        named = at not in sheet.unnamed and not name.startswith("Unnamed: ")
        if text or (named and (named_as_key(name) or name.casefold() == names[0].casefold())):
            own = _texts(sheet.typed(at))
            found = [
                (own.isin(key.dropna()).sum(), not any(map(key.equals, counters))) for key in keys
            ]
            matches, telling = max(found, default=(0, False))
            merits[name] = _Merits(text, telling, name.casefold() in shared, own.is_unique, matches)
    if most := max((own.matches for own in merits.values()), default=0):
        fair = [name for name in merits if 2 * merits[name].matches >= most]
        return max(fair, key=merits.__getitem__)
    # Names that match nothing must lead to an error, and not to a join by row number.
    return next((name for name, own in merits.items() if own.is_text and own.is_unique), None)


def _columns(metadata: Sheet) -> tuple[list[str], list[Texts]]:
    """The names and the cells of the metadata's columns, with its index last if it has one."""
    names, columns = metadata.names, list(map(metadata.typed, range(len(metadata.names))))
    if metadata.ids is not None:
        names, columns = [*names, str(metadata.id_name)], [*columns, metadata.ids]
    return names, list(map(_texts, columns))


def with_metadata(table: Table, metadata: Sheet, options: Options, in_order: bool) -> Table:
    """Add the metadata's columns as attributes. Its key is the column that matches most ids.

    ``in_order`` allows a join by position, for a format that has no place for ids.
    """
    names, keys = _columns(metadata)
    remarks = [f"Metadata: {remark}" for remark in metadata.remarks]
    if table.id_name is not None:
        # Ids that repeat were made to differ; the attribute has them as they were.
        ids = _texts(np.asarray(table.attributes.get(table.id_name, table.ids), dtype=object))
        if options.transpose and not any(ids.isin(column).any() for column in keys):
            ids = _without_shared_words(ids)
        key = _key(ids, table.id_name, keys, names, options)
        rows = _rows(ids, keys, key)
        remarks += _unmatched(ids[rows < 0], keys[key][~keys[key].isin(ids)].dropna(), options)
    elif in_order and len(metadata) == len(table):
        key, rows = len(keys) - 1 if metadata.ids is not None else 0, np.arange(len(table))
        remarks.append("The file has no ids, so the metadata's rows were taken in its order.")
        if keys[key].is_unique and not keys[key].hasnans:
            table = replace(table, ids=distinct(keys[key].to_numpy()), id_name=names[key])
        else:
            key = -1
    else:
        raise SimnetError(
            f"The table has no ids to join the metadata by. It has {counted(len(table), 'row')}, "
            f"and the metadata {len(metadata):,}. Give both a column of ids.{_advice(options)}"
        )
    attributes = table.attributes.copy()
    for column, name in enumerate(metadata.names):
        if column != key:
            values = metadata.column(column)
            # Nullable, so that a row without a match does not turn code 2 into 2.0.
            values = values.astype("Int64") if values.dtype.kind == "i" and -1 in rows else values
            taken = [*attributes, *table.features, table.label_name]
            attributes[free_name(name, taken)] = values.reindex(rows).reset_index(drop=True)
    return replace(table, attributes=attributes, remarks=(*table.remarks, *remarks))


def _key(ids: Texts, id_name: str, keys: list[Texts], names: list[str], options: Options) -> int:
    """The metadata's column that has the ids' own name, or else the one that matches most."""
    matches = [int(ids.dropna().isin(column).sum()) for column in keys]
    for at, name in enumerate(names):
        if matches[at] and name.casefold() == id_name.casefold() and not name.startswith("column "):
            return at
    key = int(np.argmax(matches))
    if not matches[key]:
        own = "samples" if options.transpose else "ids"
        raise SimnetError(
            f"No column of the metadata holds the table's {own} ({listing(ids, 3)}); its "
            f"{names[0]!r} has {listing(keys[0], 3)}. Spell them alike.{_advice(options)}"
        )
    # Row numbers match ids such as 1, 2, 3 just as well as the real key does.
    for at in range(len(keys)):
        rival = 2 * matches[at] >= matches[key] and keys[at].is_unique
        if rival and not np.array_equal(_rows(ids, keys, at), _rows(ids, keys, key)):
            raise SimnetError(
                f"The table's ids may be the metadata's {names[key]!r} or its {names[at]!r}. Give "
                "the column of ids the same name in both files."
            )
    return key


def _without_shared_words(names: Texts) -> Texts:
    """Take off the words that all names open or close with, as in "LFQ intensity a"."""
    words = [str(name).split(" ") for name in names]
    start, end = (len(commonprefix([own[::step] for own in words])) for step in (1, -1))  # noqa: RUF071
    return pd.Index([" ".join(own[start : len(own) - end] or own) for own in words], dtype=object)


def _advice(options: Options) -> str:
    if options.transpose:
        return ""
    return options.advice(
        id="If the ids are in another column, name it with id= (--id).",
        transpose="If the entities are the table's columns, add transpose=True (--transpose).",
    )


def _unmatched(own: Texts, others: Texts, options: Options) -> list[str]:
    remarks = []
    if len(own) and options.transpose:
        remarks.append(
            f"{counted(len(own), 'column')} of the file matched no sample in the metadata, and "
            f"became rows without it: {listing(own, 20)}. Exclude any that is no sample."
        )
    elif len(own):
        remarks.append(f"No metadata for {counted(len(own), 'row')}: {listing(own)}.")
    if len(others):
        remarks.append(
            f"Not in the table, {counted(len(others), 'id')} of the metadata: {listing(others)}."
        )
    return remarks


def _texts(cells: Array) -> Texts:
    pairs = zip(cells, pd.isna(cells), strict=True)
    return pd.Index([None if empty else cell_text(cell) for cell, empty in pairs], dtype=object)


def _rows(ids: Texts, columns: list[Texts], key: int) -> Ints:
    """The metadata's row for each id, or -1."""
    records = pd.DataFrame(dict(enumerate(columns))).drop_duplicates()
    keys = records[key][records[key].isin(ids.dropna())]
    if keys.duplicated().any():
        raise SimnetError(
            f"The metadata has different rows for the id {keys[keys.duplicated()].iloc[0]!r}. "
            "Keep one row for each id."
        )
    rows: Ints = np.append(keys.index.to_numpy(), -1)[pd.Index(keys).get_indexer(ids)]
    return rows
