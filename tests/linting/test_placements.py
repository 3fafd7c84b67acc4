"""An op that shards a value, or gives it another device or layout, is neither reported nor dropped."""

import pytest

import logicmatch

SHARDED = '{mhlo.sharding = "{devices=[2,1]<=[2]}"}'
SHARDY = '{sdy.sharding = #sdy.sharding_per_value<[<@mesh, [{"a"}, {}]>]>}'
ON_HOST = '{mhlo.frontend_attributes = {_xla_compute_type = "host"}}'
T, WIDE, FLAT = "tensor<4x4xf16>", "tensor<4x4xf32>", "tensor<16xf16>"
NO_OP = f"%y = stablehlo.reshape %x MARK : ({T}) -> {T}"
WASTE = {
    "no_op": NO_OP,
    "cast_round_trip": f"""%a = stablehlo.convert %x MARK : ({T}) -> {WIDE}
        %y = stablehlo.convert %a : ({WIDE}) -> {T}""",
    "layout_chain": f"""%a = stablehlo.transpose %x, dims = [1, 0] MARK : ({T}) -> {T}
        %y = stablehlo.transpose %a, dims = [1, 0] : ({T}) -> {T}""",
}


def mlir(body, result=T):
    return logicmatch.load(
        f"func.func @main(%x: {T}) -> {result} {{\n{body}\n"
        f"%z = stablehlo.tanh %y : {result}\nreturn %z : {result}\n}}\n"
    )


def rules(graph):
    return [finding.rule for finding in logicmatch.lint(graph)]


@pytest.mark.parametrize("mark", [SHARDED, SHARDY, ON_HOST])
@pytest.mark.parametrize("rule", WASTE)
def test_an_op_that_places_its_result_stays(rule, mark):
    assert rules(mlir(WASTE[rule].replace("MARK", ""))) == [rule]
    graph = mlir(WASTE[rule].replace("MARK", mark))
    assert rules(graph) == [] and not logicmatch.fix(graph).applied


def test_an_op_that_repeats_its_operand_s_sharding_is_waste():
    first = f"%e = stablehlo.exponential %x {SHARDED} : {T}\n"
    assert rules(mlir(first + NO_OP.replace("%x MARK", f"%e {SHARDED}"))) == ["no_op"]


@pytest.mark.parametrize("mark", [SHARDED, SHARDY, ON_HOST, '{mhlo.memory_kind = "pinned_host"}'])
@pytest.mark.parametrize("marked", ["%c", "%y"])
def test_merging_another_chain_loses_no_sharding(mark, marked):
    marks = {"%c": "", "%y": "", marked: mark}
    graph = mlir(
        f"""%a = stablehlo.reshape %x : ({T}) -> tensor<2x8xf16>
        %b = stablehlo.reshape %a : (tensor<2x8xf16>) -> {FLAT}
        %e = stablehlo.exponential %b : {FLAT}
        %c = stablehlo.reshape %e {marks["%c"]} : ({FLAT}) -> tensor<2x8xf16>
        %y = stablehlo.reshape %c {marks["%y"]} : (tensor<2x8xf16>) -> {T}"""
    )
    outcome = logicmatch.fix(graph)
    assert rules(graph) == ["layout_chain"] and outcome.applied
    assert mark in outcome.data.decode()


def test_a_sharding_constraint_needs_no_reader_and_is_no_work_on_constants():
    constraint = f'sdy.sharding_constraint %s <@mesh, [{{"a"}}, {{}}]> : {T}'
    body = f"""%c = stablehlo.constant dense<2.0> : {T}
        %unread = {constraint.replace("%s", "%x")}
        %d = {constraint.replace("%s", "%c")}
        %y = stablehlo.multiply %x, %d : {T}"""
    assert rules(mlir(body)) == []


def test_a_round_trip_may_change_the_encoding():
    body = f"""%a = stablehlo.convert %x : ({T}) -> {WIDE}
        %y = stablehlo.convert %a : ({WIDE}) -> tensor<4x4xf16, #tiled>"""
    assert rules(mlir(body, "tensor<4x4xf16, #tiled>")) == []


@pytest.mark.parametrize(
    ("layout", "rest", "expected"),
    [
        ("{1,0}", "", ["no_op"]),
        ("{0,1}", "", []),
        ("{1,0:S(1)}", "", []),
        ("{1,0}", ", sharding={devices=[2,1]<=[2]}", []),
    ],
)
def test_hlo_keeps_a_change_of_layout_or_memory_space(layout, rest, expected):
    graph = logicmatch.load(f"""HloModule m
        ENTRY main {{
          x = f32[4,4]{{1,0}} parameter(0)
          e = f32[4,4]{{1,0}} exponential(x)
          r = f32[4,4]{layout} reshape(e){rest}
          ROOT y = f32[4,4]{{1,0}} tanh(r)
        }}""")
    assert rules(graph) == expected


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ("", ["no_op"]),
        ('device: "/device:CPU:0"', ["no_op"]),
        ('device: "/device:GPU:0"', []),
        ('attr { key: "_class" value { list { s: "loc:@x" } } }', []),
    ],
)
def test_an_identity_in_tensorflow_may_cross_devices(said, expected):
    nodes = [("x", "Placeholder", ""), ("e", "Exp", "x"), ("i", "Identity", "e"), ("y", "Tanh", "i")]
    text = "".join(
        f'node {{ name: "{name}" op: "{kind}" '
        + (f'input: "{operand}" ' if operand else "")
        + (said if name == "i" else 'device: "/device:CPU:0"')
        + f' attr {{ key: "{"T" if operand else "dtype"}" value {{ type: DT_FLOAT }} }} }}\n'
        for name, kind, operand in nodes
    )
    findings = logicmatch.lint(logicmatch.load(text, format="graphdef"), select="no_op")
    assert [finding.rule for finding in findings] == expected
