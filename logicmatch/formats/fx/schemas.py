"""What PyTorch's registry says of each ATen op. scripts/make_torch_schemas.py writes the tables."""

from __future__ import annotations

import json
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any, NamedTuple

from logicmatch.ir.parts import Attribute

# The traits: a result may share memory with the first operand, or with any; it draws random numbers; it
# is there only for what it does.
VIEWS_FIRST, VIEWS_ANY, RANDOM, NO_RESULT = "views_first", "views_any", "random", "no_result"

# These update their running statistics, though their schemas do not say so.
_NORMS = re.compile(
    r"(?:aten|torch|torch\.nn\.functional)\.((?:(?:native_|cudnn_|miopen_)?batch|instance)_norm"
    r"|_batch_norm_impl_index|batch_norm_(?:update_stats|gather_stats(?:_with_counts)?))(?:\.default)?"
)
_FUNCTIONAL_NORM = ("input", "running_mean", "running_var", "weight", "bias", "training")


class Schema(NamedTuple):
    """The signature of an ATen op. `result_count` is 0 for an op that gives a list."""

    positional: list[str]
    defaults: Mapping[str, Attribute]
    written: list[str]
    result_count: int


@lru_cache(maxsize=4096)
def find(kind: str) -> Schema | None:
    if kind not in _table("schemas.json"):
        return None
    positional, defaults, written, result_count = _table("schemas.json")[kind]
    plain = {name: tuple(value) if isinstance(value, list) else value for name, value in defaults.items()}
    return Schema(positional.split(), plain, written.split(), result_count)


@cache
def kinds_without_dots() -> Mapping[str, str]:
    """Each ATen op, by its name with `_` for `.`."""
    return {kind.replace(".", "_"): kind for kind in _table("schemas.json")}


def statistics_written(kind: str, arguments: Sequence[Any], keywords: Mapping[str, Any]) -> list[Any]:
    """The arguments that a norm updates, unless it is plain that it does not train."""
    found = _NORMS.fullmatch(kind) if "_norm" in kind else None
    schema = found and find(f"aten.{found[1]}.default")
    if not schema:
        return []
    names = _FUNCTIONAL_NORM if "functional" in kind else schema.positional
    given = {**dict(zip(names, arguments, strict=False)), **keywords}
    trains = given.get("training", given.get("use_input_stats", not kind.endswith("functional.batch_norm")))
    return [given.get("running_mean"), given.get("running_var")] if trains else []


def traits(kind: str) -> Collection[str]:
    """The traits that any overload of an op has, which is the safe side."""
    found: list[str] = _table("traits.json").get(".".join(kind.split(".")[:2]), [])
    return found


@cache
def _table(name: str) -> Any:
    return json.loads(files(__package__).joinpath(name).read_bytes())
