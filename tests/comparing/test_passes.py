"""`passes`, and `--pass` and `--before`, on each producer's logs and folders."""

import gc
import json
import os
import re
import textwrap
import weakref
from collections import Counter

import pytest
from support import DUMPS, EXAMPLES, ROOT, onnx_text, run

import logicmatch
from logicmatch.comparing.log_search import Search

LOGS = DUMPS / "logs"
SAMPLES = ROOT.parent / "shared" / "samples" / "logs"


def rows(*words):
    return [json.loads(line) for line in run("passes", *words, "--json").out.splitlines()]


def column(found, *keys):
    return [tuple(row.get(key) for key in keys) if keys[1:] else row.get(keys[0]) for row in found]


def relax(*kinds, name="main"):
    body = "".join(f"        v{n + 1} = R.{kind}(v{n})\n" for n, kind in enumerate(kinds))
    header = f'@I.ir_module\nclass Module:\n    @R.function\n    def {name}(v0: R.Tensor((2,), "float32")):\n'
    return f"{header}{body}        return v{len(kinds)}\n"


KERNEL = "@I.ir_module\nclass Module:\n    @T.prim_func\n    def tir_function():\n        T.evaluate(0)\n"


def tvm_log(*dumps):
    return "".join(
        f'{when} Running Pass: transform.PassInfo(opt_level=0, name="{name}")\n{text}'
        for when, name, text in dumps
    )


