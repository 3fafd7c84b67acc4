"""Builds a computation's columnar body. Parameters, constants, tuples and their items are values, not ops."""

from __future__ import annotations

from array import array
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, count
from operator import attrgetter
from typing import NamedTuple, cast

from logicmatch.base import limits
from logicmatch.base.errors import ParseError
from logicmatch.formats.common.details import detailed
from logicmatch.formats.hlo.read.attributes import PREDECESSORS
from logicmatch.formats.hlo.read.fast_path import OF_PLACES, PARAMETER, Lines, Template, without_shapes
from logicmatch.formats.hlo.read.literals import literal_parts, tensor_of
from logicmatch.formats.hlo.read.shapes import Array, Shape
from logicmatch.ir.columnar_body import ColumnarBody, Keys, int_array
from logicmatch.ir.lazy_body import lazy_body
from logicmatch.ir.parts import UNKNOWN_TYPE, Attribute, Op, Value

WITHOUT_OPERANDS = ("parameter", "constant")
_NO_OPS = (*WITHOUT_OPERANDS, "tuple", "get-tuple-element")
UNSTATED = Array(UNKNOWN_TYPE)
_DIGITS = 9


class Tuple(NamedTuple):
    """An HLO tuple, whose items are values or tuples."""

    items: Sequence[int | Tuple]
    depth: int


Meaning = int | Tuple
"""A tuple, or the number of a value in the columnar body."""


