"""The rows of aten.lp, inductor.lp and torch.lp against PyTorch's own schemas and functions."""

import inspect
import operator
import re
from functools import reduce

import pytest

torch = pytest.importorskip("torch")
pytest.importorskip("torch._inductor.inductor_prims")
pytest.importorskip("torch.ao.quantization.fx._decomposed")

from interpreter import rows  # noqa: E402

from logicmatch.facts import library  # noqa: E402
from logicmatch.meaning.dialects import SHARED  # noqa: E402

OWN = [f"vocabulary/{name}.lp" for name in ("aten", "inductor", "torch")]
FILES, TEXT = [*SHARED, *OWN], "".join(map(library.encoding, OWN))
TAKES = rows(FILES, "aten_takes", 2)
ALIASES = dict(rows(FILES, "alias", 2))
OWNERS = {"torch": torch, "Tensor": torch.Tensor, "operator": operator}


def names_in_rows(kind):
    return {position: name for row, (position, name) in TAKES if row == ALIASES.get(kind, kind)}


@pytest.mark.parametrize(
    "kind", sorted(set(re.findall(r'"((?:aten|prims|mkl|mkldnn|quantized_decomposed)\.\w+\.\w+)"', TEXT)))
)
def test_an_op_has_its_arguments_where_torch_mlir_puts_them(kind):
    schema = reduce(getattr, kind.split("."), torch.ops)._schema
    declared = dict(enumerate(argument.name for argument in schema.arguments))
    assert {at: name for at, name in names_in_rows(kind).items() if declared.get(at, name) != name} == {}


@pytest.mark.parametrize("kind", sorted(set(re.findall(r'"((?:torch|Tensor|operator)\.[\w.]*\w)"', TEXT))))
def test_a_python_function_exists_and_has_these_arguments(kind):
    owner, *path = kind.split(".")
    function = reduce(getattr, path, OWNERS[owner])
    if kind.startswith("torch.nn.functional."):
        declared = dict(enumerate(inspect.signature(function).parameters))
        assert names_in_rows(kind).items() <= declared.items()
