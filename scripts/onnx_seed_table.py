"""Writes logicmatch/rule_testing/seeds.json: the shapes and settings with which each ONNX op is known to run.

They are measured on the node cases that the installed onnx generates.
"""

import json
import warnings
from pathlib import Path
from typing import Any

import numpy
from onnx import defs, helper
from onnx.backend.test.case.node import collect_testcases

TABLE = Path(__file__).parent.parent / "logicmatch" / "rule_testing" / "seeds.json"
MOST_SEEDS, MOST_ELEMENTS = 16, 8


def seed_of(node: Any, arrays: dict[str, Any]) -> list[Any]:
    """The shape of each operand, and the attributes and small operands by their names in the schema."""
    formal, settings = defs.get_schema(node.op_type).inputs, {}
    for attribute in node.attribute:
        value = helper.get_attribute_value(attribute)
        items = [
            item.decode() if isinstance(item, bytes) else round(item, 7) if isinstance(item, float) else item
            for item in (value if isinstance(value, list) else [value])
        ]
        if all(isinstance(item, int | float | str) for item in items) and len(items) <= MOST_ELEMENTS:
            settings[attribute.name] = items
    for slot, name in list(zip(formal, node.input, strict=False))[1:]:
        array = arrays.get(name)
        is_data = slot.differentiation_category != defs.OpSchema.DifferentiationCategory.NonDifferentiable
        if array is None or array.ndim != 1 or not 0 < array.size <= MOST_ELEMENTS:
            continue
        if slot.types <= {"tensor(int32)", "tensor(int64)"} or (
            slot.types == {"tensor(float)"} and not is_data
        ):
            settings[slot.name] = [round(item, 7) for item in array.tolist()]
    return [[list(arrays[name].shape) if name else None for name in node.input], settings]


def most_varied(seeds: list[Any]) -> list[Any]:
    """A few of an op's seeds, each of which shows the most that the earlier ones do not."""

    def traits(seed: Any) -> set[str]:
        shapes, settings = seed
        ranks = [None if shape is None else len(shape) for shape in shapes]
        return {str(ranks), *(f"{key}={items}" for key, items in settings.items())}

    def news(seed: Any) -> tuple[int, int]:
        new = traits(seed) - seen
        return sum("'" in trait for trait in new), len(new)  # a text cannot be guessed, so those come first

    chosen: list[Any] = []
    seen: set[str] = set()
    while len(chosen) < MOST_SEEDS and any(news(best := max(seeds, key=news))):
        chosen.append(best)
        seen |= traits(best)
    return chosen


def main() -> None:
    with warnings.catch_warnings(action="ignore"):
        cases = collect_testcases()
    table: dict[str, list[Any]] = {}
    for case in sorted(cases, key=lambda case: case.name):
        graph = case.model.graph
        if len(graph.node) != 1 or graph.node[0].domain or "_expanded" in case.name:
            continue
        arrays = dict(zip((info.name for info in graph.input), case.data_sets[0][0], strict=False))
        if all(isinstance(array, numpy.ndarray | numpy.generic) for array in arrays.values()):
            table.setdefault(graph.node[0].op_type, []).append(seed_of(graph.node[0], arrays))
    rows = (
        f'"{kind}":{json.dumps(most_varied(seeds), separators=(",", ":"))}'
        for kind, seeds in sorted(table.items())
    )
    TABLE.write_text("{\n" + ",\n".join(rows) + "\n}\n")


if __name__ == "__main__":
    main()
