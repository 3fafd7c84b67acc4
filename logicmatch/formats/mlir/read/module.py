"""Makes one graph of the modules in an MLIR dump or log."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from logicmatch.base.errors import NotADumpError
from logicmatch.formats.common import shape_dialect
from logicmatch.formats.common.logs.modules import ModuleList, warn_of_missing_callees
from logicmatch.formats.common.source import Source
from logicmatch.formats.mlir import meaning
from logicmatch.formats.mlir.read.contents import ModuleContents
from logicmatch.formats.mlir.read.definitions import definitions
from logicmatch.formats.mlir.read.locations import location
from logicmatch.formats.mlir.read.syntax import wording
from logicmatch.formats.mlir.read.top_level import MlirReader
from logicmatch.ir.dialect import Location
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Definition, Function, Op, Region, ShapeScope

_HOW_TO_PRINT = "Save the output of mlir-opt or iree-opt, `str(module)`, or `jax.jit(f).lower(x).as_text()`."


def read(source: Source) -> Graph:
    reader = MlirReader(source)
    if not reader.read() and "current operation:" in source.text:
        reader = MlirReader(source, reads_quoted_ops=True)
        reader.read()
    modules, contents = reader.modules, reader.contents
    if not modules:
        raise NotADumpError(
            "there is no MLIR module, function or op here", file=source.name, advice=_HOW_TO_PRINT
        )
    _check_locations(modules, contents, source)
    graph = _graph(modules, contents, source)
    if faults := shape_dialect.apply_to_each(graph, source):
        modules.faults |= faults
        graph = _graph(modules, contents, source)
        shape_dialect.apply(graph, source)
    if len(graph.faults) == len(modules):
        raise graph.faults[0]
    if absent := _absent_callees(reader, graph):
        warn_of_missing_callees(graph, absent)
    return graph


def _check_locations(modules: ModuleList, contents: ModuleContents, source: Source) -> None:
    lines = modules.first_lines
    for number, name in contents.missing_locations():
        last_line = max(lines[number], lines[number + 1] - 1) if number + 1 < len(lines) else None
        modules.faults[number] = source.cut_short(f"the locations, before `{name}` is defined", last_line)


def _graph(modules: ModuleList, contents: ModuleContents, source: Source) -> Graph:
    functions, defined, has_resources = [], list[Definition](), "dense_resource" in source.text
    for number, content in enumerate(contents):
        if number in modules.faults:
            continue
        scope = ShapeScope()
        for name, attributes, body, _, line_shift in content.functions:
            region = body.region(line_shift, content.resources.digits)
            functions.append(Function(name, region, number, attributes, scope))
        defined += definitions(content, number, has_resources)
    dialect = meaning.dialect(functions, partial(_location, [content.locations for content in contents]))
    graph = Graph(
        functions, modules.titles, dialect=dialect._replace(restated=_restated), definitions=defined
    )
    graph.module_lines, graph.faults = modules.first_lines, dict(sorted(modules.faults.items()))
    return graph


def _location(aliases: Sequence[dict[str, str]], op: Op) -> Location | None:
    op = op.source
    text = op.origin and op.origin[0]
    return location(text, aliases[op.region.function.module]) if text else None


def _restated(part: Op | Region) -> Mapping[str, str]:
    if isinstance(part, Op):
        return wording.restated(part.origin[1]) if part.origin and part.origin[1] else {}
    found, count = dict[str, str](), 0
    for printed in part.origin or ():
        count += not printed.kind.is_function
        whose = "function" if printed.kind.is_function else f"terminator {count}"
        found |= {f"{whose}, {key}": text for key, text in wording.restated(printed).items()}
    return found


def _absent_callees(reader: MlirReader, graph: Graph) -> list[str]:
    """The callees that are neither defined nor declared. A pass's dump may show one function, so has none."""
    if len(graph.modules) > 1 or "IR Dump" in graph.modules[0]:
        return []
    forms = reader.op_reader.forms.met.values()
    known = {function.name for function in graph.functions} | {one.name for one in graph.definitions}
    known |= {str(form.attributes.get("sym_name")) for form in forms}
    called = {meaning.plain_callee(form.kind, form.attributes) for form in forms}
    return sorted(name for name in called if name and name not in known)
