from mlir_rows import load

from logicmatch.views.repeats import without_repeats


def dump(*kinds):
    functions = [f"func.func @f{n}(%a: f32) {{\n  %0 = {kind} %a : f32\n}}\n" for n, kind in enumerate(kinds)]
    return f"// -----// IR Dump After A //----- //\nmodule {{\n{''.join(functions)}}}\n"


def test_each_distinct_function_is_kept_once_with_the_places_of_its_copies():
    graph = load(dump("math.exp", "math.sin") + dump("math.exp", "math.cos"))
    view, copies = without_repeats(graph)
    assert [(op.kind, op.line) for op in view.ops] == [("math.exp", 4), ("math.sin", 7), ("math.cos", 16)]
    places = [[(function.module, below) for function, below in own] for own in copies.values()]
    assert places == [[(0, 0), (1, 9)], [(0, 0)], [(1, 0)]]
    assert [op.line for op in graph.ops] == [4, 7, 13, 16]


def test_there_is_no_view_where_nothing_repeats():
    assert without_repeats(load(dump("math.exp") + dump("math.sin"))) is None
