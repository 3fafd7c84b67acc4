import pytest
from support import EXAMPLES, run

from logicmatch import LogicmatchError, load
from logicmatch.grappler import MatchingDirection, NodeStatus, OpTypePattern, SubGraphMatcher, matched_nodes

FUSED = '{"Relu", {"BiasAdd", {{"Conv2D"}, {"*"}}}}'
RESIDUAL = """
// {"AddV2", "sum", NodeStatus::kReplace, {
//    {"*", "skip", NodeStatus::kRemain},
//    {"BiasAdd", "biased", NodeStatus::kRemove, {
//       {"Conv2D", "conv", NodeStatus::kRemove, {
//          {"*", "skip", NodeStatus::kRemain}, {"*", "kernel", NodeStatus::Remain}}},
//       {"*", bias", NodeStatus::kRemain}}}}}
"""


def graph_def(*nodes):
    lines = [
        ("x", "Placeholder"),
        ("w", "Const"),
        ("b", "Const"),
        ("c", "Conv2D", "x", "w"),
        ("d", "BiasAdd", "c", "b"),
    ]
    inputs = lambda names: "".join(f' input: "{name}"' for name in names)  # noqa: E731
    text = "".join(
        f'node {{ name: "{name}" op: "{op}"{inputs(rest)} }}\n' for name, op, *rest in [*lines, *nodes]
    )
    return load(text + "versions { producer: 1 }\n")


def test_a_tree_with_leaves_that_ignore_their_inputs():
    assert len(list(matched_nodes(FUSED, graph_def(("r", "Relu", "d"))))) == 1
    assert not list(matched_nodes(FUSED, graph_def(("r", "Relu", "c"))))


@pytest.mark.parametrize("operands", [("x", "d"), ("d", "x")])
def test_the_residual_gives_its_labels_and_what_to_remove(operands):
    (found,) = matched_nodes(RESIDUAL, graph_def(("s", "AddV2", *operands)))
    assert found.nodes == {"sum": "s", "skip": "x", "biased": "d", "conv": "c", "kernel": "w", "bias": "b"}
    assert found.remove == {"c", "d"}


@pytest.mark.parametrize("other", [("n", "Neg", "c"), ("n", "NoOp", "^d")])
def test_an_outside_consumer_or_a_control_edge_stops_removal(other):
    assert not list(matched_nodes(RESIDUAL, graph_def(("s", "AddV2", "x", "d"), other)))


def test_a_label_is_one_node():
    assert not list(matched_nodes(RESIDUAL, graph_def(("s", "AddV2", "b", "d"))))


def test_preserved_nodes_are_not_removed():
    graph = graph_def(("s", "AddV2", "x", "d"))
    assert not list(matched_nodes(RESIDUAL, graph, nodes_to_preserve=["c"]))
    assert list(matched_nodes(RESIDUAL, graph, nodes_to_preserve=["s", "x"]))


def test_a_child_may_feed_through_any_port():
    graph = graph_def(("u", "Unique", "x"), ("n", "Neg", "u:1"))
    (found,) = matched_nodes('{"Neg|Abs", "n", {{"Unique", "u"}}}', graph)
    assert (found.nodes["u"], found.match["u"].name) == ("u", "u:1")


def test_following_outputs():
    graph = graph_def(("r", "Relu", "d"), ("t", "Tanh", "d"))
    users = [OpTypePattern("Relu", "r"), OpTypePattern("*", "other")]
    pattern = OpTypePattern("BiasAdd", "b", NodeStatus.kRemove, users)
    (found,) = matched_nodes(pattern, graph, direction=MatchingDirection.kFollowOutputs)
    assert found.nodes == {"b": "d", "r": "r", "other": "t"}
    assert len(list(matched_nodes('kFollowOutputs {"Conv2D", {{"BiasAdd", {{"*", "user"}}}}}', graph))) == 2