def saved(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def test_a_lowering_to_kernels_is_not_taken_for_the_end_of_a_match():
    call = 'R.call_dps_packed("k", (v0,), out_ty=R.Tensor((2,), "float32"))'
    lowered = relax("exp").replace("R.exp(v0)", call)
    for after, is_blind in ((lowered, True), (relax("abs"), False)):
        log = tvm_log(("After", "A", relax("exp")), ("After", "Lower", after))
        done = run("passes", "ml.exp(x)", "-", stdin=log)
        assert "destroyed 1" in done.out
        assert ("after pass 2, Lower, matches may only be out of sight" in done.err) == is_blind


def test_nor_is_one_op_with_no_vocabulary():
    before = relax("exp", "abs", "abs", "cumsum")
    for first, is_blind in (("cumprod", True), ("cumsum", True), ("abs", False)):
        log = tvm_log(("After", "A", before), ("After", "B", relax(first, "abs", "abs", "cumsum")))
        done = run("passes", "ml.exp(x)", "-", stdin=log)
        assert "destroyed 1" in done.out
        assert (f"no vocabulary for 1 of its new ops (relax.{first})" in done.err) == is_blind
        assert ("out of sight" in done.err) == is_blind


def test_banners_as_copied_and_annotated():
    log = (LOGS / "mlir_after.log").read_text()
    copied = re.sub("(?m)^//.*", lambda banner: banner[0].replace(" ", "\xa0") + " look here", log)
    expected, found = ([(one.title, one.counts) for one in logicmatch.passes(text)] for text in (log, copied))
    assert found == expected


def test_the_pass_that_destroyed_a_match_is_marked_and_the_others_are_folded():
    done = run("passes", "relax.add(m := relax.matmul(x, w), b); del m", EXAMPLES / "mlp_passes.log")
    assert done.status == 0
    assert re.search(r"3 +2 +EliminateCommonSubexpr +destroyed 1 +\(line 45\)", done.out)
    assert "no change in 2 passes" in run("passes", LOGS / "mlir_after.log").out


def test_no_match_in_any_pass_exits_1_and_a_misspelt_op_is_named():
    done = run("passes", "relax.matmull(x, w)", EXAMPLES / "mlp_passes.log")
    assert (done.status, "`relax.matmul`" in done.err) == (2, True)
    assert run("passes", "relax.nn.silu(x)", EXAMPLES / "mlp_passes.log")[::2] == (1, "")
    assert not run("passes", "relax.Call(...)", EXAMPLES / "mlp_passes.log").err


@pytest.mark.parametrize("name", ["mlir_after.log", "mlir_both.log"])
def test_functions_carried_forward_equal_the_whole_module_as_mlir_prints_it(name):
    """But inside the inliner, which has erased a function that no dump has yet shown to be gone."""
    whole = {row["pass"]: row["ops"] for row in rows(LOGS / "mlir_scope.log")}
    carried = {row["pass"]: row["ops"] for row in rows(LOGS / name) if row["pass"]}
    assert len(whole) == len(carried) == 11
    assert [number for number in whole if whole[number] != carried[number]] == [8]
    for number, counts in carried.items():
        graph = logicmatch.load(LOGS / name, pass_=number)
        assert Counter(op.kind for op in graph.ops) == counts


def test_a_carried_function_keeps_its_lines_in_the_log():
    lines = (LOGS / "mlir_after.log").read_text().splitlines()
    ops = logicmatch.load(LOGS / "mlir_after.log", pass_=2).ops
    assert {op.region.function.name for op in ops} == {"main", "twice"}
    assert all(op.kind.removeprefix("func.") in lines[op.line - 1] for op in ops)


def test_a_function_seen_for_the_first_time_is_not_made_by_its_pass():
    found = rows("arith.mulf(a, b)", LOGS / "mlir_generic.log")
    assert column(found, "function", "count", "change") == [
        ("main", 0, None),
        ("twice", 2, None),
        (None, 2, 0),
    ]
    assert "yet to show the whole module" in run("stats", LOGS / "mlir_generic.log", "--pass", 1).err


def test_a_title_stands_for_a_function_pass_over_all_its_functions():
    graph = logicmatch.load(LOGS / "mlir_generic.log", pass_="cse")
    assert [function.name for function in graph.functions] == ["main", "twice"]
    done = run("stats", LOGS / "mlir_after.log", "--pass", "symbol-dce")
    assert (done.status, "as passes 1, 11" in done.err) == (2, True)


def test_a_log_of_before_dumps_takes_each_result_from_the_next():
    found = rows("arith.addf(a, b)", LOGS / "mlir_before.log")
    assert column(found, "pass", "count", "change")[:3] == [(0, 2, None), (1, 2, 0), (2, 1, -1)]
    assert column(found, "title", "count")[6] == (
        "InlinerPass: inline",
        None,
    )  # the next dumps are from inside it
    assert run("stats", LOGS / "mlir_before.log", "--pass", "last").status == 2
    assert run("stats", LOGS / "mlir_before.log", "--before", "last").status == 0


def test_a_nested_module_replaces_its_namesake_and_not_the_program():
    inner = "{0}module {{\n{0}  func.func @{1}(%a: f32) {{\n"
    inner += "{0}    %0 = math.{2} %a : f32\n{0}    return\n{0}  }}\n{0}}}\n"
    whole = f"module {{\n{inner.format('  ', 'f', 'exp')}{inner.format('  ', 'g', 'exp')}}}\n"
    title = "// -----// IR Dump After P (p) //----- //\n"
    found = logicmatch.passes(title + whole + title + inner.format("", "g", "tanh"))
    assert [row.counts for row in found] == [{"math.exp": 2}, {"math.exp": 1, "math.tanh": 1}]


def function(name, *kinds):
    body = "".join(f"  %{n} = math.{kind} %a : f32\n" for n, kind in enumerate(kinds))
    return f"func.func @{name}(%a: f32) {{\n{body}  return\n}}\n"


def module(*parts, name="", margin="  "):
    return f"module {name and f'@{name} '}{{\n{textwrap.indent(''.join(parts), margin)}}}\n"


def mlir_log(*dumps):
    return "".join(f"// -----// IR Dump {title} //----- //\n{text}" for title, text in dumps)


def exps(log):
    return column(rows("math.exp(x)", log), "title", "count", "change")


def written(folder, text):
    return saved(folder, {"log": text}) / "log"


@pytest.mark.parametrize("after", [module(function("f")), function("f")])
def test_no_pass_is_blamed_across_one_whose_result_is_not_shown(tmp_path, after):
    log = written(tmp_path, mlir_log(("Before a", module(function("f", "exp"))), ("After b", after)))
    assert exps(log) == [("input", 1, None), ("a", None, None), ("b", 0, None)]
    out = run("passes", "math.exp(x)", log).out
    assert re.search(r"in this pass, or in earlier ones .*\n +destroyed 1", out)
    assert "does not show the program before pass 2" in run("diff", log, "--pass", "b").err


def test_a_module_passs_result_is_gathered_from_the_functions_that_follow(tmp_path):
    first = (
        ("Before a", module(function("f", "sin"), function("g", "exp"))),
        ("Before b", function("f", "sin")),
    )
    log = written(tmp_path, mlir_log(*first, ("Before b", function("g"))))
    assert exps(log)[:2] == [("input", 1, None), ("a", 0, -1)]
    assert run("query", "math.exp(x)", log, "--before", 2, "--count")[1:] == ("0\n", "")
    log = written(tmp_path, mlir_log(*first))
    assert exps(log)[1] == ("a", None, None)
    assert "some functions are as they were" in run("stats", log, "--before", 2).err


@pytest.mark.parametrize("first", [function, lambda *words: module(function(*words))])
def test_each_input_of_a_split_file_is_a_program(first):
    dumps = [
        dump
        for words in (("f", "exp"), ("g", "sin"))
        for dump in (("After a", first(*words)), ("After b", module(function(*words))))
    ]
    found = [
        (row.program, row.number, row.count) for row in logicmatch.passes(mlir_log(*dumps), "math.exp(x)")
    ]
    assert found == [("input 1", 1, 1), ("input 1", 2, 1), ("input 2", 1, 0), ("input 2", 2, 0)]
    renaming = mlir_log(*dumps[:2], ("After rename", module(function("g"))))
    assert {row.program for row in logicmatch.passes(renaming)} == {""}


@pytest.mark.parametrize("margin", ["  ", ""])
@pytest.mark.parametrize(
    ("before", "dumps", "after", "counts"),
    [
        ("exp sin", "b:exp b:cos", "exp cos", [1, 1, 1, 1]),
        ("exp sin", "b:cos", "exp cos", [1, 1, 1]),
        ("exp exp", "b:cos b:cos", "cos cos", [2, 1, 0, 0]),
        ("exp exp", "b:sin c:cos b:cos b:sin c:cos b:cos", "cos cos", [2, 1, 1, 1, 0, 0, 0, 0]),
    ],
)
def test_functions_of_one_name_in_two_modules(margin, before, dumps, after, counts):
    first, last = (
        module(
            *(
                module(function("f", kind), name=f"m{n}", margin=margin)
                for n, kind in enumerate(kinds.split())
            ),
            margin=margin,
        )
        for kinds in (before, after)
    )
    between = [(f"After {dump[0]}", function("f", dump[2:])) for dump in dumps.split()]
    log = mlir_log(("After a", first), *between, ("After z", last))
    assert [row.count for row in logicmatch.passes(log, "math.exp(x)")] == counts
    graphs = [logicmatch.load(log, pass_=number + 1) for number in range(len(counts))]
    assert [len(graph.ops_by_kind.get("math.exp", ())) for graph in graphs] == counts


@pytest.mark.parametrize(
    ("titles", "expected"),
    [
        (
            "before fuse:|after fuse:|Before dce|After DCE",
            [("input", 1, None), ("fuse", 0, -1), ("DCE", 0, 0)],
        ),
        ("before fuse:|before dce:", [("input", 1, None), ("fuse", 0, -1), ("dce", None, None)]),
        ("before|after", [("input", 1, None), ("the pass", 0, -1)]),
        ("before all passes|after fuse", [("before all passes", 1, None), ("fuse", 0, -1)]),
        ("beforehand|afterwards", [("beforehand", 1, None), ("afterwards", 0, -1)]),
    ],
)
def test_before_and_after_in_a_scripts_own_titles(tmp_path, titles, expected):
    dumps = (
        f"{title}\n{module(function('f', 'sin' if n else 'exp'))}"
        for n, title in enumerate(titles.split("|"))
    )
    assert exps(written(tmp_path, "".join(dumps))) == expected


@pytest.mark.parametrize(
    "names",
    [("01_fuse_before", "01_fuse_after"), ("1_before_fuse", "2_after_fuse"), ("before_fuse", "after_fuse")],
)
def test_before_and_after_in_the_names_of_files(tmp_path, names):
    saved(tmp_path, {f"{names[0]}.mlir": function("f", "exp"), f"{names[1]}.mlir": function("f")})
    assert exps(tmp_path) == [("input", 1, None), ("fuse", 0, -1)]
    assert run("diff", tmp_path, "--pass", "fuse").status == 1


def test_modules_of_two_names_are_two_programs(tmp_path):
    text = (LOGS / "mlir_scope.log").read_text()
    (log := tmp_path / "log").write_text(
        text.replace("module {", "module @f {") + text.replace("module {", "module @g {")
    )
    assert column(rows(log), "program", "pass")[10:12] == [("f", 11), ("g", 1)]
    assert run("query", "arith.addf(a, b)", log, "--pass", 1, "--count").out == f"{log} (f):2\n{log} (g):2\n"
    assert "--program" in run("facts", log, "--pass", 1).err
    assert run("facts", log, "--pass", 1, "--program", "g").status == 0


def test_a_failed_pass_and_its_diagnostic():
    assert column(rows("chlo.square(x)", LOGS / "iree_failed_pass.log"), "count", "failed") == [
        (1, None),
        (1, True),
    ]


def test_tvms_enclosing_passes_and_side_modules_change_nothing():
    old, new = relax("exp", "exp"), relax("exp")
    log = tvm_log(
        ("Before", "sequential", old),
        ("Before", "FoldConstant", old),
        *(("Before", "tirx.Filter", KERNEL), ("After", "tirx.Filter", KERNEL)),
        ("After", "Evaluate", relax("abs", name="side")),
        ("After", "FoldConstant", new),
        ("After", "sequential", new),
    )
    found = [
        (row.number, row.title, row.count, row.change, row.is_aside)
        for row in logicmatch.passes(log, "relax.exp(x)")
    ]
    assert found == [
        (0, "input", 2, None, False),
        (1, "tirx.Filter", 2, {}, True),
        (2, "Evaluate", 2, {}, True),
        (3, "FoldConstant", 1, {"pattern": -1}, False),
        (4, "sequential", 1, {}, False),
    ]
    assert [len(logicmatch.load(log, before=name).ops) for name in ("sequential", "FoldConstant")] == [2, 2]


def test_paddles_before_and_after_are_one_pass():
    op = '    (%{0}) = "pd_op.full" () {{value:1}} : () -> tensor<1xf32>\n'
    rule = "===" + "-" * 20 + "===\n"
    log = "".join(
        f"{rule}  IRPrinting on builtin.module {when} dce_pass pass\n{rule}"
        f"{{\n{''.join(map(op.format, range(ops)))}}}\n\n"
        for when, ops in (("before", 2), ("after", 1))
    )
    assert [(row.number, row.title, row.count, row.line) for row in logicmatch.passes(log)] == [
        (0, "input", 2, 2),
        (1, "dce_pass", 1, 10),
    ]


def test_torch_compiles_graphs_are_separate_timelines():
    def graph(id_, title, kind):
        lines = ["TRACED GRAPH", f" ===== {title} =====", " class GraphModule(torch.nn.Module):"]
        lines += [
            '    def forward(self, x: "f32[2]"):',
            f'        y: "f32[2]" = torch.ops.aten.{kind}.default(x)',
            "        return (y,)",
        ]
        return "".join(
            f"I1226 09:29:28.595000 13040 torch/a.py:1833] [{id_}] [__aot_graphs] {line}\n" for line in lines
        )

    log = (
        graph("0/0", "Forward graph 0", "relu")
        + graph("0/0", "Backward graph 0", "neg")
        + graph("0/0", "AFTER POST GRAD", "exp")
    )
    log += graph("1/0", "Forward graph 1", "relu") + graph("0/0", "AFTER POST GRAD", "neg")
    found = [(row.program, row.number, row.count) for row in logicmatch.passes(log, "aten.relu.default(x)")]
    assert found == [
        ("0/0", 1, 1),
        ("0/0", 2, 0),
        ("0/0 backward", 1, 0),
        ("0/0 backward", 2, 0),
        ("1/0", 1, 1),
    ]


def test_an_unreadable_dump_is_a_row_and_is_blamed_for_nothing(tmp_path):
    broken = relax("exp").replace("R.exp(v0)", "R.exp(v0")
    dumps = [relax("exp", "exp"), broken, relax("exp"), relax("exp")[:60]]
    (log := tmp_path / "log").write_text(
        tvm_log(*(("After", f"P{n}", text) for n, text in enumerate(dumps, 1)))
    )
    found = rows("relax.exp(x)", log)
    assert column(found, "count", "change") == [(2, None), (None, None), (1, None), (None, None)]
    assert ["error" in row for row in found] == [False, True, False, True]
    done = run("passes", "relax.exp(x)", log)
    assert (done.status, done.out.count("cannot be read"), "destroyed 1" in done.out) == (2, 2, True)
    assert [run("stats", log, "--pass", number).status for number in (1, 2, 3, "last")] == [0, 2, 0, 2]


def test_a_log_cut_anywhere_gives_rows_or_an_error():
    text = (LOGS / "mlir_both.log").read_text()
    for end in range(1, len(text), 97):
        assert run("passes", "-", stdin=text[:end]).status in (0, 2)


def test_prefixes_colours_and_line_ends_change_nothing():
    text = (LOGS / "mlir_both.log").read_text()
    dressed = "\ufeff" + "".join(f"2026-01-01T10:00:00.123Z \x1b[0m{line}\r\n" for line in text.splitlines())
    assert run("passes", "-", stdin=dressed) == run("passes", "-", stdin=text)


def test_dumps_under_a_scripts_own_titles_are_passes():
    log = f"first\n{relax('exp', 'exp')}after my fusion\n{relax('exp')}"
    assert [(row.title, row.count) for row in logicmatch.passes(log)] == [
        ("first", 2),
        ("after my fusion", 1),
    ]
    assert [op.line for op in logicmatch.load(log, pass_="last").ops] == [14]


HLO = "HloModule m\n\nENTRY e {\n  p = f32[] parameter(0)\n  ROOT n = f32[] negate(p)\n}\n"
MLIR = "func.func @f(%a: f32) {\n  %0 = math.exp %a : f32\n  return\n}\n"
FX = 'class GraphModule(torch.nn.Module):\n    def forward(self, x: "f32[2]"):\n        return (x,)\n'
PBTXT = 'node {\n  name: "x"\n  op: "Placeholder"\n}\n'
# The files in the order of running, each with its program, number and title.
FOLDERS = {
    "xla": (
        HLO,
        {
            "module_0001.jit_f.before_optimizations.txt": ("module_0001.jit_f", 0, "before_optimizations"),
            "module_0001.jit_f.0000.after_layout.after_algsimp.before_dce.txt": (
                "module_0001.jit_f",
                1,
                "algsimp",
            ),
            "module_0001.jit_f.cpu_after_optimizations.txt": (
                "module_0001.jit_f",
                2,
                "cpu_after_optimizations",
            ),
            "module_0002.jit_g.before_optimizations.txt": ("module_0002.jit_g", 0, "before_optimizations"),
        },
    ),
    "iree": (
        MLIR,
        {"m.2.abi.mlir": (None, 1, "abi"), "m.10.executable-targets.mlir": (None, 2, "executable-targets")},
    ),
    "dump_ir": (
        relax("exp"),
        {"999_FuseOps.py": (None, 1, "FuseOps"), "1000_FuseTIR.py": (None, 2, "FuseTIR")},
    ),
    "inductor": (
        FX,
        {
            "model__1_forward_4.2/fx_graph_readable.py": ("model__1_forward_4.2", 0, "fx_graph_readable"),
            "model__1_forward_4.2/fx_graph_transformed.py": (
                "model__1_forward_4.2",
                1,
                "fx_graph_transformed",
            ),
            "model__0_backward_7.10/fx_graph_readable.py": ("model__0_backward_7.10", 0, "fx_graph_readable"),
        },
    ),
    "grappler": (
        PBTXT,
        {
            f"{name}_140729185668168{repeat}.pbtxt": (f"graph {graph}", number, title)
            for graph, repeat in ((1, ""), (2, "_1"))
            for number, (name, title) in enumerate(
                [
                    ("before_MetaOptimizer_iteration_0", "input"),
                    ("after_MetaOptimizer_iteration_0_model_pruner", "model_pruner"),
                    ("after_MetaOptimizer_iteration_0_arithmetic_optimizer", "arithmetic_optimizer"),
                    ("after_MetaOptimizer_iteration_1_constant_folding", "constant_folding"),
                    ("after_MetaOptimizer", "MetaOptimizer"),
                ]
            )
        },
    ),
    "any": (
        onnx_text("x", "y", "y = Relu(x)"),
        {"2_fold.onnxtxt": (None, 1, "fold"), "10_fuse.onnxtxt": (None, 2, "fuse")},
    ),
}


@pytest.mark.parametrize("times", ["own", "of a copy"])
@pytest.mark.parametrize("producer", FOLDERS)
def test_a_folder_goes_in_the_order_of_running(tmp_path, producer, times):
    text, files = FOLDERS[producer]
    saved(tmp_path, {**dict.fromkeys(files, text), "notes.txt": "no dump"})
    for second, name in enumerate(files if times == "own" else sorted(files)):
        os.utime(tmp_path / name, (second, second))
    found = rows(tmp_path)
    assert column(found, "file") == [str(tmp_path / name) for name in files]
    assert column(found, "program", "pass", "title") == list(files.values())


@pytest.mark.parametrize(
    ("steps", "change"),
    [
        (["0000.p.after_algsimp.before_dce"], -1),
        (["0000.p.after_pipeline-start.before_dce"], 0),
        (["0007.p.after_algsimp.before_dce"], None),
        (["0000.p.after_cse.before_fusion", "0001.p.after_fusion.before_dce"], None),
    ],
)
def test_xla_is_blamed_only_for_a_pass_that_follows_the_last_dump(tmp_path, steps, change):
    later = {f"module_0001.f.{step}.txt": HLO.replace("negate", "abs") for step in steps}
    saved(tmp_path, {"module_0001.f.before_optimizations.txt": HLO, **later})
    assert column(rows("negate(x)", tmp_path), "change") == [None, change, *[0] * len(steps[1:])]
    assert ("the log does not show" in run("passes", "negate(x)", tmp_path).out) == (change != -1)


def test_mlirs_tree_of_files():
    found = rows("arith.addf(a, b)", LOGS / "mlir_tree")
    assert column(found, "title", "function", "count") == [
        ("CSEPass: cse", "main", 1),
        ("CSEPass: cse", "twice", 1),
        ("SymbolDCEPass: symbol-dce", None, 1),
    ]
    assert run("query", "arith.mulf(a, b)", LOGS / "mlir_tree", "--pass", 2, "--count").out == "2\n"


def test_a_pattern_that_looks_through_calls_sees_the_carried_functions():
    pattern = "arith.mulf(arith.addf(a, b), _)"
    assert column(rows(pattern, LOGS / "mlir_generic.log", "--inline"), "count") == [0, 1, 1]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--pass", "99"], "has passes 1 to 5"),
        (["--pass", "Normalise"], "Did you mean `Normalize`?"),
        (["--before", "1"], "does not show the program before pass 1"),
        (["--pass", "1", "--before", "2"], "exclude each other"),
        (["--pass", "1", "--program", "f"], "no program `f`"),
    ],
)
def test_a_pass_that_is_not_there(flags, words):
    done = run("stats", EXAMPLES / "mlp_passes.log", *flags)
    assert (done.status, words in done.err) == (2, True)


