"""Results as notebooks and terminals show them. Everything that passes through is escaped."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd

MOST_ROWS = 8
MOST_COLUMNS = 12


def printable(text: object) -> str:
    """Spell out the characters that could steer a terminal or reorder its text."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in str(text))


def card(
    title: str,
    summary: str = "",
    *,
    facts: Mapping[str, object] | None = None,
    table: "pd.DataFrame | None" = None,
    shape: tuple[int, int] | None = None,
    notes: Iterable[str] = (),
) -> str:
    """Write a result's ``_repr_html_``: a heading, named facts, the top of a table, and notes.

    Parameters
    ----------
    title, summary
        The kind of result, in bold, and the words that follow it.
    facts
        Names and values, on one line.
    table
        Its first rows and columns are shown, without its index, and the rest are counted.
    shape
        The whole table's rows and columns, if ``table`` is only its corner.
    notes
        Remarks, a line each.

    Examples
    --------
    >>> "&lt;b&gt;" in card("Table", "label <b>")
    True
    """
    parts = [f"<div><strong>{_text(title)}</strong> {_text(summary)}</div>"]
    if facts:
        pairs = (f"{_text(name)} <code>{_text(value)}</code>" for name, value in facts.items())
        parts += [f"<div>{' · '.join(pairs)}</div>"]
    if table is not None:
        parts += _table(table.iloc[:MOST_ROWS, :MOST_COLUMNS], shape or table.shape)
    parts += map(_note, notes)
    # These classes keep MathJax from reading "$" in a user's text as a formula.
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="display:grid;gap:.35em;'
        f'justify-items:start;overflow-x:auto">{"".join(parts)}</div>'
    )


def _table(corner: "pd.DataFrame", shape: tuple[int, int]) -> list[str]:
    head = "".join(f"<th>{_text(name)}</th>" for name in corner.columns)
    body = "".join(
        f"<tr>{''.join(f'<td>{_text(value)}</td>' for value in row)}</tr>"
        for row in corner.itertuples(index=False, name=None)
    )
    cut = [
        f"{shown} of {whole:,} {noun}"
        for shown, whole, noun in zip(corner.shape, shape, ("rows", "columns"), strict=True)
        if shown < whole
    ]
    html = f'<table style="margin:0"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    return [html, _note(", ".join(cut))] if cut else [html]


def _note(text: str) -> str:
    return f'<div style="opacity:.7;font-size:.9em">{_text(text)}</div>'


def _text(value: object) -> str:
    from pandas import isna

    if isna(value) is True:
        return ""
    text = f"{value:.4g}" if isinstance(value, float) else str(value)
    # JupyterLab looks for formulas whatever the class, but not across elements.
    return escape(text).replace("$", "<span>$</span>")
