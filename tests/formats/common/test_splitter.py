"""The readers and `passes` divide a log at the same banners."""

import pytest

import logicmatch
from logicmatch.formats.common.logs.splitter import Excerpt, split
from logicmatch.formats.common.source import Source
from logicmatch.formats.mlir.banners import find_banners

FUNCTION = """func.func @f(%a: f32) -> f32 {
  %0 = arith.negf %a : f32
  return %0 : f32
}
"""


def log(*dumps):
    return "".join(
        f"// -----// IR Dump After P{number} (p{number}) //----- //\n{dump}"
        for number, dump in enumerate(dumps)
    )


@pytest.mark.parametrize("cut", [20, 40, 55, 70])
def test_a_banner_is_found_in_the_middle_of_a_cut_line(cut):
    text = log(FUNCTION, FUNCTION[:cut], FUNCTION)
    graph = logicmatch.load(text, partial=True)
    assert (len(graph.modules), list(graph.faults)) == (3, [1])
    assert [op.kind for op in logicmatch.load(text, pass_=3).ops] == ["arith.negf"]


def test_spans_and_banners_cover_the_log():
    source = Source("log", f"hello\n{log(FUNCTION, '', FUNCTION)}".encode())
    spans = split(source, find_banners)
    assert "".join(span.banner + source.text[span.start : span.end] for span in spans) == source.text
    assert [(span.first_line, span.last_line) for span in spans] == [(1, 1), (3, 6), (8, 7), (9, 12)]


def test_an_excerpt_keeps_the_line_numbers_of_its_log():
    source = Source("log", log(FUNCTION, FUNCTION, FUNCTION, FUNCTION).encode())
    excerpt = Excerpt(source, split(source, find_banners)[2::2])
    assert [op.line for op in logicmatch.load(excerpt).ops] == [8, 18]
    assert excerpt.lines[17] == source.lines[17]


def test_a_progress_bar_does_not_shift_the_compile_ids_of_torch():
    lines = [
        "TRACED GRAPH",
        " ===== Forward graph =====",
        " class GraphModule(torch.nn.Module):",
        '    def forward(self, x: "f32[2]"):',
        '        y: "f32[2]" = torch.ops.aten.relu.default(x)',
        "        return (y,)",
    ]
    text = "compiling\r\x1b[K\n" + "".join(
        f"I1226 09:29:28.595000 13040 torch/a.py:1833] [{frame}/0] [__aot_graphs] {line}\n"
        for frame in range(2)
        for line in lines
    )
    assert [row.program for row in logicmatch.passes(text)] == ["0/0", "1/0"]


def test_a_repeated_relax_function_keeps_its_packed_calls():
    module = """@I.ir_module
class Module:
    @R.function
    def main(x: R.Tensor((2,), dtype="float32")):
        y = R.call_pure_packed("kernel", x, sinfo_args=(R.Tensor((2,), dtype="float32"),))
        return y
"""
    graph = logicmatch.load(f"After Running Pass: A\n{module}After Running Pass: B\n{module}")
    assert [(one.module, one.name) for one in graph.definitions] == [(0, "kernel"), (1, "kernel")]