class Body:
    """A builder of one computation. Names are kept without their `%`, which a dump may print in some places only."""

    def __init__(self, spare_items: int) -> None:
        self.columnar = ColumnarBody()
        self._values: dict[str, int] = {}
        self._tuples: dict[str, Tuple] = {}
        self._shapes: list[Template | Array] = []  # what has each value's type
        self._templates: list[Template] = []
        self._lines = array("i")
        # A few lines can double a tuple again and again, so the items handed out are bounded.
        self.spare_items = spare_items
        self.predecessors: dict[int, list[int | str]] = {}  # of a row: values, and ops that make tuples
        self._block = self.columnar.open(())
        self.columnar.keys = self._keys
        self._parameters: dict[int, Meaning] = {}
        # What instructions that are no ops say of a value. That of a tuple goes with its first item.
        self._details: dict[int, dict[str, Attribute]] = {}
        self._literals: dict[int, str] = {}
        self._awaiting_name: set[int] = set()
        self._own_names: dict[int, str] = {}
        self._tuple_rows: dict[str, int] = {}
        self.region = lazy_body(self.columnar, self._describe_op, self._describe_value)

    @property
    def name_count(self) -> int:
        return len(self._values) + len(self._tuples)

    def add(self, name: str, template: Template, operands: Sequence[str], line: int) -> None:
        """Adds one instruction. For a parameter or a constant, the one operand is what stands in its brackets."""
        key, opcode, shape = name.removeprefix("%"), template.opcode, template.shape
        if key in self._values or key in self._tuples:
            raise ParseError(f"`{name}` is defined twice")
        meaning: Meaning
        if opcode == "parameter":
            meaning = self._parameter(name, shape, operands[0].strip())
        elif opcode == "constant":
            meaning = self._constant(name, shape, operands[0])
        elif opcode == "tuple":
            meaning = _tuple([self._get(operand) for operand in operands])
        elif opcode == "get-tuple-element":
            meaning = self._item(name, operands, template.attributes.get("index"))
        else:
            meaning = self._op(name, template, operands, line)
        if opcode in _NO_OPS:
            self._note(meaning, template)
        if isinstance(meaning, Tuple):
            self._tuples[key] = meaning
        else:
            self._values[key] = meaning

    def _note(self, meaning: Meaning, template: Template) -> None:
        """Keeps a tuple op's attributes as details of its values, in lists, as many tuples may hold one value."""
        while isinstance(meaning, Tuple) and meaning.items:
            meaning = meaning.items[0]
        if isinstance(meaning, Tuple):
            return
        for key, value in template.attributes.items():
            if template.opcode in WITHOUT_OPERANDS and key not in OF_PLACES:
                self._details.setdefault(meaning, {})[key] = value
            elif key not in (*OF_PLACES, "index", "layout", "tiling"):
                details, key = self._details.setdefault(meaning, {}), f"{template.opcode} {key}"
                earlier = cast(tuple[Attribute, ...], details.get(key, ()))
                details[key] = tuple(sorted({*earlier, value}, key=repr))

    def add_run(self, role: str, lines: Lines, run: range, first_line: int) -> bool:
        """Adds a run of instructions at once, by columns. If any is unusual or wrong, it adds none."""
        rows, first = slice(run.start, run.stop), len(self._shapes)
        names, templates = lines.names[rows], lines.templates[rows]
        values, before = self._values, len(self._values)
        deque(map(values.setdefault, names, count(first)), maxlen=0)
        is_new = len(values) == before + len(run) and not (self._tuples and self._tuples.keys() & names)
        add = self._add_parameters if role == PARAMETER else self._add_edges
        if not (is_new and add(lines.operands[rows], names)):
            while len(values) > before:
                values.popitem()
            return False
        if role != PARAMETER:
            self.columnar.kinds += map(attrgetter("opcode"), templates)
            self._templates += templates
            self._lines.fromlist([*range(first_line + run.start, first_line + run.stop)])
        self._shapes += templates
        self.columnar.names += lines.spelled[rows]
        return True

    def _add_parameters(self, printed: Sequence[str], names: Sequence[str]) -> bool:
        if not all(printed) or not "".join(printed).isdecimal() or max(map(len, printed)) > _DIGITS:
            return False
        given = dict(zip(map(int, printed), count(len(self._shapes))))
        is_new = len(given) == len(names) and self._parameters.keys().isdisjoint(given)
        self._parameters |= given if is_new else {}
        return is_new

    def _add_edges(self, printed: Sequence[str], names: Sequence[str]) -> bool:
        listed = without_shapes("\n".join(printed)).replace("%", "").split("\n")
        slots, lengths, values = list[int](), list[int](), self._values
        try:
            for result, operands in enumerate(listed, len(self._shapes)):
                words = operands.split(", ") if operands else ()
                for word in words:
                    if (number := values[word]) >= result:
                        return False
                    slots.append(number)
                slots.append(result)
                lengths.append(len(words))
                lengths.append(1)
        except KeyError:
            return False
        if len(listed) == len(names):
            self.columnar.bounds += int_array([*accumulate(lengths, initial=self.columnar.bounds.pop())])
            self.columnar.slots += int_array(slots)
        return len(listed) == len(names)

    def finish(self, root: str, span: slice) -> None:
        """Ends the region. Its `origin` is its `span` in the text, and the constants that nothing reads."""
        try:
            parameters = list(map(self._parameters.__getitem__, range(len(self._parameters))))
        except KeyError as missing:
            raise ParseError(f"the computation has no parameter {missing}") from None
        self._block.arguments = (
            list(self._leaves(parameters)) if self._tuples else cast(list[int], parameters)
        )
        self.columnar.close(list(self._leaves([self._get(root)])))
        unused = (
            self._literals.keys() - self.columnar.slots - set(self._block.outputs) if self._literals else ()
        )
        self._block.origin = span, [self._literals[number] for number in unused]
        self._values, self._tuples, self._parameters = {}, {}, {}

    def control_edges(self) -> Iterator[tuple[Op, list[Op]]]:
        """Each op that waits for others, with those. Columns hold no such edges, so ask once the graph is made."""
        ops = self.region.ops
        rows = {number: row for row in range(len(ops)) for number in self._results(row)}
        for row, earlier in self.predecessors.items():
            found = (self._tuple_rows[one] if isinstance(one, str) else rows.get(one) for one in earlier)
            yield ops[row], [ops[other] for other in dict.fromkeys(found) if other is not None]

    def _results(self, row: int) -> Sequence[int]:
        return self.columnar.slots[self.columnar.bounds[2 * row + 1] : self.columnar.bounds[2 * row + 2]]

    @cached_property
    def _arguments(self) -> set[int]:
        return set(self._block.arguments)

    def _keys(self) -> Keys:
        keys: list[Hashable] = [(id(one.type), at in self._arguments) for at, one in enumerate(self._shapes)]
        for at in (*self._literals, *self._details):
            keys[at] = keys[at], self._literals.get(at), repr(self._details.get(at))
        return self._templates, keys

    def _describe_op(self, row: int, op: Op) -> None:
        op.attributes = self._templates[row].attributes
        op.line, op.own_name = self._lines[row], self._own_names.get(row)

    def _describe_value(self, number: int, value: Value) -> None:
        value.type, value.is_arg = self._shapes[number].type, number in self._arguments
        if number in self._details:
            value.type = detailed(value.type, self._details[number])
        if number in self._literals:
            value.is_const, value.tensor = True, tensor_of(self._literals[number], value.type)
            value.scalar = value.tensor.scalar() if value.tensor else None

    def _get(self, name: str) -> Meaning:
        key = name.removeprefix("%")
        meaning = self._values.get(key, self._tuples.get(key))
        if meaning is not None:
            return meaning
        # Newer XLA prints no get-tuple-element, but `%loop#1` where the item is used.
        whole, _, index = name.rpartition("#")
        if whole and index.isdecimal() and len(index) <= _DIGITS and whole.count("#") < limits.NESTING:
            return self._item(name, [whole], int(index))
        raise ParseError(f"`{name}` is used but not defined above")

    def _op(self, name: str, template: Template, operands: Sequence[str], line: int) -> Meaning:
        row, attributes = len(self._lines), template.attributes
        inputs = list(self._leaves([self._get(operand) for operand in operands]))
        if isinstance(earlier := attributes.get(PREDECESSORS), tuple):
            attributes = {key: value for key, value in attributes.items() if key != PREDECESSORS}
            template = Template(template.opcode, template.shape, attributes)
            self.predecessors[row] = [part for one in earlier for part in self._predecessor(str(one))]
        meaning = self._make(name, template.shape)
        self.columnar.add_op(template.opcode, inputs, list(self._leaves([meaning])))
        self._templates.append(template)
        self._lines.append(line)
        if isinstance(meaning, Tuple):
            self._own_names[row], self._tuple_rows[name.removeprefix("%")] = name, row
        return meaning

    def _predecessor(self, name: str) -> Sequence[int | str]:
        return [name] if name in self._tuple_rows else list(self._leaves([self._get(name)]))

    def _parameter(self, name: str, shape: Shape, number: str) -> Meaning:
        if not number.isdecimal() or len(number) > _DIGITS or int(number) in self._parameters:
            raise ParseError("a parameter needs a number of its own")
        meaning = self._parameters[int(number)] = self._make(name, shape)
        return meaning

    def _constant(self, name: str, shape: Shape, literal: str) -> Meaning:
        try:
            parts = iter(literal_parts(literal, shape))
        except ParseError:
            parts = iter(())  # a large tuple is printed as `{...}`
        meaning = self._make(name, shape)
        self._literals |= {number: next(parts, "...") for number in self._leaves([meaning])}
        return meaning

    def _item(self, name: str, operands: Sequence[str], index: Attribute) -> Meaning:
        whole = self._get(operands[0]) if len(operands) == 1 else None
        if not isinstance(whole, Tuple):
            raise ParseError(f"`{name}` takes an item, so it needs one operand, whose shape is a tuple")
        if not isinstance(index, int) or not 0 <= index < len(whole.items):
            raise ParseError(f"`{operands[0]}` has {len(whole.items)} items, and none of index {index}")
        item = whole.items[index]
        if isinstance(item, int) and item in self._awaiting_name:
            self._awaiting_name.remove(item)
            self.columnar.names[item] = name
        return item

    def _make(self, name: str, shape: Shape, path: str = "") -> Meaning:
        """Makes the values of a shape. An item that nothing takes keeps XLA's name for it: `while.5{2}`."""
        if not isinstance(shape, Array):
            return _tuple([self._make(name, item, f"{path},{index}") for index, item in enumerate(shape)])
        number = self.columnar.add_value(f"{name}{{{path[1:]}}}" if path else name)
        self._shapes.append(shape)
        if path:
            self._awaiting_name.add(number)
        return number

    def _leaves(self, meanings: Sequence[Meaning]) -> Iterator[int]:
        for meaning in meanings:
            if isinstance(meaning, int):
                yield meaning
                continue
            self.spare_items -= len(meaning.items) + 1
            if self.spare_items < 0 or len(meaning.items) > limits.RESULTS_PER_OP:
                raise ParseError(f"a tuple may hold {limits.RESULTS_PER_OP:,} items at most")
            yield from self._leaves(meaning.items)


def _tuple(items: Sequence[Meaning]) -> Tuple:
    depth = 1 + max((item.depth for item in items if isinstance(item, Tuple)), default=0)
    if depth > limits.NESTING:
        raise ParseError(f"tuples nest more than {limits.NESTING} deep")
    return Tuple(items, depth)
