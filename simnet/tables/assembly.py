"""A Sheet and its roles, put together as a Table with remarks on what was left out."""

import logging
import shlex
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from simnet.core.coding import sources
from simnet.core.columns import distinct
from simnet.core.errors import SimnetError, counted, quoted
from simnet.core.matrices import as_dense
from simnet.core.table import Table
from simnet.core.types import Array
from simnet.tables.features import read_features
from simnet.tables.options import Options
from simnet.tables.roles import EMPTY, TEXT, Roles, asks_for_row_numbers, choose_roles
from simnet.tables.sheet import INDEX, Sheet, matrix_sheet, number_column
from simnet.tables.spreadsheet.spelling import without_codes

_NUMBERS_LEFT_OUT = "Numeric, but left out of the features as"
# Thousands of unused features are not worth a look at how each was typed, or a dense copy.
_MOST_ATTRIBUTES = 200


def make_table(sheet: Sheet, options: Options, label: int | None = None) -> Table:
    """Make the Table. The column ``label`` becomes an attribute, to be named as the label next."""
    sheet = replace(sheet, numbers=without_codes(sheet.numbers, options.gaps))
    roles = choose_roles(sheet, options, label)
    remarks = [*sheet.remarks, *role_remarks(sheet, roles, options.features is None)]
    if not roles.features:
        raise SimnetError(
            f"No numeric column is left to use as a feature among {quoted(sheet.names)}. "
            + "".join(f"{remark} " for remark in remarks)
            + "Give a table with columns of numbers."
        )
    features = read_features(sheet, roles.features, options, remarks)
    ids, id_name = sheet.ids, sheet.id_name
    if roles.id is not None:
        ids, id_name = sheet.typed(roles.id), sheet.names[roles.id]
    elif asks_for_row_numbers(options.id, sheet):
        ids = id_name = None
    row_ids = np.arange(len(sheet)) if ids is None else _one_for_each(ids, options, remarks)
    # A key that repeats marks replicates, so it stays as an attribute too.
    is_whole = ids is not None and pd.Index(ids, tupleize_cols=False).is_unique
    used = {*roles.features, roles.id if is_whole and roles.id != label else None}
    others = [column for column in range(len(sheet.names)) if column not in used]
    attributes = _attributes(sheet, options, others, {label, roles.id})
    if sheet.id_name not in {None, INDEX, *sheet.names} and not (is_whole and ids is sheet.ids):
        attributes[sheet.id_name] = sheet.ids
    undetected = (sheet.undetected[at] for at in roles.features if at in sheet.undetected)
    return Table(
        ids=row_ids,
        labels=None,
        label_name=None,
        attributes=attributes,
        values=features.values,
        features=features.names,
        id_name=id_name,
        remarks=tuple(remarks),
        undetected=next(undetected, None),
        codings=features.codings,
    )


def reassigned(table: Table, options: Options) -> Table:
    """Choose again the id and the features of a Table."""
    label: dict[str, Any] = {} if table.labels is None else {str(table.label_name): table.labels}
    values, names, others = table.values, table.features, dict(label)
    if table.codings:
        origins = np.array(sources(names, table.codings))
        for coding in table.codings:
            coded = values[:, np.flatnonzero(origins == coding.name)]
            others[coding.name] = coding.decode(as_dense(coded))
        plain = np.flatnonzero(~np.isin(origins, list(others)))
        values, names = values[:, plain], [names[at] for at in plain]
        own = tuple(dict.fromkeys(origins.tolist()))
        wanted = own if options.features is None else options.features
        options = replace(options, features=sum((own if n == "*" else (n,) for n in wanted), ()))
    attributes = table.attributes.assign(**others)
    sheet = matrix_sheet(
        values, names, table.ids, attributes, id_name=table.id_name, remarks=table.remarks
    )
    result = make_table(sheet, options)
    return replace(
        result,
        labels=table.labels,
        label_name=table.label_name,
        attributes=result.attributes.drop(columns=list(label), errors="ignore"),
        undetected=table.undetected,
        provenance=table.provenance,
    )


def role_remarks(sheet: Sheet, roles: Roles, advise: bool) -> list[str]:
    """Say why columns are not features, and which features may be keys."""
    reasons: dict[str, list[str]] = {}
    for column, why in roles.left_out.items():
        # Text that became the id needs no word; numbers that did might be missed.
        if column != roles.id or why != TEXT:
            reasons.setdefault(why, []).append(sheet.names[column])
    remarks = []
    for why, names in reasons.items():
        remarks.append(left_out_remark(why, names))
        if why == TEXT and advise:
            flag = f"--features {shlex.quote(f'*,{names[0]}')}"
            remarks[-1] += f" To use one, name it: features={['*', names[0]]} ({flag})."
    if roles.doubtful and advise:
        doubtful = quoted(sheet.names[column] for column in roles.doubtful)
        remarks.append(
            f"Kept as features, though they may be keys: {doubtful}. Exclude any that is."
        )
    return remarks


def left_out_remark(why: str, names: list[str]) -> str:
    """Say that some columns are not features."""
    if why in {TEXT, EMPTY}:
        return f"Left out of the features as {why}: {quoted(names)}."
    return f"{_NUMBERS_LEFT_OUT} {why}: {quoted(names)}. To use one, name it among the features."


def announced(table: Table) -> Table:
    """Log the numeric columns that were left out, which no caller may pass over in silence."""
    for remark in table.remarks:
        if remark.startswith(_NUMBERS_LEFT_OUT):
            logging.getLogger("simnet").warning("%s", remark)
    return table


def _attributes(
    sheet: Sheet, options: Options, columns: list[int], named: set[int | None]
) -> pd.DataFrame:
    width, special = sheet.numbers.shape[1], {*named, *sheet.words, *sheet.nominal}
    plain = {column for column in columns if column < width and column not in special}
    if sheet.declares_features:
        excluded = set(sheet.find_all(options.exclude or ()))
        dropped = plain - excluded if len(excluded) <= _MOST_ATTRIBUTES else plain
        columns, plain = [column for column in columns if column not in dropped], set()
    attributes = {}
    for column in columns:
        quick = column in plain and len(plain) > _MOST_ATTRIBUTES
        values = number_column(sheet.numbers[:, column]) if quick else sheet.column(column)
        attributes[sheet.names[column]] = values
    return pd.DataFrame(attributes, index=pd.RangeIndex(len(sheet)))


def _one_for_each(ids: Array, options: Options, remarks: list[str]) -> Array:
    """Name the rows that have no id, make repeated ids differ, and say so."""
    if len(empty := np.flatnonzero(pd.isna(ids))):
        ids = ids.astype(object)
        ids[empty] = [f"row {row}" for row in empty]
        remarks.append(f"No id in {counted(len(empty), 'row')}, now named as in {ids[empty[0]]!r}.")
    if (result := distinct(ids)) is not ids:
        renamed = result[pd.Index(ids, tupleize_cols=False).duplicated()]
        remarks.append(
            f"Ids repeat, so {counted(len(renamed), 'row')} got a suffix, as in {renamed[0]!r}."
            + options.advice(id="To number the rows instead, say id='none' (--id).")
        )
    return result
