"""Patches the programs of a printed PIR log that an edit changes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

from logicmatch.base.errors import LogicmatchError
from logicmatch.formats.common.patching import Patch, body_patches, patched
from logicmatch.formats.pir import meaning, syntax
from logicmatch.formats.pir.write import spelling
from logicmatch.formats.pir.write.new_ops import NewOps, notes
from logicmatch.formats.pir.write.values import Values
from logicmatch.ir.edits import Edit, Item, Lifted, NewOp, NewTensor
from logicmatch.ir.parts import Op, Region, Value

GROUP = "cinn_op.group"
_STEP = "    "
_NAME = re.compile(syntax.NAME)


def patched_log(edit: Edit) -> str:
    """The text of the whole log after the edit."""
    changed, new_ops = {region.function for region in edit.bodies}, NewOps(edit)
    bodies = [function.body for function in edit.graph.functions if function in changed]
    patches = (patch for body in bodies for patch in _Program(edit, new_ops, body).patches(body))
    return patched(edit.graph.source.text, patches)


class _Program:
    """Spells the ops of one edited program. An op's span is whole lines, with their newlines."""

    def __init__(self, edit: Edit, new_ops: NewOps, body: Region) -> None:
        self._edit = edit
        self._source = edit.graph.source
        self._new_ops = new_ops
        self._values = Values(self._source.lines, body)
        # The computed constants that stand for old values, which any op of their region may read.
        self._folded: dict[Region, list[NewTensor]] = {}
        for old, new in edit.replacements.items():
            if isinstance(new, NewTensor) and old.producer:
                self._folded.setdefault(old.producer.region, []).append(new)

    def patches(self, region: Region) -> list[Patch]:
        """The patches of a region's ops and of its terminator."""
        lines, starts, (first, last) = self._source.lines, self._source.line_starts, region.origin
        after_ops = region.ops[-1].origin.last if region.ops else first
        # An op's place reaches to the next op, so the comments between them are dropped.
        bounds = [*(starts[op.origin.first - 1] for op in region.ops), starts[after_ops]]
        indices = {op: index for index, op in enumerate(region.ops)}
        indent = _indent(lines[region.ops[0].origin.first - 1]) if region.ops else ""
        spelled: list[tuple[int | None, str]] = []
        item: Item | None = None
        try:
            for tensor in self._folded.get(region, ()):
                spelled.append(
                    (None, _joined(self._new_ops.tensor_lines(tensor, region, self._values), indent))
                )
            for item in self._edit.bodies.get(region, region.ops):
                if isinstance(item, Lifted):
                    spelled.append((None, _joined(self._group(item, indent))))
                elif isinstance(item, NewOp):
                    spelled.append((None, _joined(self._new_ops.lines(item, region, self._values), indent)))
                else:
                    spelled.append((indices[item], self._kept(item)))
            item = None
            return body_patches(list(pairwise(bounds)), spelled) + [
                Patch(starts[at], starts[at + 1] - 1, self._rewired(lines[at], region.outputs, region))
                for at in range(after_ops, last - 1)
                if meaning.TERMINATOR in lines[at]
            ]
        except ValueError as fault:
            what = "a value" if item is None else GROUP if isinstance(item, Lifted) else item.kind
            raise LogicmatchError(
                f"{what} cannot be written: {fault}",
                file=self._edit.graph.file,
                advice="Change the replacement or the attributes. Nothing was written.",
            ) from None

    def _kept(self, op: Op) -> str:
        old = self._values.head(op)
        head = self._rewired(old, op.operands, op.region)
        if not op.regions:
            return f"{head}\n"
        start, end = self._source.line_starts[op.origin.first - 1], self._source.line_starts[op.origin.last]
        inner = (patch for region in op.regions for patch in self.patches(region))
        return patched(self._source.text, [Patch(start, start + len(old), head), *inner], (start, end))

    def _rewired(self, text: str, operands: Sequence[Value | None], region: Region) -> str:
        replacements, values = self._edit.replacements, self._values
        replaced = {value.name: replacements[value] for value in operands if value in replacements and value}
        if not replaced:
            return text
        names = {name: values.name(new, region) for name, new in replaced.items()}
        head = syntax.HEAD.match(text, len(_indent(text)))
        stated = spelling.parts(text).operand_types
        if head and stated:
            types = [
                type
                if name not in replaced or values.type(replaced[name]) == spelling.NULL_TYPE
                else values.type(replaced[name])
                for name, type in zip(head[4].split(", "), stated, strict=True)
            ]
            before, found, after = text.rpartition(f": ({', '.join(stated)}) ->")
            text = f"{before}: ({', '.join(types)}) ->{after}" if found else text
        return _renamed(text, lambda name: names.get(name, name))

    def _group(self, lifted: Lifted, indent: str) -> list[str]:
        """The lines of the group op that a lifted match becomes.

        A group has no operands: its ops read the values around it. Its results keep their names.
        """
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
    """An op's text with its values renamed. Only the op's head changes, as its strings may hold anything."""
    head = syntax.HEAD.match(text, len(_indent(text)))
    if head is None:
        return text
    start, end = head.start(1 if with_results else 4), head.end(4)
    return text[:start] + _NAME.sub(lambda found: rename(found[0]), text[start:end]) + text[end:]


def _joined(lines: Iterable[str], indent: str = "") -> str:
    return "".join(f"{indent}{line}\n" for line in lines)


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]
