"""A picture of one finding as SVG: its ops, with the values that they read and the ops that read them."""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from logicmatch.ir.parts import UNKNOWN_TYPE, Op, Value
from logicmatch.linting.finding import Finding

from .page import escaped

_MOST_OPS, _MOST_NEIGHBOURS = 16, 3
_WIDTH, _HEIGHT, _ACROSS, _DOWN = 150, 36, 166, 58
_LETTERS = 22


class _Box(NamedTuple):
    title: str
    name: str
    tip: str
    style: str


def picture(finding: Finding) -> str:
    """A picture of a finding's ops, or of the last of them if they are many."""
    own = [finding.graph.op_at(op) for op in finding.op_ids[-_MOST_OPS:]]
    edges: dict[tuple[Op | Value, Op], None] = {}
    for op in own:
        read = [value.producer or value for value in op.operands if value]
        outside = [one for one in read if one not in own][:_MOST_NEIGHBOURS]
        edges |= {(one, op): None for one in read if one in own or one in outside}
    results = (value for value in own[-1].results if value)
    readers = [*dict.fromkeys(user for value in results for user in value.users if user not in own)]
    edges |= {(own[-1], reader): None for reader in readers[:_MOST_NEIGHBOURS]}
    places = _places(own, list(edges))
    width, height = (
        max(place[at] for place in places.values()) + size for at, size in enumerate((_WIDTH, _HEIGHT))
    )
    arrows = "".join(_arrow(places[source], places[target]) for source, target in edges)
    boxes = "".join(_drawn(_box(node, node in own), *place) for node, place in places.items())
    size = f'width="{width + _ACROSS // 4}" height="{height + 4}" viewBox="-2 -2 {width + _ACROSS // 4} {height + 4}"'
    return f'<svg class=picture role=img aria-label="{escaped(finding.message)}" {size}>{arrows}{boxes}</svg>'


def _places(own: list[Op], edges: list[tuple[Op | Value, Op]]) -> dict[Op | Value, tuple[int, int]]:
    """Each node lies one row above its highest reader. In a row, the finding's own come first."""
    nodes = list(dict.fromkeys([*reversed(own), *(node for edge in edges for node in edge)]))
    heights = dict.fromkeys(nodes, 0)
    for _ in own:  # as many rounds as a path can be long, so a cycle ends too
        for source, target in reversed(edges):
            heights[source] = max(heights[source], heights[target] + 1)
    levels = sorted(set(heights.values()), reverse=True)
    rows: defaultdict[int, list[Op | Value]] = defaultdict(list)
    for node in nodes:
        rows[levels.index(heights[node])].append(node)
    return {node: (at * _ACROSS, row * _DOWN) for row, its in rows.items() for at, node in enumerate(its)}


def _arrow(source: tuple[int, int], target: tuple[int, int]) -> str:
    """An arrow between two boxes. If it passes a row it leaves by the side, so that no box hides it."""
    (left, top), (other_left, other_top) = source, target
    x, y, end_x, end_y = left + _WIDTH // 2, top + _HEIGHT, other_left + _WIDTH // 2, other_top
    if other_top - top > _DOWN and left == other_left:
        x, y, end_y = left + _WIDTH, top + _HEIGHT // 2, other_top + _HEIGHT // 2
        return f'<path d="M{x} {y}C{x + 30} {y} {x + 30} {end_y} {x} {end_y}m6 -4l-6 4l6 4"/>'
    return f'<path d="M{x} {y}C{x} {y + 14} {end_x} {end_y - 18} {end_x} {end_y}m-4 -6l4 6l4 -6"/>'


def _box(node: Op | Value, is_own: bool) -> _Box:
    value = node if isinstance(node, Value) else next(filter(None, node.results), None)
    title = node.kind if isinstance(node, Op) else "constant" if node.is_const else "input"
    stated = f": {value.type}" if value and value.type != UNKNOWN_TYPE else ""
    return _Box(
        title,
        node.name,
        f"{node if isinstance(node, Op) else node.name}{stated}",
        "own" if is_own else "near",
    )


def _drawn(box: _Box, left: int, top: int) -> str:
    title, name = (text if len(text) <= _LETTERS else f"…{text[1 - _LETTERS :]}" for text in box[:2])
    return (
        f'<g class={box.style} transform="translate({left} {top})"><title>{escaped(box.tip)}</title>'
        f'<rect width="{_WIDTH}" height="{_HEIGHT}" rx="5"></rect>'
        f'<text x="{_WIDTH // 2}" y="15">{escaped(title)}</text>'
        f'<text x="{_WIDTH // 2}" y="29">{escaped(name)}</text></g>'
    )
