"""What ONNX's ops mean beyond their edges."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from functools import partial

from logicmatch.formats.common.details import details_of
from logicmatch.formats.common.source import Source
from logicmatch.formats.onnx import details, node_types
from logicmatch.formats.onnx.attributes import GRAPH, canonical_domain
from logicmatch.ir.dialect import Callee, Dialect, Location
from logicmatch.ir.parts import Op

# Before this, every initializer is listed among the inputs, and cannot be fed for all that.
FIRST_IR_WITH_DEFAULTS = 4

_RESHAPES = frozenset({"Reshape", "Flatten", "Squeeze", "Unsqueeze"})
_FRAME = re.compile(r'File "([^"]+)", line (\d+)')
_QUOTED = re.compile(r"'([^']*)'")


def kind_of(domain: str, op_type: str) -> str:
    return f"{domain}.{op_type}" if canonical_domain(domain) else op_type


def function_name(domain: str, name: str, overload: str) -> str:
    """A function's name with its overload, as ONNX's text syntax writes it."""
    return f"{kind_of(domain, name)}:{overload}" if overload else str(kind_of(domain, name))


def dialect_for(functions: Collection[str], source: Source, opsets: Mapping[str, int]) -> Dialect:
    return Dialect(
        _RESHAPES,
        callees=partial(_callees, functions),
        location=_location,
        trims_operands=True,
        result_types=node_types.result_types,
        details=details_of,
        op_details=partial(details.of_op, source, opsets),
        region_keys=_region_keys,
    )


def _region_keys(op: Op) -> list[str]:
    own = (one for one in getattr(op.origin, "attribute", ()) if not one.ref_attr_name)
    return [one.name for one in own for _ in range(1 if one.type == GRAPH else len(one.graphs))]


def _callees(functions: Collection[str], op: Op) -> list[Callee]:
    node = op.origin if functions else None
    name = "" if node is None else function_name(node.domain, node.op_type, node.overload)
    return [Callee(name, op.operands)] if name in functions else []


def _location(op: Op) -> Location | None:
    """torch's exporter notes the module and the stack in a node's metadata; its older one, in the name."""
    node = op.origin
    if node is None or not (node.name or node.metadata_props):
        return None
    notes, name = {entry.key: str(entry.value) for entry in node.metadata_props}, str(node.name)
    frames = _FRAME.findall(notes.get("pkg.torch.onnx.stack_trace", ""))
    # The last of the name scopes is the op's own.
    modules = _QUOTED.findall(notes.get("pkg.torch.onnx.name_scopes", ""))[:-1]
    scope = modules[-1] if modules else name.rpartition("/")[0].lstrip("/")
    return Location(":".join(frames[-1]) if frames else "", scope, name)
