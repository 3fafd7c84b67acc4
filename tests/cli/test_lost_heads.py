"""`passes` reports a log whose first dump lost its head, whatever stands below it."""

import pytest
from support import EXAMPLES, run

PREFIX = "V0101 12:00:00.000000 1 torch/_dynamo/output_graph.py:1] [0/0] [__graph_code] "
GRAPH = """TRACED GRAPH
 ===== __compiled_fn_1 =====
 lazy.py class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[4]"):
        a: "f32[4]" = torch.sin(x)
        b: "f32[4]" = torch.cos(a)
        return (b,)

"""
TORCH = [PREFIX + line for line in (GRAPH * 2).splitlines(keepends=True)]
RELAX = (EXAMPLES / "mlp_passes.log").read_text().splitlines(keepends=True)


@pytest.mark.parametrize(("lines", "lost"), [(TORCH, 4), (TORCH, 5), (RELAX, 6), (RELAX, 12)])
def test_a_lost_head_is_an_error(lines, lost):
    assert run("passes", "-", stdin="".join(lines)).status == 0
    done = run("passes", "-", stdin="".join(lines[lost:]))
    assert (done.status, "first lines are missing" in done.err) == (2, True)
