"""The facts that encodings/idioms reads of a graph's values: their types, numbers and logarithms."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping, Sequence

from logicmatch.facts.terms import attribute_term, parse_terms
from logicmatch.ir import dims
from logicmatch.ir.dtypes import Scalar
from logicmatch.ir.parts import Attribute, Value
from logicmatch.meaning.kernel_calls import kernel_facts
from logicmatch.meaning.nodes import Nodes, Rows
from logicmatch.meaning.numbers import SizeLogs, dequantised, sign_and_log, splat, whole_log
from logicmatch.meaning.op_facts import setting_in
from logicmatch.slicing.columns import NONE

# How far a formula's constant may lie from the true one: a thousandth, or a hundredth where 16 bits have rounded it.
_TOLERANCE, _COARSE_TOLERANCE = 96, 940
_SMALL_WHOLE_NUMBERS = range(1, 129)
_NUMBER = re.compile(r'(?:int|float)\("[^"]*"\)|-?\d+')
_WHOLE = re.compile(r"u?int(\d+)")
_KERNELS = frozenset(("fusion",))

Shape = tuple[dims.Dim, ...]


class ValueFacts:
    """`of_values` and `of_ops` hold templates of atoms, each with the values or the ops' rows that fill it in.

    `symbolic` has the shape that a template states, if there is a symbol in it.
    """

    def __init__(self, nodes: Nodes) -> None:
        self._nodes, self._sizes = nodes, SizeLogs()
        self._atoms: defaultdict[str, list[str]] = defaultdict(list)
        self.of_values: defaultdict[str, list[int]] = defaultdict(list)
        self.of_ops: defaultdict[str, list[Sequence[int]]] = defaultdict(list)
        self.symbolic: dict[str, Shape] = {}
        self._types: dict[Shape, str] = {}
        self._numbers: dict[str, Scalar] = {}
        self._wholes = set(_SMALL_WHOLE_NUMBERS)
        self._lists_matter = nodes.has_operation("shape") or nodes.has_computed_settings
        columns, alike = nodes.columns, defaultdict[tuple[Value, bool], list[int]](list)
        for id_ in nodes.value_ids() | self._add_kernels() | self._whole_numbers():
            op = columns.producers[id_]
            alike[nodes.value_samples[id_], op != NONE and columns.starts[op] == columns.middles[op]].append(
                id_
            )
        for (sample, is_source), ids in alike.items():
            for template in self._describe(sample, is_source):
                self.of_values[template] += ids
        for template, id_ in kernel_facts(nodes.graph):
            self.of_values[template].append(id_)
        self._add_stale_reads()
        self._add_arithmetic({sample.type.dtype for sample, _ in alike})

    def runs(
        self, kept: Rows = list, hidden: Container[int] = (), symbols: Mapping[str, str] | None = None
    ) -> Iterator[list[str]]:
        """The atoms, in runs of one signature. Some ops and values may be left out, and some symbols renamed."""
        of_values = []
        for template, ids in self.of_values.items():
            if shown := [id_ for id_ in ids if id_ not in hidden]:
                shape = symbols and self.symbolic.get(template)
                stated = self._typed(with_symbols(shape, symbols)) if shape and symbols else template
                of_values.append([stated % id_ for id_ in shown])
        yield from self._atoms.values()
        yield from of_values
        for template, rows in self.of_ops.items():
            yield [template.format(*row) for row in kept(rows)]

    def _whole_numbers(self) -> set[int]:
        """Packed weights and masks, which only ops with no node may read."""
        samples = self._nodes.value_samples
        wanted = {one for one in set(samples) if _sort_of(one.type.dtype) not in (None, "indices")}
        return {id_ for id_, sample in enumerate(samples) if sample in wanted} if wanted else set()

    def _describe(self, value: Value, is_source: bool) -> Iterator[str]:
        """`is_source` says that an op with no operands makes it, which a sample cannot tell."""
        dtype, shape = value.type
        tensor = value.tensor if value.is_const else None
        shape = () if value.scalar is not None else tensor.shape if shape is None and tensor else shape
        if shape is not None and dtype != "resource":
            yield self._typed(shape)
        if sort := _sort_of(dtype):
            yield f"holds(%d,{sort})"
        if shape and 0 in shape:
            yield "empty(%d)"
        if not value.is_const:
            if value.is_arg or is_source:
                yield "stored(%d,argument)"
            return
        # What a quantised constant stands for lies in its scale.
        is_quantised = dtype in ("int8", "uint8")
        number = (
            None if is_quantised else value.scalar if value.scalar is not None else tensor and splat(tensor)
        )
        if number is not None:
            yield f"numeral(%d,{self._number(number)})"
        if number is None or (tensor and tensor.size > 1):
            yield "stored(%d,constant)"
        if self._lists_matter and not is_quantised and "float" not in (dtype or "int"):
            listed = setting_in(value)
            for index, item in enumerate(listed if isinstance(listed, tuple) else (listed,)):
                if type(item) is int:
                    yield f"integers(%d,{index},{self._number(item)})"

    def _typed(self, shape: Shape) -> str:
        if shape not in self._types:
            name = f"type({len(self._types)})"
            self._types[shape] = f"typed(%d,{name})"
            if any(map(dims.symbols, shape)):
                self.symbolic[self._types[shape]] = shape
            self._atoms["type_rank"].append(f"type_rank({name},{len(shape)})")
            for axis, size in enumerate(shape, -len(shape)):
                if size is not None and (log := self._sizes.of(size)) is not None:
                    self._atoms["type_size"].append(f"type_size({name},{axis},{log})")
                    self._wholes.update((size, size - 1, size // 2) if isinstance(size, int) else ())
        return self._types[shape]

    def _number(self, number: Scalar) -> str:
        term = attribute_term(number)
        self._numbers[term] = number
        return term

    def _add_kernels(self) -> set[int]:
        """Gives the values that its ops with no meaning read."""
        graph, read = self._nodes.graph, set[int]()
        sorts: dict[object, int] = {}
        for op in (graph.op_at(at) for at, via in enumerate(graph.vias) if via and via[-1].kind in _KERNELS):
            result = op.results[0] if op.results else None
            if not result or result.is_const:
                continue
            if not result.source.returned:
                self.of_values["in_kernel(%d)"].append(result.id)
            if op.kind not in self._nodes.vocabulary.rows and len(op.operands) <= 2 and len(op.results) == 1:
                ids = [value.id for value in op.operands if value]
                left, right, *_ = *("{2}", "{3}")[: len(ids)], "none", "none"
                sort = sorts.setdefault((op.kind, result.type, *op.attributes.items()), len(sorts))
                self.of_ops[f"kernel_step({{1}},{sort},{left},{right})"].append((op.id, result.id, *ids))
                read.update(ids)
        return read

    def _add_stale_reads(self) -> None:
        """An op that reads memory which another has written, and not through that one's result, sees other numbers."""
        graph = self._nodes.graph
        if not any(sample.writes for sample in set(self._nodes.op_samples)):
            return
        memory: dict[Value, Value] = {}
        written: dict[Value, int] = {}  # the last op to write each piece of memory
        for op in graph.ops:
            read = (value for value in op.operands if value)
            made = {value: value.producer.id if value.producer else -1 for value in read}
            # Where ops are listed in any order, a control edge says which write comes first.
            waits_for_a_write = any(value in made for other in op.control_inputs for value in other.writes)
            if waits_for_a_write or any(
                written.get(memory.get(value, value), -1) > id_ for value, id_ in made.items()
            ):
                self.of_values["stale_read(%d)"] += [value.id for value in op.results if value]
            memory |= {result: memory.get(operand, operand) for result, operand in graph.dialect.aliases(op)}
            written |= {memory.get(value, value): op.id for value in op.writes}

    def _add_arithmetic(self, dtypes: set[str | None]) -> None:
        """Answers what the rules cannot work out: the logarithm of each number."""
        for term in self._nodes.numbers():
            if (number := number_of(term)) is not None:
                self._numbers[term] = number
        for term, number in self._numbers.items():
            if number == number:
                self._atoms["logarithm"].append("logarithm({},{},{})".format(term, *sign_and_log(number)))
                if 1 <= number < 1 << 20 and number == int(number):
                    self._wholes.update((int(number), int(number) - 1, int(number) // 2))
        self._atoms["whole"] += [
            f"whole({count},{whole_log(count)})" for count in sorted(self._wholes) if 0 < count < 1 << 20
        ]
        is_coarse = any(re.search("16|8", dtype) for dtype in dtypes if dtype)
        self._atoms["tolerance"].append(f"tolerance({_COARSE_TOLERANCE if is_coarse else _TOLERANCE})")


def with_symbols(shape: Shape, names: Mapping[str, str]) -> Shape:
    """A shape with other names for some of its symbols."""

    def size(size: dims.Size) -> dims.Size:
        return dims.from_terms(
            {(*sorted(map(names.get, own, own)),): factor for own, factor in dims.terms(size)}
        )

    return tuple(dim and size(dim) for dim in shape)


def _sort_of(dtype: str | None) -> str | None:
    """How the rules know a dtype that is no float."""
    if whole := _WHOLE.fullmatch(dtype or ""):
        return {"64": "indices", "32": "wide"}.get(whole[1], "narrow")
    return "truths" if dtype == "bool" else None


def number_of(term: str) -> Scalar | None:
    """What a number's term stands for."""
    numbers: tuple[Attribute, ...] = parse_terms(",".join(_NUMBER.findall(term)))
    match numbers:
        case (int(stored), int(scale) | float(scale), int(zero)) if term.startswith("real("):
            return dequantised(stored, scale, zero)
        case (int(number) | float(number),) if _NUMBER.fullmatch(term):
            return number
    return None
