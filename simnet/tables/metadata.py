"""Joining a second file's columns to a table, by id."""

from dataclasses import replace

import numpy as np
import pandas as pd

from simnet.core.columns import free_name
from simnet.core.errors import SimnetError, counted, listing
from simnet.core.table import Table
from simnet.core.types import Array, Ints
from simnet.tables.grid import cell_text
from simnet.tables.keys import named_as_entity, named_as_key
from simnet.tables.sheet import Sheet


def shared_key(sheet: Sheet, metadata: Sheet) -> str | None:
    """Of the columns that both files have, one named as a key, or else the metadata's first."""
    own = {name.casefold() for at, name in enumerate(sheet.names) if at not in sheet.unnamed}
    shared = {at: name for at, name in enumerate(metadata.names) if name.casefold() in own}
    keys = [
        at
        for at, name in shared.items()
        if (named_as_key(metadata, at) or (at in metadata.words and named_as_entity(name)))
        and pd.Index(metadata.typed(at)).is_unique
    ]
    leading = [at for at in shared if metadata.unnamed.issuperset(range(at))]
    return next((shared[at] for at in keys + leading), None)


def with_metadata(table: Table, metadata: Sheet) -> Table:
    """Add the metadata's columns as attributes. Its key is the column that matches most ids."""
    remarks = [f"Metadata: {remark}" for remark in metadata.remarks]
    if table.id_name is None:
        raise SimnetError(
            "The table has no ids to join the metadata by. Name its id column with id= (--id), or "
            "add transpose=True (--transpose) if the entities are its columns."
        )
    # Ids that repeat were made to differ; the attribute has them as they were.
    given = table.attributes.get(table.id_name, table.ids)
    ids = _texts(np.asarray(given, dtype=object))
    keys = [_texts(metadata.typed(column)) for column in range(len(metadata.names))]
    matches = [ids.dropna().isin(column).sum() for column in keys]
    namesakes = [
        at
        for at, name in enumerate(metadata.names)
        if name.casefold() == table.id_name.casefold()
        and matches[at]
        and at not in metadata.unnamed
    ]
    key = namesakes[0] if namesakes else int(np.argmax(matches))
    if not matches[key]:
        raise SimnetError(
            f"No column of the metadata holds the table's ids ({listing(ids, 3)}); its first has "
            f"{listing(keys[0], 3)}. Name the right id column with id= (--id), or use transpose= "
            "(--transpose) if the entities are the table's columns."
        )
    rows = _rows(ids, keys, key)
    # Row numbers match ids such as 1, 2, 3 just as well as the real key does.
    for at in range(len(keys)) if not namesakes else []:
        rival = 2 * matches[at] >= matches[key] and keys[at].is_unique
        if rival and not np.array_equal(_rows(ids, keys, at), rows):
            raise SimnetError(
                f"The table's ids may be the metadata's {metadata.names[key]!r} or its "
                f"{metadata.names[at]!r}. Give the column of ids the same name in both files."
            )
    if len(unmatched := ids[rows < 0]):
        remarks.append(f"No metadata for {counted(len(unmatched), 'row')}: {listing(unmatched)}.")
    if len(unused := keys[key][~keys[key].isin(ids)].dropna()):
        remarks.append(
            f"Not in the table, {counted(len(unused), 'id')} of the metadata: {listing(unused)}."
        )
    attributes = table.attributes.copy()
    for column, name in enumerate(metadata.names):
        if column != key:
            values = metadata.column(column)
            # Nullable, so that a row without a match does not turn code 2 into 2.0.
            values = (
                values.astype("Int64") if values.dtype.kind == "i" and len(unmatched) else values
            )
            taken = [*attributes, *table.features, table.label_name]
            attributes[free_name(name, taken)] = values.reindex(rows).reset_index(drop=True)
    return replace(table, attributes=attributes, remarks=(*table.remarks, *remarks))


def _texts(cells: Array) -> "pd.Index[str]":
    return pd.Index(
        [None if gap else cell_text(cell) for cell, gap in zip(cells, pd.isna(cells), strict=True)],
        dtype=object,
    )


def _rows(ids: "pd.Index[str]", columns: list["pd.Index[str]"], key: int) -> Ints:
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
