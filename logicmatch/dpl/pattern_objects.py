"""The builder's pattern objects. They only record what was said; lowering.py makes the pattern."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import permutations, product
from typing import TYPE_CHECKING, Any

from logicmatch.base.errors import PatternError
from logicmatch.dpl import fusion_classes
from logicmatch.dpl.lowering import lower
from logicmatch.dpl.matching import as_graph, first_match, is_one_call, warn_of_lone_inputs
from logicmatch.dpl.tree import SELF, Node
from logicmatch.ir.parts import Attribute, plain_attribute
from logicmatch.patterns.model import Apply, Expression, Literal, Pattern, Reference, apply

if TYPE_CHECKING:
    from logicmatch.dpl.expressions import Expr
    from logicmatch.querying.match import Match
    from logicmatch.transform.outcome import Outcome


_UNORDERED_FIELDS = 4
_TAKE_A_CALLEE = ("relax.call_", "relax.make_closure", "call_lowered")
_TAKE_NO_TUPLE = {"relax.call_packed", "relax.call_pure_packed", "relax.call_inplace_packed"}


def _operator(kind: str, is_reflected: bool = False) -> Callable[[DFPattern, Any], DFPattern]:
    def call(self: DFPattern, other: Any) -> DFPattern:
        return DFPattern("kinds", kinds=(kind, f"relax.{kind}"))(
            *((other, self) if is_reflected else (self, other))
        )

    return call


class DFPattern(Node):
    """A pattern object, which stands for one value."""

    def __call__(
        self,
        *operands: Any,
        varg_default_wildcard: bool = False,
        add_constraint: bool = True,
        **attributes: Any,
    ) -> DFPattern:
        """An op with these operands: patterns, lists of them, numbers or None, and `...` for any others."""
        kinds, stated = self._head()
        items: list[Any] = [...] if operands == (None,) else list(_flattened(operands))
        if self.form != "function" and _starts_with_a_callee(kinds, operands):
            stated |= items.pop(0)._head()[1]
            if not _TAKE_NO_TUPLE.intersection(kinds) and len(operands) == 2:
                # All the operands are in one tuple, so any further arguments of TVM's are none of them.
                items = [...] if _form(operands[1]) == "value" else items
                varg_default_wildcard &= _form(operands[1]) != "tuple"
        stated |= {key: plain_attribute(value) for key, value in attributes.items()}
        is_open = items[-1:] == [...]
        calls = []
        for order in _orders(items[: len(items) - is_open]):
            slots = [None if item is None else as_operand(item) for item in order]
            calls.append(
                DFPattern(
                    "call",
                    list(filter(None, slots)),
                    kinds=kinds,
                    present=[slot is not None for slot in slots],
                    is_open=is_open or varg_default_wildcard,
                    attributes=stated,
                )
            )
        return calls[0] if len(calls) == 1 else DFPattern("or", calls)

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)

    def __or__(self, other: DFPattern) -> DFPattern:
        if self.form == other.form == "kinds":
            self.details["called"] = other.details["called"] = True
            return DFPattern("kinds", kinds=tuple(sorted({*self.details["kinds"], *other.details["kinds"]})))
        return DFPattern("or", (self, other))

    def __and__(self, other: DFPattern) -> DFPattern:
        return DFPattern("and", (self, other))

    def __invert__(self) -> DFPattern:
        return DFPattern("not", (self,))

    def __xor__(self, other: DFPattern) -> DFPattern:
        return self.used_by(other)

    def __rshift__(self, other: DFPattern) -> DFPattern:
        return self.only_used_by(other)

    def __getitem__(self, index: int | None) -> DFPattern:
        """A member of a chain or a tuple; of anything else, that result. None is any."""
        if self.form in ("chain", "tuple"):
            return DFPattern("or", self.parts) if index is None else self.parts[index]
        return DFPattern("item", (self,), index=None if index == -1 else index)

    @property
    def patterns(self) -> tuple[DFPattern, ...]:
        """The members of a chain."""
        return self.parts if self.form == "chain" else (self,)

    def __iter__(self) -> Iterator[DFPattern]:
        """Iterates over a chain, and refuses any other pattern, whose results Python would index for ever."""
        if self.form != "chain":
            raise PatternError(
                "a pattern object is not a sequence",
                advice="Index it for one result.",
            )
        return iter(self.parts)

    def has_attr(self, attrs: Mapping[str, Any]) -> DFPattern:
        """This pattern with some attributes required. `TOpPattern` is the op's fusion class in Relay."""
        stated = {key: plain_attribute(value) for key, value in attrs.items() if key != fusion_classes.KEY}
        return DFPattern("attributes", (self,), attributes=stated, fusion_class=attrs.get(fusion_classes.KEY))

    def has_dtype(self, dtype: str) -> DFPattern:
        return with_condition(self, apply("==", apply("dtype", Reference(SELF)), Literal(str(dtype))))

    def has_shape(self, shape: Iterable[int | str | None]) -> DFPattern:
        """This pattern with a shape required. A string is a symbolic size, and None is any."""
        dims = [
            apply("any") if dim is None else Literal(dim if isinstance(dim, int) else str(dim))
            for dim in shape
        ]
        return with_condition(self, apply("==", apply("shape", Reference(SELF)), Apply("tuple", tuple(dims))))

    def same_shape_as(self, *others: DFPattern) -> DFPattern:
        shapes = [apply("shape", Reference(label)) for label in (SELF, *(other.label for other in others))]
        tests = [apply("==", one, other) for index, one in enumerate(shapes) for other in shapes[index + 1 :]]
        return DFPattern("with", (self, *others), conditions=tests)

    def optional(self, option: Callable[[DFPattern], DFPattern]) -> DFPattern:
        return DFPattern("or", (option(self), self))

    def dominates(self, parent: DFPattern, path: DFPattern | None = None) -> DFPattern:
        """This pattern, where every use of `parent` leads to it through ops that match `path`."""
        via = Literal(path._kinds() if path else ())
        test = apply("dominates", Reference(parent.label), Reference(SELF), via)
        return DFPattern("with", (self, parent), conditions=[test], path=path, via=via.value)

    def used_by(self, other: DFPattern, index: int = -1) -> DFPattern:
        return self._chained(other, index, only=False)

    def only_used_by(self, other: DFPattern, index: int = -1) -> DFPattern:
        return self._chained(other, index, only=True)

    def fork_to(self, *others: DFPattern) -> DFPattern:
        links = [link for other in others for link in self.used_by(other).details["links"]]
        members = [member for part in (self, *others) for member in part.patterns]
        return DFPattern("chain", members, links=list(dict.fromkeys(links)))

    def dup(self) -> DFPattern:
        """A copy of this pattern, over the same operands. A chain's members are all copied."""
        if self.form == "chain":
            copies = {member: member.dup() for member in self.parts}
            links = [(copies[first], copies[second], *rest) for first, second, *rest in self.details["links"]]
            return DFPattern("chain", list(copies.values()), links=links)
        wraps = self.form in ("with", "attributes")
        details = {key: value for key, value in self.details.items() if key != "called"}
        return DFPattern(
            self.form, (self.parts[0].dup(), *self.parts[1:]) if wraps else self.parts, **details
        )

    def to_pattern(self, name: str = "pattern") -> Pattern:
        return lower([self], name)

    def match(self, dump: object, *, root: bool = False) -> Match | None:
        """The least match in a graph, or in anything that `logicmatch.load` takes.

        With `root`, this pattern's value must be all that the dump's main function returns.
        """
        graph, is_rooted = as_graph(dump), root or is_one_call(dump)
        found = first_match(self.to_pattern(), graph, self.patterns[-1] if is_rooted else None)
        if found is None and not (is_rooted and graph.op_count):
            warn_of_lone_inputs(self, graph)
        return found

    def partition(
        self, dump: object, attrs: Mapping[str, Any] | None = None, check: Callable[[Expr], Any] | None = None
    ) -> Outcome:
        """Lift each match for whose value `check` holds into a function, tagged with `attrs`."""
        from logicmatch.dpl.transforms import partition

        return partition(self.to_pattern(), self.patterns[-1], dump, attrs, check)

    def _head(self) -> tuple[tuple[str, ...], dict[str, Attribute]]:
        """The kinds and attributes of a call of this, which is then no pattern of its own."""
        self.details["called"] = True
        if self.form == "attributes":
            kinds, stated = self.parts[0]._head()
            return fusion_classes.narrowed(kinds, self.details["fusion_class"]), stated | self.details[
                "attributes"
            ]
        if self.form == "or" and all(not part._head()[1] for part in self.parts):
            return self._kinds(), {}
        if self.form not in ("kinds", "value", "function"):
            raise PatternError(
                "only is_op(...), is_gv(...) and wildcard() can be called, with or without has_attr",
                advice="Call it before adding other conditions.",
            )
        return self.details.get("kinds", ()), dict(self.details.get("attributes", {}))

    def _chained(self, other: DFPattern, index: int, only: bool) -> DFPattern:
        link = (self.patterns[-1], other.patterns[0], index, only)
        links = [*self.details.get("links", ()), link, *other.details.get("links", ())]
        return DFPattern("chain", (*self.patterns, *other.patterns), links=links)

    def _kinds(self) -> tuple[str, ...]:
        if self.form == "or":
            each = [part._kinds() for part in self.parts]
            return tuple(sorted(set().union(*each))) if all(each) else ()
        if self.form == "attributes" and not self.details["attributes"]:
            return fusion_classes.narrowed(self.parts[0]._kinds(), self.details["fusion_class"])
        if self.form not in ("value", "kinds", "call") or self.details.get("attributes"):
            raise PatternError(
                "a dominator's path can only name op kinds, fusion classes and operands",
                advice='Pass is_op("a") | is_op("b").',
            )
        return tuple(self.details.get("kinds", ()))