def test_several_roots_meet_at_their_labels():
    text = '{"Relu", "r", {{"BiasAdd", "b", NodeStatus::kRemove}}}, {"Tanh", "t", {{"*", "b"}}}'
    assert [
        found.remove for found in matched_nodes(text, graph_def(("r", "Relu", "d"), ("t", "Tanh", "d")))
    ] == [{"d"}]
    assert not list(matched_nodes(text, graph_def(("r", "Relu", "d"), ("t", "Tanh", "c"))))


def test_a_declaration_pasted_from_source_is_a_pattern_on_the_command_line():
    text = """// clang-format off
    utils::OpTypePattern fuse = {"Relu", "relu", NodeStatus::kReplace, {
      {"BiasAdd", "bias", NodeStatus::kRemove, {{"Conv2D", "conv", NodeStatus::kRemove}, {"*"}}}}};"""
    assert run("query", text, EXAMPLES / "outside_consumer.pb", "--count").out == "2\n"
    assert (
        run("query", text, EXAMPLES / "outside_consumer.pb", "-c", "--preserve", "safe1/Conv2D").out == "1\n"
    )


def test_a_matcher_is_asked_at_one_node():
    graph = graph_def(("s", "AddV2", "d", "x"), ("t", "AddV2", "x", "x"))
    matcher = SubGraphMatcher(graph)
    assert [op.name for op in graph.ops if matcher.GetMatchedNodes(RESIDUAL, op)] == ["s"]
    found = matcher.GetMatchedNodes(RESIDUAL, "s")
    assert found[:2] == next(matched_nodes(RESIDUAL, graph))[:2]
    assert matcher.GetMatchedNodes(RESIDUAL, "s", nodes_to_preserve=["c"]) is None
    assert matcher.GetMatchedNodes('{"BiasAdd", "b", {{"Conv2D"}, {"*"}}}', "d").nodes == {"b": "d"}
    with pytest.raises(LogicmatchError, match="no node `z`"):
        matcher.GetMatchedNodes(RESIDUAL, "z")


@pytest.mark.parametrize(
    ("nodes", "matched", "unmatched"),
    [
        ([("s", "AddV2", "x", "d")], "sxdcxwb", 0),
        ([("s", "AddV2", "x", "d"), ("n", "Neg", "c")], "sxdcxwb", 0),
        ([("s", "AddV2", "b", "d")], "sbdc", 3),
        ([("s", "AddV2", "x", "c")], "sx", 1),
        ([("s", "Sub", "x", "d")], "", 1),
    ],
)
def test_the_debug_string_shows_how_far_the_pattern_got(nodes, matched, unmatched):
    matcher = SubGraphMatcher(graph_def(*nodes))
    matcher.GetMatchedNodes(RESIDUAL, "s")
    text = matcher.DebugString()
    assert "".join(part[0] for part in text.split('name: "')[1:]) == matched
    assert text.count("Non-Matched-Node") == unmatched


def test_a_matcher_that_follows_outputs_and_one_with_like_roots():
    graph = graph_def(("r", "Relu", "d"), ("t", "Relu", "d"))
    matcher = SubGraphMatcher(graph, MatchingDirection.kFollowOutputs)
    pattern = OpTypePattern("BiasAdd", "b", children=[OpTypePattern("Relu"), OpTypePattern("Tanh")])
    assert matcher.GetMatchedNodes(pattern, "d") is None
    assert matcher.DebugString().endswith('{{name: "r" op: "Relu" input: "d", {}},{Non-Matched-Node},}}')
    assert pattern.DebugString() == (
        "{(op: BiasAdd, label: b), {{(op: Relu, label: ), {}},{(op: Tanh, label: ), {}},}}"
    )
    twins = '{"Relu", "one", {{"*", "in"}}}, {"Relu", "other", {{"*", "in"}}}'
    assert SubGraphMatcher(graph).GetMatchedNodes(twins, "t").nodes == {"in": "d", "one": "t", "other": "r"}
