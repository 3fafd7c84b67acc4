import io
import json
import math
import random
import zipfile
from pathlib import Path

import pytest

from logicmatch.base import limits
from logicmatch.base.errors import DumpError, NotADumpError
from logicmatch.formats.common.source import Source
from logicmatch.formats.fx.live import to_source
from logicmatch.formats.reading import read
from logicmatch.ir import dims
from logicmatch.ir.parts import Known, Type

EXPORTED = (Path(__file__).parents[2] / "dumps/fx/cond_exported_program.txt").read_text()

CODE = """\
class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[2*s0, Max(1, s1)][8, 1]cpu"):
        topk = torch.ops.aten.topk.default(x, 2)
        best: "i64[2*s0, 2]" = topk[1];  topk = None
        index = torch.ops.aten.index.Tensor(x, [None, best])
        add_ = torch.ops.aten.add_.Tensor(index, -inf, alpha = 2)
        mul = torch.ops.aten.mul.out(x, add_, out = index);  index = add_ = None
        to = torch.ops.aten.to.dtype(mul, torch.float16)
        return (to, None)
"""
LISTING = """\
graph():
    %x : [num_users=3] = placeholder[target=x]
    %topk : [num_users=1] = CALL topk.default](args = (%x, 2), kwargs = {})
    %best : [num_users=1] = call_function[target=operator.getitem](args = (%topk, 1), kwargs = {})
    %index : [num_users=2] = CALL index.Tensor](args = (%x, [None, %best]), kwargs = {})
    %add_ : [num_users=1] = CALL add_.Tensor](args = (%index, -inf), kwargs = {alpha: 2})
    %mul : [num_users=1] = CALL mul.out](args = (%x, %add_), kwargs = {out: %index})
    %to : [num_users=1] = CALL to.dtype](args = (%mul, torch.float16), kwargs = {})
    return (to, None)
""".replace("CALL ", "call_function[target=torch.ops.aten.")


def tensor(name):
    return {"as_tensor": {"name": name}}


def node(target, outputs, keywords=(), **arguments):
    inputs = [{"name": name, "arg": arg, "kind": 1 + (name in keywords)} for name, arg in arguments.items()]
    return {"target": f"torch.ops.aten.{target}", "inputs": inputs, "outputs": [*map(tensor, outputs)]}


SIZE = {"as_expr": {"expr_str": "Mul(Integer(2), Symbol('s0', positive=True, integer=True))"}}
INDICES = {"as_optional_tensors": [{"as_none": True}, tensor("best")]}
NODES = [
    node("topk.default", ["topk[0]", "best"], self=tensor("x"), k={"as_int": 2}),
    node("index.Tensor", ["index"], self=tensor("x"), indices=INDICES),
    node(
        "add_.Tensor",
        ["add_"],
        ["alpha"],
        self=tensor("index"),
        other={"as_float": "-Infinity"},
        alpha={"as_int": 2},
    ),
    node("mul.out", ["mul"], ["out"], self=tensor("x"), other=tensor("add_"), out=tensor("index")),
    node("to.dtype", ["to"], self=tensor("mul"), dtype={"as_scalar_type": 6}),
]
PROGRAM = json.dumps(
    {
        "graph_module": {
            "graph": {
                "inputs": [tensor("x")],
                "outputs": [tensor("to"), {"as_none": True}],
                "nodes": NODES,
                "tensor_values": {"x": {"dtype": 7, "sizes": [SIZE, {"as_int": 8}]}},
            },
            "signature": {"input_specs": []},
        },
        "range_constraints": {"s0": {"min_val": 0, "max_val": None}},
    }
)


def zipped(entries):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return data.getvalue()


def pt2(program=PROGRAM):
    return zipped({"m/models/model.json": program, "m/archive_format": "pt2"})


def load(dump):
    return read(Source("dump", dump.encode() if isinstance(dump, str) else dump))


def forward(*lines):
    return "\n    ".join(['def forward(self, x: "f32[4]"):', *lines, "return (x,)\n"])


def names(values):
    return [value and value.name for value in values]


def outline(graph):
    return [
        (op.kind, names(op.operands), names(op.results), names(op.writes), op.attributes) for op in graph.ops
    ]


def test_operands_results_and_writes():
    graph = load(CODE)
    topk, index, add, mul, to = graph.ops
    assert names(topk.results) == ["topk[0]", "best"]
    assert topk.attributes == {"k": 2, "dim": -1, "largest": True, "sorted": True}
    assert names(index.operands) == ["x", None, "best"]
    assert add.operands[1].scalar == -math.inf and add.attributes["alpha"] == 2
    assert names(add.writes) == names(mul.writes) == ["index"]
    assert index.results[0].users == [add, mul]
    assert to.attributes["dtype"] == "float16"
    assert topk.operands[0].type == Type("float32", (dims.parse("2*s0"), dims.parse("max(s1, 1)")))
    assert names(graph.functions[0].body.outputs) == ["to"]


@pytest.mark.parametrize("dump", [LISTING, pt2()], ids=["listing", "archive"])
def test_the_forms_agree(dump):
    assert outline(load(dump)) == outline(load(CODE))


