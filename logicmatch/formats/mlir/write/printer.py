"""Patches the functions of an MLIR dump that an edit changes."""

from __future__ import annotations

import re
from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator, MutableMapping, Sequence

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.patching import Patch, TextSpan, patched
from logicmatch.formats.mlir.write import attributes, decompositions, spelling
from logicmatch.formats.mlir.write.dump_text import DumpText, is_implied, symbols_in
from logicmatch.formats.mlir.write.new_ops import NewOpLines, Operand, assigned, generic
from logicmatch.formats.mlir.write.new_types import TRANSPOSE, NewTypes, reshaped_like
from logicmatch.formats.mlir.write.objections import block_of, is_held
from logicmatch.ir import dims
from logicmatch.ir.edits import Edit, FreshNames, Item, Lifted, NewOp, NewOpError, NewTensor, is_new
from logicmatch.ir.parts import Attribute, Function, Op, Region, Value

Names = MutableMapping[Value, str]
"""The values that go by other names than the dump gives them."""

_STEP = "  "
_UNNAMED = "%unnamed."


def patches_of(edit: Edit) -> list[Patch]:
    """All that an edit changes in the dump's text, in order."""
    return _Printer(edit).patches()


class _Printer:
    """Spells one edit. The text of an item has no indentation; its place gives it that."""

    def __init__(self, edit: Edit) -> None:
        self._edit, self._dump = edit, DumpText(edit.graph.source)
        new_ops = [item for item in edit.items() if isinstance(item, NewOp)]
        self._types = NewTypes(edit, new_ops)
        self._readers = decompositions.layout_readers(new_ops)
        self._homes = edit.homes()
        self._fresh = FreshNames(set(re.findall(r"%[\w$.-]++", self._dump.text)))
        taken = {*symbols_in(self._dump.text), *re.findall(r'sym_name = "([^"]*)"', self._dump.text)}
        self._fresh_symbol = FreshNames(taken)
        self._dropped = _held_only(edit)
        self._functions: defaultdict[Function, list[str]] = defaultdict(list)  # the new ones after each
        self._folded: defaultdict[Region, list[str]] = defaultdict(
            list
        )  # computed constants, which open each

    def patches(self) -> list[Patch]:
        edit, names, found = self._edit, self._names(), list[Patch]()
        changed = {region.function for region in edit.bodies}
        changed.update(old.producer.region.function for old in edit.replacements if old.producer)
        for function in (function for function in edit.graph.functions if function in changed):
            found += self._of_region(function.body, names, is_edited=True)
        for function, texts in self._functions.items():
            span = self._dump.of_function(function)
            found.append(self._dump.insertion_after(span, self._indented(texts, span)))
        return sorted(found, key=lambda patch: patch[:2])

    def _names(self) -> Names:
        """Names each new value. One of a group, such as `%0#1`, cannot be defined alone, so it is named anew."""
        names: Names = {}
        for item in self._edit.items():
            for value in filter(None, item.results) if isinstance(item, NewOp | Lifted) else ():
                if is_new(value) or "#" in value.name:
                    stem = re.sub(r"\W", "_", value.name, flags=re.ASCII) if is_new(value) else "result"
                    names[value] = self._fresh(f"%{stem}" if stem[:1].isalpha() else f"%new{stem}")
        for old, new in self._edit.replacements.items():
            names[old] = self._fold(old, new) if isinstance(new, NewTensor) else names.get(new, new.name)
        return names

    def _fold(self, old: Value, new: NewTensor) -> str:
        assert old.producer
        lines = NewOpLines(old.producer.kind, self._types, self._fresh, str)
        try:
            name = lines.constant(new, reshaped_like(old.type, *new.type)).name
        except ValueError as fault:
            raise LogicmatchError(
                f"the constant for `{old.name}` cannot be written: {fault}", advice="Correct the replacement."
            ) from None
        self._folded[old.producer.region] += lines.lines
        return name

    def _of_region(self, region: Region, names: Names, is_edited: bool) -> Iterator[Patch]:
        """The patches between a region's braces. Terminators stand in the gaps between its ops."""
        spans, (start, end) = list(map(self._dump.of_op, region.ops)), self._dump.of_region(region)
        if returned := _renamed(region.outputs, names):
            bounds = [start, *(offset for span in spans for offset in span), end]
            for gap in zip(bounds[::2], bounds[1::2], strict=True):
                yield from self._dump.renamings(gap, returned)
        body = self._edit.bodies.get(region, region.ops) if is_edited else region.ops
        indices = {op: index for index, op in enumerate(region.ops)}
        waiting: list[Item] = []
        last = -1
        for item in body:
            index = -1 if isinstance(item, NewOp | Lifted) else indices[item]
            if is_edited and item in self._dropped:
                continue
            if index <= last:
                waiting.append(item)
                continue
            if is_edited:
                yield from self._between(region, spans, (last, index), waiting, names)
            yield from self._of_op(region.ops[index], names, is_edited)
            last, waiting = index, []
        if is_edited:
            yield from self._between(region, spans, (last, len(spans)), waiting, names)

    def _between(
        self, region: Region, spans: list[TextSpan], kept: tuple[int, int], items: list[Item], names: Names
    ) -> Iterator[Patch]:
        """Puts new and moved items between two ops that keep their places, and deletes the ops that stood there."""
        before, after = kept
        places: dict[int, list[str]] = {index: [] for index in range(before + 1, after)}
        # An item takes the last free place in its own block, or else stands beside an op that is kept.
        beside = [index for index in (after, before) if 0 <= index < len(spans)]
        of_block = {block_of(region.ops[index]): index for index in (*beside, *places)} if items else {}
        if before < 0 and region in self._folded:
            places[0] = self._folded.pop(region)
        for item in items:
            home = item.ops[0] if isinstance(item, Lifted) else self._homes.get(item, item)
            index = of_block.get(block_of(home))
            if index is None or (index == before and "successors" in region.ops[index].attributes):
                raise LogicmatchError(
                    f"`{home.name}` would have to move to another block",
                    advice="Keep the pattern to the ops of one block.",
                )
            places.setdefault(index, []).extend(self._texts(item, names))
        for index, texts in places.items():
            span, text = spans[index], self._indented(texts, spans[index])
            if index == before:
                yield self._dump.insertion_after(span, text)
            elif index == after:
                yield Patch(span[0], span[0], self._indented([*texts, ""], span))
            else:
                yield Patch(*span, text) if texts else self._dump.deletion(span)

    def _of_op(self, op: Op, names: Names, is_edited: bool) -> Iterator[Patch]:
        regions = [region for region in op.regions if not is_implied(region)]
        implied = (inner for region in op.regions if is_implied(region) for inner in region.ops)
        renamed = _renamed([value for one in (op, *implied) for value in one.operands], names)
        if not (renamed or regions):
            return
        start, end = self._dump.of_op(op)
        for region in sorted(regions, key=self._dump.of_region):
            opening, closing = self._dump.of_region(region)
            yield from self._dump.renamings((start, opening), renamed)
            yield from self._of_region(region, names, is_edited)
            start = closing
        yield from self._dump.renamings((start, end), renamed)

    def _indented(self, texts: Sequence[str], at: TextSpan) -> str:
        """Texts as lines that start where a span does."""
        return "\n".join(texts).replace("\n", f"\n{self._dump.indent_at(at[0])}")

    def _copy(self, op: Op, names: Names, is_edited: bool = True) -> str:
        span = self._dump.of_op(op)
        patches = sorted(self._of_op(op, names, is_edited), key=lambda patch: patch[:2])
        return patched(self._dump.text, patches, span).replace(f"\n{self._dump.indent_at(span[0])}", "\n")

    def _texts(self, item: Item, names: Names) -> list[str]:
        if isinstance(item, Lifted):
            return [self._call(item, names) + _location(item.ops[-1])]
        if not isinstance(item, NewOp):
            return [self._copy(item, names)]
        # A new op's operands are final, so one that is replaced means the old value.
        replaced = self._edit.replacements
        lines = NewOpLines(
            item.kind, self._types, self._fresh, lambda v: v.name if v in replaced else names.get(v, v.name)
        )
        try:
            lines.add(
                item, {"decomposition": self._decomposition(item)} if decompositions.needs_one(item) else {}
            )
        except ValueError as fault:
            raise NewOpError(item, f"the new `{item.kind}` cannot be written: {fault}") from None
        return [line + _location(self._homes[item]) for line in lines.lines]

    def _call(self, lifted: Lifted, outer: Names) -> str:
        """The call of a lifted match. Its function holds copies of the constants that it reads."""
        held = [value.producer for value in lifted.operands if is_held(value) and value.producer]
        operands = [value for value in lifted.operands if not is_held(value)]
        results = [value for value in lifted.results if not value.name.startswith(_UNNAMED)]
        own = {value: value.name for op in (*held, *lifted.ops) for value in op.results if value}
        inner = ChainMap(own | {value: self._parameter(value) for value in operands}, outer)
        name = self._function(
            lifted.ops[0].region.function,
            lifted.name,
            _operands(operands, inner),
            [self._copy(op, inner) for op in (*held, *lifted.ops)],
            _operands(results, inner),
            lifted.attributes.items(),
        )
        given, made = _operands(operands, outer), _operands(results, outer)
        signature = spelling.signature([one.type for one in given], [one.type for one in made])
        return f"{assigned(made)}func.call @{name}({', '.join(one.name for one in given)}) : {signature}"

    def _parameter(self, value: Value) -> str:
        return self._fresh("%arg") if "#" in value.name or is_new(value) else value.name

    def _function(
        self,
        beside: Function,
        stem: str,
        parameters: Sequence[Operand],
        body: Sequence[str],
        results: Sequence[Operand],
        tags: Iterable[tuple[str, Attribute]] = (),
    ) -> str:
        """Adds a private function after another, and gives its name."""
        name, types = self._fresh_symbol(stem), [one.type for one in results]
        head = spelling.signature([f"{one.name}: {one.type}" for one in parameters], types).removesuffix(
            " -> ()"
        )
        try:
            tagged = f" attributes {attributes.dictionary(tags)}" if tags else ""
        except ValueError as fault:
            raise LogicmatchError(
                f"a tag cannot be written: {fault}", advice="Change the attributes."
            ) from None
        ending = (
            f"return {', '.join(one.name for one in results)} : {', '.join(types)}" if results else "return"
        )
        lines = "\n".join(["", *body, ending]).replace("\n", f"\n{_STEP}")
        self._functions[beside].append(f"func.func private @{name}{head}{tagged} {{{lines}\n}}")
        return name

    def _decomposition(self, op: NewOp) -> str:
        """Adds the function that computes a composite with the ops that it replaces, and gives its name."""
        edit = self._edit
        found = decompositions.decomposition(
            op, self._readers, self._types.olds, edit.replacements, edit.graph.dialect.has_effects
        )
        lines = NewOpLines(op.kind, self._types, self._fresh, str)
        parameters = [one._replace(name=self._fresh("%arg")) for one in lines.operands(op)]
        body: list[str] = []
        ends: dict[Value, str] = {}
        for value, (steps, end) in zip(parameters, found.operands, strict=True):
            ends.setdefault(end, self._undone(value, steps, body).name)
        names: Names = {value: ends[end] for value, end in found.arguments.items()}
        body += [self._copy(old, names, is_edited=False) for old in found.ops]
        results = [
            self._undone(_operands([end], names)[0], steps[::-1], body) for steps, end in found.results
        ]
        stem = re.sub(r"[^\w.]", "_", str(op.attributes.get("name", "composite")), flags=re.ASCII)
        return self._function(
            op.region.function, f"{stem}.impl".lstrip("0123456789."), parameters, body, results
        )

    def _undone(self, value: Operand, steps: Sequence[NewOp], body: list[str]) -> Operand:
        """Adds to `body` the inverse of each of these layout steps in turn, and gives the last one's operand."""
        for step in steps:
            assert step.operands[0] and step.results[0]
            before, after = self._types.of(step.operands[0]), self._types.of(step.results[0])
            order, inverse = step.attributes.get("permutation"), {}
            if TRANSPOSE.fullmatch(step.kind) and isinstance(order, tuple):
                inverse = {"permutation": tuple(map(order.index, range(len(order))))}
            elif dims.product(filter(None, before.shape or ())) != dims.product(
                filter(None, after.shape or ())
            ):
                raise ValueError(f"{before} cannot be reshaped to {after}")
            result = Operand(self._fresh("%layout"), spelling.type_text(before))
            spelled = attributes.of_new_op(NewOp(step.kind, (), (), {}), inverse, before)
            body.append(generic(step.kind, [value], [result], spelled))
            value = result
        return value


def _renamed(values: Iterable[Value | None], names: Names) -> dict[str, str]:
    return {v.name.removesuffix("#0"): names[v] for v in values if v and names.get(v, v.name) != v.name}


def _operands(values: Iterable[Value], names: Names) -> list[Operand]:
    return [Operand(names.get(value, value.name), spelling.stated_type(value) or "") for value in values]


def _location(op: Op) -> str:
    return f" loc{op.origin[0]}" if op.origin[0] else ""


def _held_only(edit: Edit) -> set[Item]:
    """The constants that only lifted functions read, and so are left with no reader where they stand."""
    lifted = [item for item in edit.items() if isinstance(item, Lifted)]
    inside = {op for one in lifted for op in one.ops}
    inside.update([inner for op in inside for region in op.regions for inner in region.walk()])
    held = {value for one in lifted for value in one.operands if is_held(value) and not value.returned}
    return {value.producer for value in held if value.producer and inside.issuperset(value.users)}
