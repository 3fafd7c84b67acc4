"""Makes one graph of the modules in an MLIR dump or log."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from logicmatch.base.errors import NotADumpError
from logicmatch.formats.common import shape_dialect
from logicmatch.formats.common.log import note_missing
from logicmatch.formats.common.source import Source
from logicmatch.formats.mlir import meaning
from logicmatch.formats.mlir.read.definitions import definitions
from logicmatch.formats.mlir.read.locations import location
from logicmatch.formats.mlir.read.log import Log
from logicmatch.formats.mlir.read.modules import Module, Modules
from logicmatch.formats.mlir.read.syntax import wording
from logicmatch.ir.dialect import Location
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import Definition, Function, Op, Region, ShapeScope

_HOW_TO_PRINT = "Save the output of mlir-opt or iree-opt, `str(module)`, or `jax.jit(f).lower(x).as_text()`."


def read(source: Source) -> Graph:
    log = Log(source)
    if not log.modules and "current operation:" in source.text:
        log = Log(source, reads_quoted_ops=True)
    modules = log.modules
    if not modules:
        raise NotADumpError(
            "there is no MLIR module, function or op here", file=source.name, advice=_HOW_TO_PRINT
        )
    _check_locations(modules, source)
    graph = _graph(modules, source)
    if faults := shape_dialect.apply_to_each(graph, source):
        for number, fault in faults.items():
            modules[number].fault = fault
        graph = _graph(modules, source)
        shape_dialect.apply(graph, source)
    if len(graph.faults) == len(modules):
        raise graph.faults[0]
    if absent := _absent_callees(log, graph):
        note_missing(graph, absent)
    return graph


def _check_locations(modules: Modules, source: Source) -> None:
    for number, name in modules.missing_locations():
        module, unfinished = modules[number], f"the locations, before `{name}` is defined"
        if number + 1 == len(modules):
            module.fault = source.cut_short(unfinished)
        else:
            last_line = max(module.line, modules[number + 1].line - 1)
            module.fault = source.error(f"the dump is cut short: it ends inside {unfinished}", last_line)


def _graph(modules: Sequence[Module], source: Source) -> Graph:
    functions, defined, has_resources = [], list[Definition](), "dense_resource" in source.text
    for number, module in enumerate(modules):
        scope = ShapeScope()
        for name, attributes, body, _, line_shift in () if module.fault else module.functions:
            region = body.region(line_shift, module.resources.digits)
            functions.append(Function(name, region, number, attributes, scope))
        defined += () if module.fault else definitions(module, number, has_resources)
    dialect = meaning.dialect(functions, partial(_location, [module.locations for module in modules]))
    dialect = dialect._replace(restated=_restated)
    graph = Graph(functions, [module.title for module in modules], dialect=dialect, definitions=defined)
    graph.module_lines = [module.line for module in modules]
    graph.faults = {number: module.fault for number, module in enumerate(modules) if module.fault}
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


def _absent_callees(log: Log, graph: Graph) -> list[str]:
    """Those that are neither defined nor declared. A pass's dump may show one function only."""
    if len(log.modules) > 1 or "IR Dump" in graph.modules[0]:
        return []
    forms = log.reader.forms.met.values()
    known = {function.name for function in graph.functions} | {one.name for one in graph.definitions}
    known |= {str(form.attributes.get("sym_name")) for form in forms}
    called = {meaning.plain_callee(form.kind, form.attributes) for form in forms}
    return sorted(name for name in called if name and name not in known)
