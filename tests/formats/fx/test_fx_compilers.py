"""FX as vLLM and Inductor write it: keywords, wrapped kernels, custom writes, traces, and all that `diff` must see."""

import json

import clingo
import pytest
from mutations import unseen_changes
from support import DUMPS, named, run
from test_fx import CODE, EXPORTED, LISTING, PROGRAM, pt2

import logicmatch
from logicmatch import PatternError, find, load, parse_pattern
from logicmatch.facts.of_graph import facts_text
from logicmatch.querying.encoding import encode
from logicmatch.querying.undecided import undecided

WRAPPED = """\
class GraphModule(torch.nn.Module):
    def forward(self, s0: "Sym(s0)", x: "bf16[s0, 8][8, 1]cuda:0", w: "f32[8][1]cuda:0", buf: "bf16[s0, 8][8, 1]cuda:0"):
        neg: "bf16[s0, 8][8, 1]cuda:0" = torch.ops.aten.neg.default(x)
        at = torch.ops.higher_order.auto_functionalized(torch.ops._C.norm.default, result = buf, input = neg, weight = w)
        normed: "bf16[s0, 8][8, 1]cuda:0" = at[1];  at = None
        to = torch.ops.higher_order.auto_functionalized_v2(torch.ops._C.scale.default, input = normed, _all_bases = [x, neg])
        scaled: "bf16[s0, 8][8, 1]cuda:0" = to[1];  to = None
        kernel = torch.ops.higher_order.triton_kernel_wrapper_functional(grid = [(s0, 1)], kwargs = {'in_ptr': scaled, 'n': 4})
        part = scaled[slice(None, s0, 2)]
        full = torch.ops.aten.full.default([2], 1.5, device = device(type='cuda', index=0), dtype = torch.float16)
        gelu = torch.ops.aten.gelu.default(part, approximate = 'tanh')
        return (None, gelu, kernel, full)
"""  # noqa: E501
FIRST, SECOND = "higher_order.auto_functionalized", "higher_order.auto_functionalized_v2"


@pytest.mark.parametrize("engine", ["clingo", "datalog"])
@pytest.mark.parametrize("saved", [False, True])
@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("_(_C.norm.default, r, ...)", [{"r": "buf"}]),
        ("_(torch.ops._C.norm.default | '_C.scale.default', r, ...)", [{"r": "buf"}, {"r": "normed"}]),
        (f"{SECOND}(_C.norm.default, ...)", []),
        (f"{FIRST}(..., input=x, weight=w); assert dtype(x) != dtype(w)", [{"x": "neg", "w": "w"}]),
        (f"{FIRST}(..., input=x)", [{"x": "neg"}]),
        (f"{FIRST}(..., input=aten.neg.default(x))", [{"x": "x"}]),
        (f"{FIRST}(..., weight=aten.neg.default(x))", []),
        (f"{FIRST}(..., input=through(x, aten.neg.default)); assert is_arg(x)", [{"x": "x"}]),
        (f"{FIRST}(..., input=aten.abs.default(x) | aten.neg.default(x))", [{"x": "x"}]),
        (f"_, y = {FIRST}(...); {SECOND}(..., input=y)", [{"y": "normed"}]),
        (f"{SECOND}(..., _all_bases=[a, b])", [{"a": "x", "b": "neg"}]),
        (f"{SECOND}(..., _all_bases=[a])", []),
        (f"{FIRST}(..., input=v); {SECOND}(..., input=v)", []),
        ("y = aten.neg.default(_); assert exists(_(..., input=y))", [{"y": "neg"}]),
        ("y = aten.neg.default(_); assert exists(_(..., weight=y))", []),
        ('aten.neg.default(x); assert detail(x, "device") == "cuda:0"', [{"x": "x"}]),
        ('aten.neg.default(x); assert detail(x, "strides")[-1] != 1 or detail(x, "no") != 1', []),
    ],
)
def test_keywords_kernels_and_details(pattern, expected, saved, engine):
    graph = load(facts_text(load(WRAPPED)) if saved else WRAPPED)
    assert named(find(pattern, graph, engine=engine)) == expected


@pytest.mark.parametrize("answer_sets", [False, True])
def test_the_printed_program_follows_keywords(answer_sets):
    pattern = f"{SECOND}(..., _all_bases=[_, through(x, aten.neg.default)]); assert is_arg(x)"
    graph = load(WRAPPED)
    for program in (
        encode(pattern, graph, answer_sets=answer_sets),
        encode(pattern, answer_sets=answer_sets) + facts_text(graph),
    ):
        control, models = clingo.Control(["0"]), []
        control.add(program)
        control.ground()
        control.solve(on_model=lambda model, models=models: models.append(str(model)))
        assert len(models) == 1 and '("x","x")' in models[0]


