"""A function of an inlined view, stored in columns. Its ops and values are made from their originals on first touch."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from functools import partial
from itertools import chain, count
from typing import Any, TypeGuard

from logicmatch.ir.columnar_body import OMITTED, Block, ColumnarBody, Keys, int_array
from logicmatch.ir.graph import Graph
from logicmatch.ir.lazy_body import lazy_body
from logicmatch.ir.parts import NO_ATTRIBUTES, Attribute, Op, Referred, Region, Type, Value
from logicmatch.ir.tensors import Listed
from logicmatch.slicing.columns import columns_of
from logicmatch.views.calls import InlinableCalls
from logicmatch.views.copying import ViewOp, ViewValue

_Attributes = Mapping[str, Attribute]


class Original:
    """The graph whose calls are inlined, by the ids of its ops and values."""

    def __init__(self, graph: Graph, calls: InlinableCalls) -> None:
        self.graph, self.columns = graph, columns_of(graph)
        self.op_samples, self.value_samples = graph.samples()
        self.entered = {op.id: call for op, call in calls.entered.items()}
        self.spent = {op.id for region in calls.absorbed if (op := region.parent) and calls.is_spent(op)}
        self.controlled = {op.id for _, op in graph.controls}
        self.ops_in: list[list[int]] = [[] for _ in graph.regions]
        for id_, region in enumerate(self.columns.regions):
            self.ops_in[region].append(id_)


class CopiedBody:
    """The columns of one function's copy, with what each row and each value's number is a copy of."""

    def __init__(self, original: Original) -> None:
        self._original, self._graph, self.columnar = original, original.graph, ColumnarBody()
        self._op_ids: list[int] = []  # for each row, as are the next two
        self._given: list[_Attributes | None] = []
        self.vias: list[tuple[Op, ...]] = []
        self._value_ids: list[int] = []  # for each value, as is the next
        self.types: list[Type] = []
        self._tensors: dict[int, Listed] = {}  # of the constants that a call sets
        self.returned: dict[int, int] = {}  # for each result of a call, what its callee returns
        self.writes: dict[int, list[int]] = {}  # the values that a row writes
        self.controls: dict[int, list[int]] = {}  # the rows that a row waits for
        self.blocks: dict[Region, Block] = {}  # the last copy of each region

    def add_value(self, id_: int, type_: Type) -> int:
        self._value_ids.append(id_)
        self.types.append(type_)
        return self.columnar.add_value(self._graph.value_at(id_).name)

    def add_op(
        self,
        id_: int,
        operands: list[int],
        results: list[int],
        via: tuple[Op, ...],
        given: _Attributes | None,
    ) -> int:
        """Adds a copy of an op that the calls `via` lead to. `given` are the last one's attributes."""
        self._op_ids.append(id_)
        self._given.append(given)
        self.vias.append(via + self._graph.vias[id_])
        return self.columnar.add_op(self._original.columns.kinds[id_], operands, results)

    def fill_constant(self, number: int, own: _Attributes, given: _Attributes) -> None:
        """Gives its numbers to a constant whose value was a reference."""
        sample = self._original.value_samples[self._value_ids[number]]
        for key, value in Referring(own, given).items() if sample.is_const and sample.tensor is None else ():
            items = value if isinstance(value, tuple) else (value,)
            numbers = [item for item in items if isinstance(item, int | float)]
            if value != own[key] and len(numbers) == len(items):
                shape = (len(numbers),) if isinstance(value, tuple) else ()
                dtype = "float32" if float in map(type, numbers) else "int64"
                # A tensor attribute's numbers do not tell its dtype.
                self.types[number] = Type(self.types[number].dtype if key == "value" else dtype, shape)
                self._tensors[number] = Listed(dtype, shape, partial(list, numbers))

    def resolved(self, number: int) -> int:
        for _ in self.returned:  # bounded, as a malformed dump may feed a call its own result
            if number not in self.returned:
                break
            number = self.returned[number]
        return number

    def finish(self) -> Region:
        """Makes the body. Ops may stand before the calls whose results they read, so those are put in only now."""
        columnar, resolved = self.columnar, {result: self.resolved(result) for result in self.returned}
        columnar.slots = int_array([resolved.get(number, number) for number in columnar.slots])
        for block in columnar.blocks:
            block.outputs = [number for number in map(self.resolved, block.outputs) if number != OMITTED]
        columnar.keys = self._keys
        self._body = lazy_body(columnar, self._describe_op, self._describe_value, (ViewOp, ViewValue))
        return self._body

    def link(self, view: Graph, ids: range, regions: dict[Region, Region]) -> None:
        """Adds to the view what columns do not hold. `ids` are the body's values, and `regions` gains its copies."""
        columnar, op_in = self.columnar, self._body.op_in_row

        def value(number: int) -> Value | None:
            place = -1 if (number := self.resolved(number)) == OMITTED else columnar.index.places[number]
            return view.value_at(ids[place]) if place >= 0 else None

        region_ids = dict(zip(chain(*columnar.nested.values()), count(self._body.id)))
        regions.update((region, view.regions[region_ids[block]]) for region, block in self.blocks.items())
        view.other_names += [(columnar.names[one], own) for one in self.returned if (own := value(one))]
        for row, numbers in self.writes.items():
            op_in(row).writes = list(filter(None, map(value, numbers)))
        for row in sorted(self.controls):
            op_in(row).control_inputs = sources = list(map(op_in, self.controls[row]))
            view.controls += [(source, op_in(row)) for source in sources]

    def _keys(self) -> Keys:
        """Copies of like ops and values are alike, unless a call has given them attributes or types."""
        ops = list(map(self._original.op_samples.__getitem__, self._op_ids))
        referring = {op for op in set(ops) if any(map(_is_reference, op.attributes.values()))}
        samples = map(self._original.value_samples.__getitem__, self._value_ids)
        values: list[Hashable] = list(zip(samples, self.types, strict=True))
        for number in self._tensors:
            values[number] = object()
        return [object() if op in referring else op for op in ops], values

    def _describe_op(self, row: int, op: Any) -> None:
        op.copy_from(original := self._graph.op_at(self._op_ids[row]), self.vias[row])
        if (given := self._given[row]) is not None and original.attributes is not NO_ATTRIBUTES:
            op.attributes = Referring(original.attributes, given)

    def _describe_value(self, number: int, value: Any) -> None:
        value.original = original = self._graph.value_at(self._value_ids[number])
        value.type, value.is_arg, value.is_const = self.types[number], original.is_arg, original.is_const
        value.tensor = self._tensors.get(number, original.tensor)
        value.scalar = value.tensor.scalar() if number in self._tensors else original.scalar


class Referring(Mapping[str, Attribute]):
    """An op's attributes, with each `@name` standing for that attribute of the call, as in ONNX's functions."""

    __slots__ = ("_given", "_own")

    def __init__(self, own: Mapping[str, Attribute], given: Mapping[str, Attribute]) -> None:
        self._own, self._given = own, given

    def __getitem__(self, key: str) -> Attribute:
        value = self._own[key]
        if isinstance(value, Referred) and value[1:] not in self._given:
            if value.default is None:
                raise KeyError(key)
            return value.default
        return self._given.get(value[1:], value) if _is_reference(value) else value

    def __iter__(self) -> Iterator[str]:
        return (key for key in self._own if key in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


def _is_reference(attribute: Attribute) -> TypeGuard[str]:
    return isinstance(attribute, str) and attribute[:1] == "@"