def test_a_symbol_is_nonzero_only_by_its_range():
    graph = load(pt2())
    assert graph.functions[0].body.arguments[0].type == Type("float32", (dims.parse("2*s0"), 8))
    assert graph.functions[0].scope.known == {"s0": Known(non_negative=True)}
    assert not load(EXPORTED).functions[0].scope.known["s77"].not_zero
    assert load(EXPORTED.replace("VR[0,", "VR[1,")).functions[0].scope.known["s77"].not_zero


def test_subgraphs_are_functions_of_the_same_module():
    graph = load(EXPORTED)
    assert [f.name for f in graph.functions] == ["forward", "submod_1", "true_graph_0", "false_graph_0"]
    assert names(graph.ops_by_kind["higher_order.cond"][0].results) == ["getitem_1"]
    assert len({id(function.scope) for function in graph.functions}) == 1


@pytest.mark.parametrize(
    ("line", "kind", "operands", "writes"),
    [
        ("y = x * 17", "operator.mul", ["x", "17"], []),
        ("y = x[0]", "operator.getitem", ["x", "0"], []),
        ("y = x.add_(1)", "Tensor.add_", ["x", "1"], ["x"]),
        ("x += 1;  y = x", "operator.iadd", ["x", "1"], ["x"]),
        ("x[0] = 1;  y = x;  y = None", "operator.setitem", ["x", "0", "1"], ["x"]),
        ("y = x & x", "operator.and_", ["x", "x"], []),
        ("y = torch.relu(x, inplace = True)", "torch.relu", ["x"], ["x"]),
        ('y = getattr(self.layers, "0")(x)', "call_module", ["x"], ["x"]),
        ("y = torch.ops.aten.view.default(x, [2, 2])", "aten.view.default", ["x", "[2, 2]"], []),
        ("y = torch.ops.my.op.default(x, 'a, b = c')", "my.op.default", ["x", "'a, b = c'"], ["x"]),
        ("y = torch.ops.my.op.default(kwargs = {'a': x})", "my.op.default", ["x"], ["x"]),
    ],
)
def test_kinds_of_line(line, kind, operands, writes):
    ((*found, _),) = outline(load(forward(line)))
    assert found == [kind, operands, ["y"], writes]


def test_a_log_gives_a_module_for_each_graph():
    log = f"TRACED GRAPH\n ===== Forward =====\n a/b.py {CODE}after passes\n{LISTING}{EXPORTED}done\n"
    graph = load(
        "".join(f"I0101 10:00:00.0 1 a.py:1] [0/0] [__aot] {line} \r\n\r\n" for line in log.split("\n"))
    )
    assert graph.modules == ["Forward", "after passes", ""]
    assert [function.module for function in graph.functions] == [0, 1, 2, 2, 2, 2]


@pytest.mark.parametrize(
    "dump",
    [
        "class Net(torch.nn.Module):\n    def forward(self, x):\n        y = self.a(x)\n        return y\n",
        zipped({"m/data.pkl": "weights"}),
        zipped({"app/models/user.json": "{}"}),
    ],
    ids=["source", "checkpoint", "zip"],
)
def test_other_files_are_no_dumps(dump):
    assert to_source(dump) is None
    with pytest.raises(NotADumpError):
        load(dump)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("y = torch.ops.aten.relu.default(z)", "never defined"),
        ("x = torch.ops.aten.relu.default(x)", "defined twice"),
        ("some stray words", "not a line"),
        ("return pytree.tree_unfl", "expected"),
        ("y = torch.ops.a.b.c(x);  z = y[999999999999]", "results at most"),
        ("y = torch.ops.a.b.c(" + "[" * 150 + "]" * 150 + ")", "nest"),
    ],
    ids=lambda text: text[:30],
)
def test_a_bad_line_is_pointed_at(line, cause):
    with pytest.raises(DumpError, match=cause) as caught:
        load(forward(line))
    assert caught.value.line == 2


def test_an_archive_is_measured_before_it_is_unpacked(monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    with pytest.raises(DumpError, match="unpack"):
        load(pt2())


def test_a_lost_subgraph_is_noticed():
    readable = EXPORTED[EXPORTED.index("    class") : EXPORTED.index("        class false_graph_0")]
    with pytest.raises(DumpError, match="false_graph_0"):
        load(readable)


@pytest.mark.parametrize(
    "dump", [CODE, LISTING, EXPORTED, pt2()], ids=["code", "listing", "exported", "archive"]
)
def test_every_cut_is_refused(dump):
    size = len(dump) if isinstance(dump, bytes) else len(dump.rstrip())
    for end in [*random.Random(0).sample(range(size), 100), *range(size - 40, size)]:
        with pytest.raises(DumpError):
            load(dump[:end])


def test_mutations_raise_only_dump_errors():
    chance = random.Random(1)
    for _ in range(1000):
        original = chance.choice([CODE, LISTING, EXPORTED, PROGRAM, pt2()])
        at = chance.randrange(len(original))
        added = chance.choice(["", *"(){}[]\"'%#:;,=.-\nx9"])
        dump = original[:at] + (added.encode() if isinstance(original, bytes) else added)
        dump += original[at + chance.choice([0, 1, 9]) :]
        try:
            load(pt2(dump) if original is PROGRAM else dump)
        except DumpError as fault:
            assert fault.file == "dump"