@pytest.mark.parametrize("truth", sorted(SAMPLES.glob("*.passes.json")), ids=lambda path: path.name)
def test_the_compilers_own_counts(truth):
    log = truth.with_name(truth.name.removesuffix(".passes.json"))
    listed, found = json.loads(truth.read_text())["passes"], rows(log)
    listed = [entry for index, entry in enumerate(listed) if entry.get("when") != "before" or not index]
    # What is no op here: functions, terminators, HLO's leaves, and the bodies of named linalg ops.
    unlisted = r"builtin\.module|.*\.(func|return|yield|br|cond_br|fail|\w*_?end|module_terminator)|parameter|constant"
    functions = {}
    for entry, row in zip(listed, found, strict=True):
        functions = (
            {**functions, entry["function"]: entry["ops"]} if "function" in entry else {"": entry["ops"]}
        )
        expected = sum(map(Counter, functions.values()), Counter())
        if "linalg.matmul" in expected:
            expected -= dict.fromkeys(["arith.addf", "arith.mulf"], expected["linalg.matmul"])
        ours, theirs = (
            {kind: n for kind, n in ops.items() if not re.fullmatch(unlisted, kind)}
            for ops in (row["ops"], expected)
        )
        assert ours == theirs, entry["title"]
        assert row["file"].endswith(entry.get("file", ""))


