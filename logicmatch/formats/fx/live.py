"""PyTorch's own objects as dumps, without importing it."""

from __future__ import annotations

from functools import partial
from inspect import signature
from typing import Any

from logicmatch.formats.common.source import Source


def to_source(obj: Any) -> Source | None:
    """The text of an `ExportedProgram`, a `GraphModule` or an `fx.Graph`; else None."""
    classes = {base.__name__ for base in type(obj).__mro__ if base.__module__.startswith("torch.")}
    if "ExportedProgram" in classes:
        text = str(obj)
    elif "GraphModule" in classes or ("Graph" in classes and hasattr(obj, "python_code")):
        # Named so that it is known for generated code even when it has no types and no ops.
        text = f"class GraphModule(torch.nn.Module):\n{_code(obj, is_module='GraphModule' in classes)}"
    else:
        return None
    return Source(f"<{type(obj).__name__}>", f"{text}\n".encode())


def _code(obj: Any, is_module: bool) -> str:
    """A live graph's code from `def forward` on, with its nodes' types, and its subgraphs if it has an owner."""
    owner = obj if is_module else obj.owning_module
    if owner is not None and (is_module or getattr(owner, "graph", None) is obj):
        printed = partial(owner.print_readable, print_output=False)
    else:
        printed = partial(obj.python_code, "self", verbose=True)
    has_strides = "include_stride" in signature(printed).parameters
    code = printed(include_stride=True, include_device=True) if has_strides else printed()
    text: str = getattr(code, "src", code)
    return text[text.rfind("\n", 0, text.find("def forward(")) + 1 :]
