"""Makes a graph of the records of a dump's modules. `Graph.origin` holds those, a `Module` for each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from logicmatch.base.errors import DumpError
from logicmatch.formats.common.logs.modules import ModuleList
from logicmatch.formats.common.source import Source
from logicmatch.formats.graphdef import details
from logicmatch.formats.graphdef.meaning import TRACED_FUNCTIONS, dialect
from logicmatch.formats.graphdef.read.linking import BodyLinker, Linker
from logicmatch.formats.graphdef.records import Module
from logicmatch.ir.graph import Graph
from logicmatch.ir.parts import IR_VERSION, VERSIONS, Definition, Function, Value

_NO_VERSIONS = (
    "the graph has no `versions` at its end, so it may be cut short between two nodes. "
    "If it is whole, set its `versions.producer`."
)


def link(source: Source, modules: Sequence[Module], listed: ModuleList) -> Graph:
    """Makes the graph of a dump's modules.

    `listed` has the title, the line and any fault of each module, and gets their functions.
    """
    linker, bodies = Linker(source), list[BodyLinker]()
    for number, module in enumerate(modules):
        try:
            if number not in listed.faults:
                linked = dict(_functions(linker, module, number))
                listed.functions += linked
                bodies += linked.values()
        except DumpError as fault:
            listed.faults[number] = fault
        for name in _missing(linker, module) if len(modules) == 1 else ():
            listed.note_missing_callee(name)
    listed.warnings += linker.warnings
    graph = listed.graph(
        dialect(modules), lambda: source.error("there is no TensorFlow graph with nodes here"), modules
    )
    graph.definitions = [one for number, module in enumerate(modules) for one in _definitions(module, number)]
    for op, sources in (edge for body in bodies for edge in body.control_edges()):
        op.control_inputs = sources
        graph.controls += [(source, op) for source in sources]
    graph.may_be_cut = _NO_VERSIONS if _NO_VERSIONS in linker.warnings else None
    return graph


def _functions(linker: Linker, module: Module, number: int) -> Iterator[tuple[Function, BodyLinker]]:
    linker.producer, linker.layouts = module.producer or 0, {}
    linker.definitions = {**module.definitions, **{body.name: body.definition for body in module.library}}
    if module.producer is None:
        _check_whole(linker, module)
    if module.top.nodes or module.library:
        top = BodyLinker(linker, module.top, None, module.signatures)
        # OpenCV's text graphs have no `versions`, and leave their constants in a binary beside them.
        top.absent = [] if module.producer is None and not linker.source.is_binary else None
        yield Function("main", top.region(), number), top
        if top.absent:
            linker.warnings[
                f"no node makes `{top.absent[0]}`"
                + (f" and {len(top.absent) - 1} more inputs; they are" if top.absent[1:] else "; it is")
                + " taken for weights that another file holds"
            ] = None
    for index, body in enumerate(module.library):
        if not body.name:
            raise linker.source.error("a function in the library has no signature", body.line)
        own = BodyLinker(linker, body, index, body.control_returns)
        yield (
            Function(body.name, own.region(), number, body.attributes, details=details.of_function(body)),
            own,
        )


def _definitions(module: Module, number: int) -> Iterator[Definition]:
    if module.producer is not None:
        versions = {IR_VERSION: module.producer, f"{IR_VERSION} of a reader": module.min_consumer}
        yield Definition(VERSIONS, attributes=versions, module=number)
    for name in module.assets:
        yield Definition("asset", value=Value(name, is_const=True), module=number)
    if module.gradients:
        yield Definition("library", attributes={"gradient": tuple(sorted(module.gradients))}, module=number)


def _missing(linker: Linker, module: Module) -> Iterator[str]:
    for body in (module.top, *module.library):
        for node in body.nodes:
            called = (node.kind,) if node.kind.startswith(TRACED_FUNCTIONS) else node.callees
            yield from (name for name in called if linker.definition(name) is None)


def _check_whole(linker: Linker, module: Module) -> None:
    """Refuses a graph that shows signs of being cut. No `versions` is only a warning: scripts omit it too."""
    for node in module.top.nodes:
        for callee in node.callees:
            if linker.definition(callee) is None:
                cause = f"the dump is cut short: it ends before the called function `{callee}`"
                raise linker.source.error(cause, node.line)
    linker.warnings[_NO_VERSIONS] = None
