"""`passes` tells a match that outlived a pass from one that took another's place."""

import json
import random
import re

import pytest
from support import DUMPS, onnx_text, run

import logicmatch


def function(name, *chains):
    """Each chain of math ops leads from an argument of its own to a result of its own."""
    lines, results = [], []
    for index, chain in enumerate(chains):
        value = f"%arg{index}"
        for kind in chain.split():
            lines.append(f"    %{len(lines)} = math.{kind} {value} : f32\n")
            value = f"%{len(lines) - 1}"
        results.append(value)
    arguments = ", ".join(f"%arg{index}: f32" for index in range(len(chains)))
    types = ", ".join(["f32"] * len(chains))
    body = f"{''.join(lines)}    return {', '.join(results)} : {types}\n"
    return f"  func.func @{name}({arguments}) -> ({types}) {{\n{body}  }}\n"


def module(*functions):
    return f"module {{\n{''.join(functions)}}}\n"


def turnover(*dumps, pattern="math.exp(x)", **options):
    log = "".join(f"// -----// IR Dump After P{n} (p) //----- //\n{dump}" for n, dump in enumerate(dumps))
    last = logicmatch.passes(log, pattern, **options)[-1]
    return sum(last.destroyed.values()), sum(last.made.values())


def test_a_swap_between_functions_is_shown():
    done = run("passes", "math.exp(x)", DUMPS / "swap.log")
    assert "2        1  B (b)  destroyed 1  made 1  (line 12)" in done.out
    records = map(json.loads, run("passes", "math.exp(x)", DUMPS / "swap.log", "--json").out.splitlines())
    assert [(one.get("destroyed"), one.get("made")) for one in records] == [
        (None, None),
        (1, 1),
        (None, None),
    ]


@pytest.mark.parametrize("options", [{}, {"inline": True}], ids=str)
@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (["exp", "log"], ["log", "exp"], (1, 1)),
        (["sin exp sin log sin"], ["sin log sin exp sin"], (1, 1)),
        (["exp", "exp", "log"], ["log", "log", "exp"], (2, 1)),
        (["exp", "log"], ["exp", "exp"], (0, 1)),
        (["sin exp sin"], ["cos absf exp cos absf"], (0, 0)),
        (["sin sin exp"], ["exp"], (0, 0)),
    ],
)
def test_within_a_function(old, new, expected, options):
    first = module(function("f", *old), function("g", "exp"))
    assert turnover(first, module(function("f", *new), function("g", "exp")), **options) == expected
    assert turnover(first, function("f", *new), **options) == expected


def test_a_match_that_is_outlined_or_renamed_lives_on():
    caller = function("f", "exp").replace("math.exp %arg0 : f32", "func.call @g(%arg0) : (f32) -> f32")
    whole, outlined = module(function("f", "exp")), module(caller, function("g", "exp"))
    assert turnover(whole, outlined) == turnover(outlined, whole) == (0, 0)
    both = [module(function("main", "sin"), function(name, "exp")) for name in "fg"]
    assert turnover(*both) == (0, 0)


def test_a_match_is_followed_into_a_callee_that_only_a_later_op_of_a_kind_names():
    def state(outer, inner):
        return f"""node {{ name: "x" op: "Placeholder" }}
node {{ name: "r" op: "{outer}" input: "x" }}
node {{ name: "p" op: "Run" input: "r" }}
node {{ name: "q" op: "Run" input: "p" attr {{ key: "f" value {{ func {{ name: "f" }} }} }} }}
library {{ function {{
  signature {{ name: "f" input_arg {{ name: "a" }} }} node_def {{ name: "s" op: "{inner}" input: "a" }}
}} }}
versions {{ producer: 1000 }}
"""

    last = logicmatch.passes(f"old\n{state('Relu', 'Neg')}new\n{state('Neg', 'Relu')}", "Relu(x)")[-1]
    assert (last.count, sum(last.destroyed.values()), sum(last.made.values())) == (1, 0, 0)


def test_an_idiom_that_moves_is_shown():
    old, new = (module(function("f", *chains)) for chains in (["exp", "log"], ["log", "exp"]))
    old, new = (dump.replace("math.", "stablehlo.").replace(".exp", ".exponential") for dump in (old, new))
    assert turnover(old, new, pattern="ml.exp(x)") == (1, 1)


@pytest.mark.parametrize("seed", range(20))
def test_no_change_to_the_other_ops_destroys_a_match(seed):
    rng = random.Random(seed)
    chains = [" ".join(rng.choices(["exp", "sin", "cos", "log"], k=6)) for _ in range(3)]
    lowered, into = rng.choice(["sin", "cos"]), rng.choice(["", "tan", "absf tanh"])
    changed = [chain.replace(lowered, into) for chain in chains]
    assert turnover(module(function("f", *chains)), module(function("f", *changed))) == (0, 0)


def test_a_swap_in_onnx_is_shown(tmp_path):
    for name, nodes in (("1_a", ("p = Exp(x)", "q = Log(w)")), ("2_b", ("p = Log(x)", "q = Exp(w)"))):
        (tmp_path / f"{name}.onnxtxt").write_text(onnx_text("x, w", "p, q", *nodes))
    assert "destroyed 1  made 1" in run("passes", "Exp(x)", tmp_path).out


def test_matches_that_move_into_regions_live_on():
    plain = function("f", "exp sin exp sin exp")
    region = (
        r'\1 = "my.region"() ({\n      %in\2 = \3\n      "my.yield"(%in\2) : (f32) -> ()\n    }) : () -> f32'
    )
    for kinds in ("exp", "sin", "exp|sin"):
        wrapped = re.sub(rf"(%(\d)) = (math\.(?:{kinds}) .*)", region, plain)
        assert turnover(module(plain), module(wrapped)) == turnover(module(wrapped), module(plain)) == (0, 0)
