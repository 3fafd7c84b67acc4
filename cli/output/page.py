"""A report as one HTML page that needs no other file: its frame, and the parts that commands fill it with.

Every function takes plain text and escapes it, unless its argument is said to be HTML.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from logicmatch.base import files

from .terminal import printable

_START = '<!doctype html>\n<meta name="generator" content="logicmatch">\n'
KIND = files.Kind("logicmatch page", _START.encode())


class Cell(NamedTuple):
    """`order` is what a column of numbers sorts by, and `share` the length of the bar behind it, from 0 to 1."""

    text: str
    order: float | None = None
    share: float | None = None


def escaped(text: str) -> str:
    from html import escape

    return escape(printable(text))


def save(path: str, title: str, sections: Iterable[str]) -> None:
    """`sections` are HTML. The page may run its own script and no other, and fetches nothing."""
    from base64 import b64encode
    from hashlib import sha256

    style, script = (Path(__file__).with_name(name).read_text("utf-8") for name in ("page.css", "page.js"))
    digest = b64encode(sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'"
    text = (
        f'{_START}<meta charset="utf-8">\n<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{escaped(title)}</title>\n<style>{style}</style>\n"
        f"<main>\n{''.join(sections)}</main>\n<script>{script}</script>\n"
    )
    files.write_whole(path, text.encode(), KIND)


def section(title: str, subtitle: str, parts: Iterable[str]) -> str:
    """`parts` are HTML."""
    return f"<section>\n<h1>{escaped(title)}</h1>\n<p class=lead>{escaped(subtitle)}</p>\n{''.join(parts)}</section>\n"


def heading(text: str) -> str:
    return f"<h2>{escaped(text)}</h2>\n"


def notes(lines: Iterable[str], is_error: bool = False) -> str:
    items = "".join(f"<li>{escaped(line)}</li>" for line in lines)
    return items and f'<ul class="notes{" warning" * is_error}">{items}</ul>\n'


def tabs(panels: Mapping[str, str]) -> str:
    """Shows one of `panels`, which are HTML, at a time."""
    buttons = "".join(
        f'<button aria-pressed="{"false" if at else "true"}">{escaped(name)}</button>'
        for at, name in enumerate(panels)
    )
    bodies = "".join(
        f"<div{' hidden' * bool(at)}>{panel}</div>\n" for at, panel in enumerate(panels.values())
    )
    return f"<div class=tabs><nav>{buttons}</nav>\n{bodies}</div>\n"


def table(titles: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    """A click on a title sorts by that column."""
    numbers = [any(row[at].order is not None for row in rows) for at in range(len(titles))]
    head = "".join(
        f"<th{' class=number' * is_number}><button>{escaped(title)}</button></th>"
        for title, is_number in zip(titles, numbers, strict=True)
    )
    body = "".join(f"<tr>{''.join(map(_cell, row))}</tr>\n" for row in rows)
    return f"<table class=sortable><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table>\n"


def _cell(cell: Cell) -> str:
    order = "" if cell.order is None else f' class=number data-order="{cell.order}"'
    bar = "" if cell.share is None else f' style="--share:{cell.share:.1%}"'
    return f"<td{order}{bar}>{escaped(cell.text)}</td>"