def test_strides_that_a_form_does_not_print_are_undecided():
    graph = graph_of('y: "f32[4]" = @aten.neg.default(x)', "return (y,)")
    pattern = 'aten.neg.default(x); assert not detail(x, "strides") == (1,)'
    assert not list(find(pattern, graph))
    assert "does not state the strides of `x`" in undecided(pattern, graph).warning()


def test_a_literal_that_is_nearly_whole_is_not_whole():
    graph = graph_of("y = @aten.mul.Tensor(x, 1.00000001)", "return (y,)")
    assert [len(list(find(f"aten.mul.Tensor(x, {number})", graph))) for number in (1, 1.00000001)] == [0, 1]


@pytest.mark.parametrize("condition", ["", "assert not is_const(x);"])
def test_a_replacement_reads_and_passes_values_by_keyword(condition):
    rule = f"_, y = {FIRST}(..., input=x, weight=w); {condition} replace(y, my.norm(x, gain=w))"
    graph = logicmatch.rewrite(rule, load(WRAPPED), as_facts=True).graph
    assert named(find("my.norm(x, _, gain=w)", graph)) == [{"x": "neg", "w": "w"}]


def test_a_keyword_that_cannot_take_a_value_is_refused():
    with pytest.raises(PatternError, match="inside a choice"):
        parse_pattern("aten.relu.default(optional(my.op(x, bias=b))); assert is_arg(b)")
    with pytest.raises(PatternError, match="expected a literal"):
        parse_pattern("Concat(x, axis=Relu(x))")


def test_explain_says_what_the_keyword_holds():
    explained = str(logicmatch.explain(f"{FIRST}(..., weight=aten.neg.default(x))", load(WRAPPED)))
    assert "`weight` is `w`, and the pattern wants `neg`" in explained


@pytest.mark.parametrize(
    ("old", "new", "differs"),
    [
        ("neg: ", "neg: ", False),
        ("input = neg, weight = w", "weight = w, input = neg", False),
        ("normed", "other", False),
        ("s0", "s7", False),
        ("[8, 1]cuda:0", "", False),
        ("input = neg, weight = w", "input = w, weight = neg", True),
        ("_C.norm", "_C.rotate", True),
        ("(None, gelu, ", "(gelu, None, ", True),
    ],
)
def test_diff_sees_meaning_and_no_spelling(old, new, differs):
    assert bool(logicmatch.diff(load(WRAPPED), load(WRAPPED.replace(old, new)))) == differs


def graph_of(*lines):
    body = "".join(f"    {line}\n" for line in lines)
    return load(f'def forward(self, x: "f32[4]", w: "f32[4]"):\n{body}'.replace("@", "torch.ops."))


def test_diff_keeps_the_order_of_draws_and_of_reads_around_a_custom_write():
    for first, second in (
        ("p = @aten.rand_like.default(x)", "q = @aten.rand_like.default(w)"),
        ("p = @aten.sin.default(x); q = p", "bump = @kern.bump.default(x)"),
    ):
        old, new = (graph_of(*lines, "return (p, q)") for lines in ((first, second), (second, first)))
        assert logicmatch.diff(old, new).changes


@pytest.mark.parametrize(
    ("lines", "written"),
    [
        (["y = @kern.bump.default(x, 2, out = w)", "return (x,)"], ["x", "w"]),
        (["y = @kern.bump.default(x)", "z = y[0]", "return (x,)"], ["x"]),
        (["y = @kern.bump.default(x)", "z = y[0]", "return (z,)"], []),
        (
            ["y = @kern.f.default(x)", "a = @aten.neg.default(x)", "b = @aten.neg.default(y)", "return (b,)"],
            [],
        ),
        (["y = @aten.sin.default(x)", "return (x,)"], []),
    ],
)
def test_a_custom_op_whose_result_nothing_reads_may_write(lines, written):
    assert [value.name for value in graph_of(*lines).ops[0].writes] == written


def test_a_weight_that_the_program_changes_or_does_not_show_is_undecided():
    pattern = "aten.add.Tensor(w, 1); assert not all(value(w) == 1)"
    mutated = load(DUMPS / "fx/parameter_mutation.pt2")
    assert not list(find(pattern, mutated))
    assert "the program itself changes `p_w`" in undecided(pattern, mutated).warning()
    assert not logicmatch.diff(mutated, load(DUMPS / "fx/parameter_mutation.pt2"))
    printed = load(WITH_A_WEIGHT)
    assert not list(find(pattern, printed)) and undecided(pattern, printed)
    assert logicmatch.diff(printed, printed).uncompared
    assert not logicmatch.diff(printed, printed, weights=False)


