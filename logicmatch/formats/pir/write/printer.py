"""Prints a log again, from its own lines wherever the edit leaves them alone."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.pir import meaning, syntax
from logicmatch.formats.pir.write import spelling
from logicmatch.formats.pir.write.new_ops import NewOps, notes
from logicmatch.formats.pir.write.values import Values
from logicmatch.ir.edits import Edit, Item, Lifted, NewOp, NewTensor
from logicmatch.ir.parts import Op, Region, Value

GROUP = "cinn_op.group"
_STEP = "    "
_NAME = re.compile(syntax.NAME)


class Printer:
    def __init__(self, edit: Edit) -> None:
        self._edit = edit
        self._lines: list[str] = edit.graph.source.lines
        self._new_ops = NewOps(edit)

    def log(self) -> Iterator[str]:
        changed = {region.function for region in self._edit.bodies}
        done = 0
        for function in filter(changed.__contains__, self._edit.graph.functions):
            first, last = function.body.origin
            yield from self._lines[done:first]
            yield from _Program(self._edit, self._new_ops, function.body).region(function.body)
            done = last - 1
        yield from self._lines[done:]


class _Program:
    def __init__(self, edit: Edit, new_ops: NewOps, body: Region) -> None:
        self._edit = edit
        self._lines: list[str] = edit.graph.source.lines
        self._new_ops = new_ops
        self._values = Values(self._lines, body)
        # The computed constants that stand for old values, which any op of their region may read.
        self._folded: dict[Region, list[NewTensor]] = {}
        for old, new in edit.replacements.items():
            if isinstance(new, NewTensor) and old.producer:
                self._folded.setdefault(old.producer.region, []).append(new)

    def region(self, region: Region) -> list[str]:
        """The lines between its braces."""
        first, last = region.origin
        start, end = (
            (region.ops[0].origin.first - 1, region.ops[-1].origin.last) if region.ops else (first, first)
        )
        lines = self._lines[first:start]
        indent = _indent(self._lines[start])
        item: Item | None = None
        try:
            for tensor in self._folded.get(region, ()):
                lines += [indent + line for line in self._new_ops.tensor_lines(tensor, region, self._values)]
            for item in self._edit.bodies.get(region, region.ops):
                if isinstance(item, Lifted):
                    lines += self._group(item, indent)
                elif isinstance(item, NewOp):
                    lines += [indent + line for line in self._new_ops.lines(item, region, self._values)]
                else:
                    lines += self._kept(item)
            item = None
            for line in self._lines[end : last - 1]:
                is_yield = meaning.TERMINATOR in line
                lines.append(self._rewired(line, region.outputs, region) if is_yield else line)
        except ValueError as fault:
            what = "a value" if item is None else GROUP if isinstance(item, Lifted) else item.kind
            raise LogicmatchError(
                f"{what} cannot be written: {fault}",
                file=self._edit.graph.file,
                advice="Change the replacement or the attributes. Nothing was written.",
            ) from None
        return lines

    def _kept(self, op: Op) -> list[str]:
        lines = [self._rewired(self._values.head(op), op.operands, op.region)]
        for index, region in enumerate(op.regions):
            following = op.regions[index + 1].origin.first if index + 1 < len(op.regions) else op.origin.last
            lines += self.region(region)
            lines += self._lines[region.origin.last - 1 : following]
        return lines

    def _rewired(self, text: str, operands: Sequence[Value | None], region: Region) -> str:
        replacements, values = self._edit.replacements, self._values
        heirs = {value.name: replacements[value] for value in operands if value in replacements and value}
        if not heirs:
            return text
        names = {name: values.name(heir, region) for name, heir in heirs.items()}
        head = syntax.HEAD.match(text, len(_indent(text)))
        stated = spelling.parts(text).operand_types
        if head and stated:
            types = [
                type
                if name not in heirs or values.type(heirs[name]) == spelling.NULL_TYPE
                else values.type(heirs[name])
                for name, type in zip(head[4].split(", "), stated, strict=True)
            ]
            before, found, after = text.rpartition(f": ({', '.join(stated)}) ->")
            text = f"{before}: ({', '.join(types)}) ->{after}" if found else text
        return _renamed(text, lambda name: names.get(name, name))

    def _group(self, lifted: Lifted, indent: str) -> list[str]:
        """A group has no operands: its ops read the values around it. Its results keep their names."""
        values = self._values
        inner = {value.name: values.fresh() for value in lifted.results}
        types = ", ".join(map(values.type, lifted.results))
        tags = spelling.attribute_list(
            {key: spelling.attribute(tag) for key, tag in lifted.attributes.items()}
        )
        return [
            f'{indent}({", ".join(inner)}) = "{GROUP}" () {tags} -> {types} {{',
            *(
                _STEP + _renamed(values.head(op), lambda name: inner.get(name, name), True)
                for op in lifted.ops
            ),
            f'{indent}{_STEP}() = "{meaning.TERMINATOR}" ({", ".join(inner.values())}) {{}} : ({types}) ->'
            + notes((), values),
            f"{indent}}}{notes(lifted.results, values)}",
        ]


def _renamed(text: str, rename: Callable[[str], str], with_results: bool = False) -> str:
    """Only in the op's head, as its strings may hold anything."""
    head = syntax.HEAD.match(text, len(_indent(text)))
    if head is None:
        return text
    start, end = head.start(1 if with_results else 4), head.end(4)
    return text[:start] + _NAME.sub(lambda found: rename(found[0]), text[start:end]) + text[end:]


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
