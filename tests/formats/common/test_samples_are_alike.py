"""An op or a value differs from its sample only in its name, its place and its edges."""

import pytest
from support import DUMPS

import logicmatch

PATHS = sorted(path for suffix in ("pbtxt", "pb", "relay") for path in DUMPS.rglob(f"*.{suffix}"))


@pytest.mark.filterwarnings("ignore::logicmatch.LogicmatchWarning")
@pytest.mark.parametrize("path", PATHS, ids=lambda path: str(path.relative_to(DUMPS)))
def test_a_sample_says_all_that_its_copies_do(path):
    graph = logicmatch.load(path)
    dialect, (ops, values) = graph.dialect, graph.samples()

    def of_op(op):
        details = dialect.op_details and dialect.op_details(op)
        callees = [callee.name for callee in dialect.callees(op)]
        return repr(
            (op.kind, dict(op.attributes), details, callees, bool(op.writes), dialect.has_effects(op))
        )

    def of_value(value):
        return repr((value.type, value.is_arg, value.is_const, value.scalar, dict(graph.details(value))))

    assert list(map(of_op, ops)) == list(map(of_op, graph.ops))
    assert list(map(of_value, values)) == list(map(of_value, graph.values))