WITH_A_WEIGHT = """\
ExportedProgram:
    class GraphModule(torch.nn.Module):
        def forward(self, p_w: "f32[4]", b_n: "f32[4]", x: "f32[2*s3, s1]"):
            add: "f32[4]" = torch.ops.aten.add.Tensor(p_w, 1)
            return (add, x)

Graph signature:
    # inputs
    p_w: PARAMETER target='w'
    b_n: BUFFER target='n' persistent=True
    x: USER_INPUT

    # outputs
    add: BUFFER_MUTATION target='n'
    x: USER_OUTPUT

Range constraints: {2*s3: VR[4, 16], s3: VR[2, 8], s1: VR[0, int_oo]}
"""
# Comments, releases, headings, symbols, the names that are defined, and the names of weights.
SKIPPED = (
    r"^ *#.*|;  .*|^ *class .*|^ *def forward\(self|^ExportedProgram|^Graph signature|^Range constraints"
    r"|\b[su]\d+\b|^ *%?\w+(?=:| =| :)|(?<=, )\w+(?=: \")|target='[\w.]+'|placeholder\[target=\w+|self\.\w+"
)


@pytest.mark.parametrize(
    "text",
    [WRAPPED, CODE, LISTING, EXPORTED, WITH_A_WEIGHT],
    ids=["wrapped", "code", "listing", "cond", "weight"],
)
def test_diff_sees_every_changed_token(text):
    assert unseen_changes(text, SKIPPED, 3000) == []


@pytest.mark.parametrize(
    "change",
    [
        lambda program: program["range_constraints"]["s0"].update(max_val=8),
        lambda program: program["graph_module"]["graph"]["tensor_values"]["x"].update(
            strides=[{"as_int": 2}]
        ),
    ],
)
def test_diff_sees_an_archives_ranges_and_strides(change):
    program = json.loads(PROGRAM)
    program["graph_module"]["graph"]["tensor_values"]["x"]["strides"] = [{"as_int": 1}]
    old = load(pt2(json.dumps(program)))
    change(program)
    assert logicmatch.diff(old, load(pt2(json.dumps(program)))).changes


def record(name, kind, frame=0):
    head = (
        {name: {}}
        if name.startswith(("aot", "dynamo"))
        else {"artifact": {"name": name, "encoding": "string"}}
    )
    head |= {"frame_id": frame, "frame_compile_id": 0, "attempt": 0, "has_payload": "0f"}
    body = ["class GraphModule(torch.nn.Module):", '    def forward(self, x: "f32[2]"):']
    body += [f'        y: "f32[2]" = torch.ops.aten.{kind}.default(x)', "        return (y,)"]
    payload = "".join(f"\t{line}\n" for line in (body if kind else ["{", '"ph": "B"', "}"]))
    return f"V0101 10:00:00.000000 7 torch/_dynamo/utils.py:1] {json.dumps(head)}\n{payload}"


def test_passes_follows_a_trace_folder(tmp_path):
    records = [("dynamo_output_graph", "relu"), ("chromium_event", ""), ("aot_forward_graph", "relu")]
    records += [("aot_backward_graph", "neg"), ("inductor_post_grad_graph", "exp")]
    records += [
        ("inductor_post_grad_graph", "neg"),
        ("dynamo_output_graph", "relu"),
        ("dynamo_output_graph", "exp", 1),
    ]
    log = tmp_path / "dedicated_log_torch_trace_a.log"
    log.write_text("".join(record(*one) for one in records))
    rows = logicmatch.passes(tmp_path, "aten.relu.default(x)")
    assert [(row.program.partition(" ")[2], row.title, row.count) for row in rows] == [
        ("0/0", "input", 1),
        ("0/0", "aot_forward_graph", 1),
        ("0/0", "inductor_post_grad_graph", 0),
        ("0/0 backward", "aot_backward_graph", 0),
        ("0/0 backward", "inductor_post_grad_graph", 0),
        ("0/0 #2", "input", 1),
        ("1/0", "input", 0),
    ]
    assert load(log).modules[:2] == ["dynamo_output_graph", "aot_forward_graph"]
    log.write_text(log.read_text().removesuffix("\t        return (y,)\n"))
    assert run("passes", "aten.relu.default(x)", tmp_path).status == 2