@pytest.mark.parametrize(("encoding", "size", "cause"), [("utf-16", None, "UTF-16"), ("utf-8", 0, "empty")])
def test_a_folders_unreadable_dump_is_a_row(tmp_path, encoding, size, cause):
    text = onnx_text("x", "y", "y = Relu(x)")
    (tmp_path / "1_input.txt").write_text(text)
    (tmp_path / "._1_input.onnx").write_bytes(b"\0\5\26\7")
    (tmp_path / "2_fuse.txt").write_bytes(text.encode(encoding)[:size])
    first, second = rows(tmp_path)
    assert first["ops"] == {"Relu": 1} and cause in second["error"]
    assert run("query", "Abs(x)", tmp_path, "--pass", "last").status == 2


@pytest.mark.parametrize(
    "words",
    [[], ["Relu(x)"], ["Abs(x)"], ["Relu(x)", "--infer"], ["Relu(x)", "--engine", "datalog"]],
    ids=" ".join,
)
def test_a_folders_graphs_are_freed_one_by_one(tmp_path, monkeypatch, words):
    for number in range(3):
        (tmp_path / f"{number}_pass.txt").write_text(onnx_text("x", f"y{number}", f"y{number} = Relu(x)"))
    graphs, alive, by_module = [], [], Search.by_module

    def watched(search, graph, *rest):
        alive.append(sum(earlier() is not None for earlier in graphs))
        graphs.append(weakref.ref(graph))
        return by_module(search, graph, *rest)

    monkeypatch.setattr(Search, "by_module", watched)
    gc.disable()
    try:
        assert len(rows(*words, tmp_path)) == 3
    finally:
        gc.enable()
    assert alive == [0, 0, 0]
