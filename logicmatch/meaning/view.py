"""The graph of portable ops that encodings/idioms/view.lp derives for one pattern."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import NamedTuple

from logicmatch.base import collector
from logicmatch.facts import library, operations
from logicmatch.facts.operations import PREFIX
from logicmatch.ir.dialect import Dialect
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Attribute, Function, Op, Region, Type, Value
from logicmatch.ir.tensors import Listed
from logicmatch.meaning.arithmetic import Arithmetic
from logicmatch.meaning.program import Depth, Meaning, meaning_of, position
from logicmatch.meaning.solving import Term
from logicmatch.views.copying import ViewOp, ViewValue, view_of

NORMAL, LITERAL = "normal", "literal"

_DEEPEST_NAME = 6  # a kernel's body may have hundreds of steps
_NEED_IDIOMS = frozenset(("masked", "projection", "skip"))
_OF_FORMULAS = frozenset(("attention", "softmax", "layer_norm", "rms_norm", "gelu", "silu", "rope", "masked"))
_NEED_PRODUCTS = frozenset(("product", "quotient"))


class Request(NamedTuple):
    """The request that a pattern makes of its view. Portable names are without their prefix."""

    names: frozenset[str] = frozenset()
    own_kinds: frozenset[str] = frozenset()
    keys: frozenset[str] = frozenset()  # the attributes that it names
    joins: bool = False
    whole: bool = False
    literal: bool = False
    idioms_only: bool = False
    ranks: bool = False  # an op with axes gets a further result, shaped as what those are axes of

    @property
    def depth(self) -> Depth:
        names = _NEED_IDIOMS.union(operations.table().idioms)
        return Depth.NODES if self.names.isdisjoint(names) else Depth.INSTANCES

    @property
    def depth_for_rewrite(self) -> Depth:
        names = _NEED_IDIOMS.union(operations.table().idioms) - _OF_FORMULAS
        return Depth.FORMULA_LAYOUTS if self.names.isdisjoint(names) else Depth.LAYOUTS

    @property
    def files(self) -> list[str]:
        return ["idioms/products.lp"] * (not self.names.isdisjoint(_NEED_PRODUCTS)) + ["idioms/view.lp"]


class PortableOp(ViewOp):
    """An op of a view that stands for a portable node.

    `node` is the value that it stands for, as the rules name it. Its attributes are `stated`, or are `defaults`.
    """

    __slots__ = ("defaults", "node", "stated")
    stated: Collection[str]
    node: Term
    defaults: Collection[str]


class Side:
    """One of the two views: `normal` or `literal`. `span` holds the ids of its ops in the graph."""

    def __init__(self) -> None:
        self.span = range(0)
        self.values: dict[Term, Value] = {}
        self.hidden: dict[Term, Term] = {}
        self.stands_for: dict[Term, Term] = {}
        self.members: defaultdict[Term, list[Term]] = defaultdict(list)
        self.reads: defaultdict[Term, dict[int, Term]] = defaultdict(dict)
        self.numbers: dict[Term, bool] = {}  # whether each keeps its shape
        self.ops: dict[Term, PortableOp] = {}
        self.regions: dict[Region, Region] = {}


class View:
    """A dump in portable ops, for one request.

    `graph` holds the functions of both views. `terms` gives what the rules call each of its values.
    """

    def __init__(self, meaning: Meaning, request: Request) -> None:
        self.meaning, self.request, self.arithmetic = meaning, request, Arithmetic(meaning)
        self.terms: dict[Value, Term] = {}
        self.own = {op for kind in request.own_kinds for op in meaning.graph.ops_by_kind.get(kind, ())}
        # Each view's rules get predicates of their own, as clingo keeps those of the views before.
        self._prefix = f"view{len(meaning.views)}_"
        with collector.paused():
            for file in request.files[:-1]:
                meaning.include(file)
            rules = library.encoding(request.files[-1]) + "".join(self.request_facts())
            marked = {name.replace("view_", self._prefix): ids for name, ids in self.marked.items()}
            meaning.add(rules.replace("view_", self._prefix), marked)
            self.sides = {name: Side() for name in (LITERAL, NORMAL) if ((name,),) in self.rows("has", 1, [])}
            self._read()
            self.graph = self._graph()

    def rows(self, predicate: str, arity: int, values: Collection[int]) -> list[tuple[Term, ...]]:
        return self.meaning.rows(self._prefix + predicate, arity, values)

    def request_facts(self) -> Iterator[str]:
        request = self.request
        yield from (f"view_names({name}). " for name in sorted(request.names))
        flags = ("joins", "whole", "literal", "idioms_only")
        yield from (f"view_{flag}. " for flag in flags if getattr(request, flag))

    @cached_property
    def marked(self) -> dict[str, set[int]]:
        """The values that the request has a fact about."""
        marked = {"view_own": {value.id for op in self.own for value in op.results if value}}
        if self.request.whole:
            outputs = (value for region in self.meaning.graph.regions for value in region.outputs)
            read = (value for op in self.kept_ops for value in op.operands if value)
            marked["view_needed"] = {value.id for value in (*outputs, *read)}
        return marked

    @cached_property
    def kept_ops(self) -> list[Op]:
        """The ops that a whole view holds as they are."""
        if not self.request.whole:
            return sorted(self.own, key=lambda op: op.id)
        meant = self.meaning.nodes.ops_with("node_op") | self.meaning.nodes.ops_with("is_silent")
        return [op for op in self.meaning.graph.ops if op.id not in meant or op in self.own]

    def value(self, side: Side, term: Term) -> Value:
        """The value that stands for a term in a view."""
        return self._own_value(side, side.stands_for.get(term, term))

    def in_dump(self, term: Term) -> Value | None:
        """The value of the graph that a term is. One inside an op is its result, if only views lie between."""
        term = self._given_as.get(term, term) if type(term) is not int else term
        return self.meaning.graph.value_at(term) if type(term) is int else None

    def name_of(self, term: Term, depth: int = 0) -> str:
        """A value that the dump lacks is named for how it is computed."""
        if value := self.in_dump(term):
            return value.name
        if term[0] == "subterm" and term[2][0] == "number":
            return f"{self.arithmetic.attribute(term[2][1]):.7g}"
        if self.arithmetic.is_number(term):
            return f"{self.arithmetic.number(term):.7g}"
        if term[0] == "subterm":
            _, (kind,), *parts = term[2]
            operands = [
                part if type(part) is int or part[0] == "inner" else (*term[:2], part) for part in parts
            ]
        elif term not in self.meaning.node or depth >= _DEEPEST_NAME:
            return f"a step of {self.meaning.graph.op_at(term[1]).name}"
        else:
            kind, listed = self.meaning.node[term]
            operands = list(listed)
        return f"{kind}({', '.join(self.name_of(each, depth + 1) for each in operands if each is not None)})"

    @cached_property
    def _given_as(self) -> dict[Term, Term]:
        return dict(self.meaning.rows("given_as", 2, values=[0, 1]))

    def _read(self) -> None:
        sides, table, meaning = self.sides, operations.table(), self.meaning
        for (view,), value, operand in self.rows("hidden", 3, values=[1, 2]):
            sides[view].hidden[value] = operand
        for (view,), value, origin in self.rows("stands_for", 3, values=[1, 2]):
            sides[view].stands_for[value] = origin
        for (view,), value, member in self.rows("member", 3, values=[1, 2]):
            sides[view].members[value].append(member)
        for (view,), value, index, operand in self.rows("reads", 4, values=[1, 3]):
            if operand != ("none",):
                sides[view].reads[value][index] = operand
        for (view,), value, is_shaped in self.rows("number", 3, values=[1]):
            sides[view].numbers[value] = bool(is_shaped)
        owners: dict[PortableOp, Term] = {}
        for (view,), value, (kind,), owner in self.rows("op", 4, values=[1, 3]):
            side, op = sides[view], PortableOp(meaning.graph.op_at(meaning.op_id(value)))
            op.kind, op.node = PREFIX + kind, value
            reads = side.reads[value]
            count = len(reads) if table.operands[kind] == operations.ANY_NUMBER else len(table.operands[kind])
            op.operands = [
                self.value(side, reads[index]) if index in reads else None for index in range(count)
            ]
            op.results = [self._own_value(side, value)]
            side.ops[value], owners[op] = op, owner
        for (view,), value, _, result in sorted(
            self.rows("result", 4, values=[1, 3]), key=lambda row: row[2]
        ):
            op = sides[view].ops[value]
            op.results = [*op.results, self._own_value(sides[view], result)]
        self._read_attributes(owners)

    def _read_attributes(self, owners: Mapping[PortableOp, Term]) -> None:
        stated: defaultdict[PortableOp, dict[Term, Term]] = defaultdict(dict)
        for (view,), value, key, term in self.rows("attribute", 4, values=[1]):
            stated[self.sides[view].ops[value]][key] = term
        defaults: defaultdict[Term, dict[Term, Term]] = defaultdict(dict)
        for owner, key, term in self.rows("default", 3, values=[0]):
            defaults[owner][key] = term

        @cache
        def worked_out(*settings: tuple[Term, Term]) -> dict[str, Attribute]:
            named = ((key_name(key), term) for key, term in sorted(settings, key=lambda pair: str(pair[0])))
            found = {name: self.arithmetic.attribute(term) for name, term in named}
            return found | {name: bool(found[name]) for name in ("fused", "exact") if name in found}

        for op, owner in owners.items():
            said, unsaid = worked_out(*stated.get(op, {}).items()), worked_out(*defaults[owner].items())
            op.attributes, op.stated, op.defaults = said | unsaid, said.keys(), unsaid.keys()
            # A setting that has no portable name, such as a convolution's strides, goes by the dump's.
            if missing := self.request.keys.difference(op.attributes):
                own = op.original.attributes
                op.attributes = {**op.attributes, **{key: own[key] for key in missing if key in own}}
        for (view,), value, input_, rank in (
            self.rows("input", 4, values=[1, 2]) if self.request.ranks else ()
        ):
            whole, op = self.in_dump(input_) or Value(self.name_of(input_)), self.sides[view].ops[value]
            shaped = Value(whole.name, Type(whole.type.dtype, (None,) * rank if type(rank) is int else None))
            op.results, self.terms[shaped] = [*op.results, shaped], ("input", value)

    def _own_value(self, side: Side, term: Term) -> Value:
        if term in side.values:
            return side.values[term]
        original = self.in_dump(term)
        value = ViewValue(original) if original else Value(self.name_of(term))
        number: Attribute = None
        if type(term) is not int and term[0] == "subterm" and term[2][0] == "number":
            number = self.arithmetic.attribute(term[2][1])
        elif term in side.numbers or (not original and self.arithmetic.is_number(term)):
            number = self.arithmetic.number(term)
        if isinstance(number, int | float) and number != value.scalar:
            value.is_const, value.scalar = True, number
            if not side.numbers.get(term):
                plain, dtype = "float" if isinstance(number, float) else "int", value.type.dtype
                value.type = Type(dtype, ())
                value.tensor = Listed(
                    dtype if dtype and plain in dtype else f"{plain}64", (), partial(list, [number])
                )
        side.values[term], self.terms[value] = value, term
        return value

    def _graph(self) -> Graph:
        graph, functions, start = self.meaning.graph, list[Function](), 0
        for side in self.sides.values():
            functions += self._whole(side) if self.request.whole else self._loose(side)
            count = sum(len(region.ops) for region in side.regions.values())
            side.span, start = range(start, start + count), start + count
        view = view_of(graph, functions, graph.modules, self.sides[NORMAL].regions)
        view.dialect = _for_portable_ops(view.dialect)
        return view

    def _in_order(self, side: Side) -> list[Op]:
        ops: list[tuple[tuple[int, int, int | str], Op]] = [
            (position(term, op.original.id), op) for term, op in side.ops.items()
        ]
        ops += [((op.id, 1, 0), self._copy(op, side)) for op in self.kept_ops]
        return [op for _, op in sorted(ops, key=lambda pair: pair[0])]

    def _loose(self, side: Side) -> list[Function]:
        """Each region that holds a wanted op is the body of a function."""
        for op in self._in_order(side):
            assert isinstance(op, ViewOp)
            if op.original.region not in side.regions:
                side.regions[op.original.region] = Region()
            side.regions[op.original.region].ops.append(op)
        return [replace(region.function, body=copy) for region, copy in side.regions.items()]

    def _whole(self, side: Side) -> list[Function]:
        graph = self.meaning.graph
        for region in graph.regions:
            arguments, outputs = (self._values(side, ends) for ends in (region.arguments, region.outputs))
            side.regions[region] = Region(arguments, [], outputs)
        ops = self._in_order(side)
        for op in ops:
            assert isinstance(op, ViewOp)
            side.regions[op.original.region].ops.append(op)
        # The body of a reduction, or of any other op that has a meaning, goes with the op's last node.
        for op in {op.original: op for op in ops if isinstance(op, ViewOp)}.values():
            op.regions = [side.regions[region] for region in op.original.regions]
        held = {region for op in ops for region in op.regions}
        for region, copy in side.regions.items():
            copy.ops = copy.ops if not region.parent or copy in held else []
        return [replace(function, body=side.regions[function.body]) for function in graph.functions]

    def _values(self, side: Side, values: Iterable[Value]) -> list[Value]:
        return [self.value(side, value.id) for value in values]

    def _copy(self, op: Op, side: Side) -> Op:
        copy = ViewOp(op)
        # A pattern that names a kernel counts its own operands, and not the outer values that its body reads.
        operands = op.operands[: len(op.source.operands)] if op in self.own else op.operands
        copy.operands = [value and self.value(side, value.id) for value in operands]
        # An instance that ends in this op has taken its result over.
        copy.results = [
            None if not value or value.id in side.ops else self._own_value(side, value.id)
            for value in op.results
        ]
        return copy


def key_name(key: Term) -> str:
    """An attribute's key is a name, a dump's own string, or an operand's place."""
    return key if isinstance(key, str) else f"operand {key[1]}" if key[0] == "in" else str(key[0])


def view_for(
    graph: Graph, request: Request, opened: frozenset[str] = frozenset(), for_rewrite: bool = False
) -> View:
    meaning = meaning_of(graph, request.depth_for_rewrite if for_rewrite else request.depth, opened)
    if request not in meaning.views:
        meaning.views[request] = View(meaning, request)
    view = meaning.views[request]
    assert isinstance(view, View)
    return view


def plain_view(graph: Graph) -> Graph:
    """A view with every op by its meaning, where it has one.

    No layout is left out, and no idiom is one op that was not.
    """
    view = view_for(graph, Request(whole=True))
    return view.graph


def _for_portable_ops(dialect: Dialect) -> Dialect:
    """A dialect for portable ops.

    They have other operands than their originals, so what the format says of those does not carry over.
    """
    return dialect._replace(
        reshapes=frozenset([f"{PREFIX}reshape"]),
        trims_operands=True,
        aliases=lambda op: () if isinstance(op, PortableOp) else dialect.aliases(op),
        callees=lambda op: () if isinstance(op, PortableOp) else dialect.callees(op),
    )