def with_condition(pattern: DFPattern, condition: Expression) -> DFPattern:
    return DFPattern("with", (pattern,), conditions=[condition])


def as_operand(item: DFPattern | Attribute) -> DFPattern:
    if _form(item) == "function":
        raise PatternError(
            "a global function is no value here", advice="Call it, or pass it as the first operand."
        )
    if isinstance(item, DFPattern):
        return item
    if not isinstance(item, int | float):
        raise PatternError(
            f"{item!r} cannot be an operand", advice="Pass a pattern, a number or None, and `...` last."
        )
    return with_condition(DFPattern("value"), apply("is_scalar", Reference(SELF), Literal(item)))


def _starts_with_a_callee(kinds: tuple[str, ...], operands: tuple[Any, ...]) -> bool:
    """Whether a call's first operand names its callee.

    TVM passes a callee as the first operand. With no is_gv or tuple to show that, the operands are the dump's.
    """
    forms = list(map(_form, operands[:2]))
    takes_one = bool(kinds) and all(kind.startswith(_TAKE_A_CALLEE) for kind in kinds)
    if takes_one and forms[1:] == ["tuple"] and forms[0] not in ("value", "function"):
        raise PatternError("this call's first operand is its callee", advice="Pass is_gv(...) or wildcard().")
    return forms[:1] == ["function"] or (takes_one and forms == ["value", "tuple"])


def _flattened(items: Iterable[Any]) -> Iterator[Any]:
    for item in items:
        if _form(item) == "tuple" and not item.details["unordered"]:
            yield from item.details["fields"]
        else:
            yield from _flattened(item) if isinstance(item, list | tuple) else [item]


def _orders(items: list[Any]) -> Iterator[list[Any]]:
    """The operands, once for each order of the unordered tuples among them."""
    if sum(len(item.parts) for item in items if _form(item) == "tuple") > _UNORDERED_FIELDS:
        raise PatternError(
            f"a call's unordered tuples may have {_UNORDERED_FIELDS} fields at most",
            advice="Leave the op uncalled, and link each field to it with used_by.",
        )
    for runs in product(
        *(permutations(item.parts) if _form(item) == "tuple" else [[item]] for item in items)
    ):
        yield [item for run in runs for item in run]


def _form(item: Any) -> str | None:
    return item.form if isinstance(item, DFPattern) else None
