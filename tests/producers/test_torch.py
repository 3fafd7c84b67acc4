"""The FX readers against PyTorch's own view of the same graphs."""

import io
import operator
import os
import subprocess
import sys
from pathlib import Path

import pytest

torch = pytest.importorskip("torch")

import torch_models  # noqa: E402

import logicmatch  # noqa: E402
from logicmatch.formats.common.source import Source  # noqa: E402
from logicmatch.formats.fx.live import to_source  # noqa: E402
from logicmatch.formats.reading import read  # noqa: E402


def producer_rows(graph):
    def origin(node):
        return (node.args[0].name, node.args[1]) if node.target is operator.getitem else (node.name, 0)

    calls = [
        node for node in graph.nodes if node.op == "call_function" and node.target is not operator.getitem
    ]
    positions = {node.name: index for index, node in enumerate(calls)}
    found = []
    for node in calls:
        used = []
        torch.fx.node.map_arg((node.args, node.kwargs), used.append)
        edges = [origin(value) for value in used if value.op != "get_attr"]
        kind = torch.fx.node._get_qualified_name(node.target).removeprefix("torch.ops.").lstrip("_")
        found.append((kind, [(positions.get(name, name), index) for name, index in edges]))
    return found


def rows(graph):
    def origin(value):
        return (value.producer.id, value.producer.results.index(value)) if value.producer else (value.name, 0)

    return [
        (op.kind, [origin(value) for value in op.operands if value and not value.is_const])
        for op in graph.functions[0].body.ops
    ]


def details(graph):
    return [
        (
            op.attributes,
            [value and (value.is_const, value.scalar) for value in op.operands],
            [op.operands.index(value) for value in op.writes],
        )
        for op in graph.functions[0].body.ops
    ]


@pytest.mark.parametrize("decompose", [False, True])
@pytest.mark.parametrize("model", torch_models.MODELS)
def test_every_form_gives_the_producers_graph(model, decompose):
    program = torch_models.exported(model)
    if decompose:
        program = program.run_decompositions()
    saved = io.BytesIO()
    torch.export.save(program, saved)
    module = program.graph_module
    wide = module.print_readable(
        False, include_stride=True, include_device=True, colored=True, expanded_def=True
    )
    sources = [Source("model.pt2", saved.getvalue()), Source("wide", wide.encode())]
    sources += [
        to_source(program),
        to_source(module),
        to_source(program.graph),
        Source("code", str(module).encode()),
        Source("listing", f"{program.graph}\n".encode()),
    ]
    graphs = [read(source) for source in sources]
    for graph in graphs:
        assert rows(graph) == producer_rows(program.graph)
        assert details(graph) == details(graphs[0])
    archive, _, printed = graphs[:3]
    assert [function.name for function in archive.functions] == [
        function.name for function in printed.functions
    ]
    assert archive.functions[0].scope.known == printed.functions[0].scope.known
    assert not logicmatch.diff(archive, printed, weights=False).changes
    assert not logicmatch.diff(graphs[3], graphs[4], weights=False).changes
    types = {value.name: value.type for value in archive.functions[0].body.arguments}
    types |= {value.name: value.type for op in archive.functions[0].body.ops for value in op.results}
    for op in printed.functions[0].body.ops:
        assert all(value.type == types[value.name] for value in op.results if value.type.dtype)


def test_a_traced_module_reads_the_same_as_code_and_as_a_listing():
    module = torch.fx.symbolic_trace(torch_models.Mixed())
    code, listing = read(to_source(module)), read(Source("listing", f"{module.graph}\n".encode()))
    assert rows(code) == rows(listing)
    assert details(code) == details(listing)
    assert to_source(torch_models.Mixed()) is None


def test_a_log_holds_each_of_its_graphs():
    script = (
        "import torch, torch_models as m;"
        "torch._logging.set_logs(graph_code=True, aot_graphs=True, aot_joint_graph=True);"
        "torch.compile(m.Mixed(), backend='aot_eager', dynamic=True)(*m.example())"
    )
    log = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parent, capture_output=True
    ).stderr
    graph = read(Source("log", log))
    assert len(graph.modules) == log.count(b"TRACED GRAPH") >= 4
    assert sum(op.kind.startswith("aten.") for op in graph.ops) == log.count(b" = torch.ops.aten.")


def test_a_live_graph_keeps_its_types_with_or_without_an_owner():
    from torch.fx.experimental.proxy_tensor import make_fx

    module = make_fx(lambda x: x.t().sin(), tracing_mode="fake")(torch.randn(4, 8))
    alone = torch.fx.Graph()
    alone.output(alone.graph_copy(module.graph, {}))
    pattern = 'y = aten.sin.default(x); assert shape(y) == (8, 4) and detail(x, "strides") == (1, 8)'
    for graph in (module.graph, alone):
        assert len(list(logicmatch.find(pattern, logicmatch.load(graph)))) == 1


def test_passes_follows_a_trace_folder(tmp_path):
    script = "import torch; torch.compile(lambda x: x.sin(), backend='aot_eager')(torch.ones(2, requires_grad=True))"
    subprocess.run(
        [sys.executable, "-c", script], env=os.environ | {"TORCH_TRACE": str(tmp_path)}, check=True
    )
    rows = logicmatch.passes(tmp_path, "aten.sin.default(x)")
    assert {row.title: row.count for row in rows}.items() >= {"input": 0, "aot_forward_graph": 1}.items()
