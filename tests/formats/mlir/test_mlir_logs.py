import pytest
from mlir_rows import load

from logicmatch.base.errors import DumpError
from logicmatch.ir.dialect import Location

ECHO = """\
in.mlir:3:8: error: failed to legalize operation 'math.exp': %3 = "math.exp"(%2) : (f32) -> f32
  %1 = math.exp %0 : f32
       ^
in.mlir:1:1: note: see current operation:
"func.func"() <{function_type = () -> (), sym_name = "quoted"}> ({
  "my.op"() : () -> ()
}) : () -> ()
"""


def banner(name):
    return f"// -----// IR Dump After {name} //----- //\n"


def function(name="f", line="%0 = math.exp %a : f32"):
    return f"  func.func @{name}(%a: f32) -> f32 {{\n    {line}\n    return %0 : f32\n  }}\n"


def module(*functions):
    return f"module {{\n{''.join(functions or [function()])}}}\n"


def modules_of_ops(graph):
    return [op.region.function.module for op in graph.ops]


@pytest.mark.parametrize("title", [banner, "after {}\n".format], ids=["banners", "printed titles"])
@pytest.mark.parametrize(
    ("bad", "line", "cause"),
    [
        (module(function(line="%0 = math.exp %b : f32")), 11, "never defined"),
        (module(function(line="%0 = math.exp %a : (f32")), 11, "unmatched"),
        (module()[:-2], None, "cut short|expected an op"),
    ],
)
def test_a_bad_module_does_not_lose_the_others(title, bad, line, cause):
    graph = load(title("A") + module() + title("B") + bad + title("C") + module())
    assert [name[-1] for name in graph.modules] == ["A", "B", "C"]
    assert modules_of_ops(graph) == [0, 2]
    assert graph.module_lines[:2] == [1, 8]
    assert list(graph.faults) == [1]
    with pytest.raises(DumpError, match=cause):
        raise graph.faults[1]
    assert graph.faults[1].line == line or (line is None and 8 < graph.faults[1].line < 16)


def test_a_dump_that_breaks_off_in_the_middle_of_a_line():
    graph = load(banner("A") + module()[:60] + banner("B") + module())
    assert (list(graph.faults), modules_of_ops(graph)) == ([0], [1])


def test_a_bad_tie_loses_only_its_module():
    bad = module('"disc_shape.SymbolicDim"() : () -> ()\n')
    graph = load(banner("A") + bad + banner("B") + module())
    assert (list(graph.faults), modules_of_ops(graph)) == ([0], [1])


def test_what_a_diagnostic_quotes_is_no_ir_and_no_title():
    graph = load(
        banner("A") + module() + ECHO + banner("B Failed") + "some words\n" + module() + ECHO + module()
    )
    assert graph.modules == ["IR Dump After A", "IR Dump After B Failed", ""]
    assert (modules_of_ops(graph), graph.faults) == ([0, 1, 2], {})


def test_a_quoted_function_is_read_if_there_is_nothing_else():
    assert [op.kind for op in load(ECHO).ops] == ["my.op"]


def test_a_log_that_starts_anywhere_inside_a_module_says_so():
    first = module(function("f"), function("g"))
    for start in range(len("module {"), len(first) - 1):
        graph = load(first[start:] + banner("B") + module())
        assert (graph.modules, list(graph.faults), len(graph.ops)) == (["", "IR Dump After B"], [0], 1)
        assert "starts inside a module" in str(graph.faults[0])


def test_a_log_that_ends_at_a_title_says_so():
    assert "cut short" in str(load(banner("A") + module() + banner("B")).faults[1])


def test_a_log_that_ends_in_the_next_modules_aliases_says_so():
    assert "cut short" in str(load(module() + "#map = affine_map<(d0) -> (d0)>\n").faults[1])


def test_calls_that_lead_nowhere_get_a_warning():
    caller = function(line="%0 = call @g(%a) : (f32) -> f32")
    assert "calls `g` but does not hold it" in load(module(caller)).may_be_cut
    assert not load(module(caller, function("g"))).warnings
    assert not load(module(caller, "func.func private @g(f32) -> f32\n")).warnings
    assert not load(banner("A") + caller).warnings


def test_a_repeated_function_has_its_own_ops_lines_and_aliases():
    repeated = module(function(line="%0 = my.op %a {k = #k} : f32"))
    graph = load("".join(f"{banner(k)}#k = {k}\n{repeated}" for k in (1, 1, 2)))
    assert [(op.line, op.attributes["k"]) for op in graph.ops] == [(5, 1), (13, 1), (21, 2)]
    assert [op.results[0].producer for op in graph.ops] == graph.ops


@pytest.mark.parametrize("title", [banner("A"), "after\n", ""])
@pytest.mark.parametrize("is_above", [True, False])
def test_each_module_has_its_own_locations(title, is_above):
    located = module(function(line="%0 = math.exp %a : f32 loc(#loc1)"))
    aliases = ['#loc = loc("m.py":%d:1)\n#loc1 = loc("exp"(#loc))\n' % line for line in (1, 2, 3)]  # noqa: UP031
    graph = load("".join(title + (each + located if is_above else located + each) for each in aliases))
    assert [graph.dialect.location(op) for op in graph.ops] == [
        Location(f"m.py:{n}", "exp") for n in (1, 2, 3)
    ]


def test_each_module_has_its_own_resources():
    constant = module(function(line="%0 = arith.constant dense_resource<w> : tensor<i8>"))
    graph = load(
        "".join(
            f'{constant}{{-# dialect_resources: {{builtin: {{w: "0x010000000{n}"}}}} #-}}\n' for n in "12"
        )
    )
    assert [op.results[0].scalar for op in graph.ops] == [1, 2]


def test_a_split_file_has_a_module_for_each_part():
    graph = load(
        f"{function('f')}// -----\n// CHECK-LABEL: g\n{function('g', '%0 = (')}// -----\n{function('h')}"
    )
    assert (list(graph.faults), modules_of_ops(graph)) == ([1], [0, 2])
