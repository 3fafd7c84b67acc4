"""Caches, repeated heads, quantised products, experts, group norms and losses, and what only looks like them."""

import json
from collections import Counter

import pytest
from block_cases import EXPERTS, FOUND, GATES, INEXACT, MIXED, NOT_FOUND, ROUTED, block_graph, by_instances
from support import ROOT, named, onnx_graph

import logicmatch
from logicmatch.explaining.idioms import refuted
from logicmatch.meaning.program import Depth, meaning_of
from logicmatch.patterns.text.parsing import parse_pattern

EXPORTS = ROOT / "tests" / "dumps" / "blocks"
COUNTS = json.loads((EXPORTS / "counts.json").read_text(encoding="utf-8"))
BLOCKS = {row[0] for row in FOUND}
ONE_OF_EACH = {idiom: text for idiom, _, _, text in reversed(FOUND)}


@pytest.mark.parametrize(("idiom", "parts", "attributes", "text"), FOUND)
def test_a_block_is_found_once_with_its_parts_and_attributes(idiom, parts, attributes, text):
    graph = block_graph(text)
    (match,) = logicmatch.find(f"@{idiom}", graph)
    expected = dict(part.split("=") for part in ("y=y", *parts.split()))
    assert {part: match.bindings[part].name for part in expected} == expected
    assert len(list(logicmatch.find(f"ml.{idiom}(x, {attributes})", graph))) == 1


@pytest.mark.parametrize(("idiom", "text", "reason"), NOT_FOUND)
def test_a_lookalike_is_not_found(idiom, text, reason):
    graph = block_graph(text)
    assert not list(logicmatch.find(f"@{idiom}", graph))
    if reason:
        assert reason in str(logicmatch.explain(f"@{idiom}", graph))


@pytest.mark.parametrize("name", COUNTS)
def test_an_export_has_the_blocks_of_its_model(name):
    found = Counter(one.idiom for one in logicmatch.scan(logicmatch.load(EXPORTS / name)))
    assert {idiom: count for idiom, count in found.items() if idiom in BLOCKS} == COUNTS[name]


@pytest.mark.parametrize(("idiom", "text"), ONE_OF_EACH.items())
def test_the_engines_agree_and_the_instance_is_exact(idiom, text):
    pattern, graph = f"y = ml.{idiom}(x, exact=True)", block_graph(text)
    by_clingo, by_datalog = (
        named(logicmatch.find(pattern, graph, engine=one)) for one in ("clingo", "datalog")
    )
    assert by_clingo == by_datalog != []


@pytest.mark.parametrize(("idiom", "text"), INEXACT)
def test_a_block_of_which_the_dump_states_too_little_is_not_exact(idiom, text):
    (instance,) = logicmatch.scan(block_graph(text, infer=False), only=idiom)
    assert not instance.exact


def test_a_top_k_of_scores_of_any_rank_is_along_their_last_axis():
    text = (ROUTED + EXPERTS + GATES + MIXED).replace("x @", "unranked @").replace("Softmax", "Sigmoid")
    (instance,) = logicmatch.scan(block_graph(text, infer=False), only="moe")
    assert instance.exact


def test_a_group_norm_of_what_is_overwritten_half_way_is_none(tmp_path):
    text = (EXPORTS / "group_norm.fx.txt").read_text(encoding="utf-8")
    assert [one.idiom for one in logicmatch.scan(logicmatch.load(EXPORTS / "group_norm.fx.txt"))] == [
        "group_norm"
    ]
    (tmp_path / "in_place.fx.txt").write_text(text.replace("aten.relu.", "aten.relu_."), encoding="utf-8")
    assert not list(logicmatch.scan(logicmatch.load(tmp_path / "in_place.fx.txt")))


@pytest.mark.parametrize(("idiom", "text"), [(row[0], row[3]) for row in FOUND][::4])
def test_a_block_can_be_lifted(idiom, text):
    assert len(logicmatch.partition(f"@{idiom}", block_graph(text)).applied) == 1


def test_a_group_norm_is_no_layer_norm():
    for _, _, _, text in (row for row in FOUND if row[0] == "group_norm"):
        assert [one.idiom for one in logicmatch.scan(block_graph(text))] == ["group_norm"]


def test_a_repeat_of_a_cache_is_matched_through_the_attention():
    text = (
        "c = Concat(k2, k3 @ W, axis=2); r = Reshape(Expand(Unsqueeze(c, [2]), [4, 2, 2, 8, 4]), [4, 4, 8, 4]); "
        "y = Softmax(q @ Transpose(r, perm=[0, 1, 3, 2])) @ r"
    )
    (match,) = logicmatch.find("ml.attention(q, ml.repeat_kv(ml.kv_cache(x, cache)), _)", block_graph(text))
    assert match.bindings["cache"].name == "k2"


@pytest.mark.parametrize(
    ("idiom", "text"), [(row[0], row[3]) for row in FOUND if "GroupNorm" not in row[3]][::3]
)
def test_a_rewrite_is_skipped_with_a_reason(idiom, text):
    outcome = logicmatch.rewrite(f"y = ml.{idiom}(x, ..., **rest); replace(y, Relu(x))", block_graph(text))
    assert not outcome.applied
    assert len(outcome.skipped) == 1


@pytest.mark.parametrize(("groups", "count"), [(2, 1), (4, 0)])
@pytest.mark.parametrize(
    "text", ["h = Conv(image, Filters); {}", "h = Conv(image, Filters) + past; {}; y = n * G"]
)
def test_a_weight_tells_the_channels_where_the_dump_has_no_types(text, groups, count):
    graph = block_graph(text.format(by_instances(groups).replace("image", "h")), infer=False)
    assert len(list(logicmatch.scan(graph, only="group_norm"))) == count


def test_a_part_that_an_op_casts_is_the_dumps_own_value():
    (match,) = logicmatch.find("@dequant_matmul", logicmatch.load(EXPORTS / "widened.relax"))
    assert match.bindings["x"].name == "x"


def test_the_steps_through_an_expert_are_held_to_be_alike_in_like_layers():
    (text,) = (text for _, _, attributes, text in FOUND if attributes == "weights_input=1")
    meaning = meaning_of(block_graph(text), Depth.COUNTS)
    meaning.include("idioms/drift.lp")
    carried = {what for _, what, _, _ in meaning.rows("carried", 4)}
    assert carried >= {("to_top",), ("to_expert",), ("from_expert",)}


def test_a_group_norm_in_one_op_that_has_one_group_is_a_near_miss():
    graph = onnx_graph("float[2,4,3] x, w, b", "y", "y = GroupNormalization <num_groups = 1> (x, w, b)")
    (miss,) = refuted(parse_pattern("@group_norm"), graph)
    assert [op.name for op in miss.ops] == ["y"]
