"""Fills a skeleton with sizes, attributes and numbers, op by op. An op is drawn again until it runs."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from random import Random
from typing import Any

from onnx import AttributeProto, helper

from logicmatch.formats.onnx.tensors import CODES
from logicmatch.formats.onnx.write.literals import Signature
from logicmatch.patterns.model import Apply, Expression, Label, Literal, Reference, mentioned, parts
from logicmatch.rule_testing import onnx_models
from logicmatch.rule_testing.conditions import Tensor, fails, worked_out
from logicmatch.rule_testing.mending import mended
from logicmatch.rule_testing.numbers import Numbers, Shape, examples, held, known_items, seeds_of
from logicmatch.rule_testing.onnx_models import MisfitError, Node
from logicmatch.rule_testing.samples import Key, Miss, Request, Sample
from logicmatch.rule_testing.skeletons import DTYPE_KEYS, Site, signature

_ATTEMPTS, _ATTEMPTS_A_HOLD, _LAST_HELD_ATTEMPT = 48, 12, 36
_NO_KERNEL = "NOT_IMPLEMENTED : Could not find an implementation"
_UNMET = "the conditions were never met"


class Drawing:
    """One try at a graph."""

    def __init__(self, request: Request) -> None:
        self._request, self._skeleton, self._random = request, request.skeleton, Random(request.seed)
        self._numbers = Numbers(self._random, list(dict.fromkeys(_literals(self._skeleton.tests))))
        self._tests: dict[Label, list[Expression]] = {}
        for test in self._skeleton.tests:
            for label in mentioned(test):
                self._tests.setdefault(label, []).append(test)
        self._bound: dict[Label, Any] = {}
        self._draws: dict[Key, Any] = {}
        self._nodes: list[Node] = []

    def sample(self) -> Sample | Miss:
        for site in self._skeleton.sites:
            try:
                self._add(site)
            except MisfitError as fault:
                return Miss(len(self._nodes), site.step, str(fault))
        outputs, names = self._outputs(), self._names()
        try:
            model = onnx_models.whole_model(self._nodes, self._skeleton.opset, self._bound, outputs, names)
        except MisfitError as fault:
            return Miss(len(self._nodes), None, str(fault))
        return Sample(self._skeleton, self._draws, names, model, self._request.has_readers)

    def _add(self, site: Site) -> None:
        request, random, found = self._request, self._random, signature(site.kind, self._skeleton.opset)
        assert found
        keys: list[Key] = [
            label for label in dict.fromkeys(site.operands) if label and label not in self._bound
        ]
        keys += [
            (site.step, name)
            for name in found.attributes
            if not isinstance(site.attributes.get(name), Literal)
        ]
        # One draw is held across the retries, which would otherwise end in the easiest case.
        hold = request.redraw if request.like else random.choice([*keys, None])
        draws: dict[Key, Any] = {}
        nearest: dict[Key, Any] = {}  # the last draws that ran, but gave a result that a condition rules out
        fault = MisfitError(_UNMET)
        for attempt in range(_ATTEMPTS if keys or len(found.result_counts) > 1 else 1):
            hold = hold if attempt < _LAST_HELD_ATTEMPT else None
            loosened = min(attempt / 8, 0.5 if attempt < _LAST_HELD_ATTEMPT else 0.9)
            kept = {
                key: request.like[key]
                for key in keys
                if key in request.like and key != hold and random.random() >= loosened
            }
            if nearest and (free := [key for key in nearest if key != hold]) and attempt < _LAST_HELD_ATTEMPT:
                changed = random.choice(free)
                kept = {key: value for key, value in nearest.items() if key != changed}
            elif hold in draws and attempt % _ATTEMPTS_A_HOLD:
                kept[hold] = draws[hold]
            draws, bound = {}, dict(self._bound)
            try:
                node = self._node(site, found, kept | request.fixed, hold, draws, bound)
                arrays = onnx_models.results_of(node, self._skeleton.opset, bound)
                bound |= zip(node.results, map(Tensor, arrays), strict=True)
                nearest = draws
                for label in node.results:
                    self._require(label, bound)
            except MisfitError as misfit:
                fault = misfit
                if _NO_KERNEL in str(misfit):
                    break
            else:
                self._bound, self._draws = bound, self._draws | draws
                self._nodes.append(node)
                return
        raise fault

    def _node(
        self,
        site: Site,
        found: Signature,
        kept: dict[Key, Any],
        hold: Key | None,
        draws: dict[Key, Any],
        bound: dict[Label, Any],
    ) -> Node:
        """Draws an op's new operands and its attributes, and adds them to `draws` and `bound`."""
        seed = self._random.choice(seeds_of(site.kind))
        sizes: dict[int, int] | None = {} if self._random.random() < 0.5 else None
        for slot, label in enumerate(site.operands):
            seeded = seed.shapes[slot] if slot < len(seed.shapes) else None
            if label in kept and label not in bound:
                array, is_const = kept[label]
                bound[label] = draws[label] = Tensor(held(array, self._skeleton.dtypes[label]), is_const)
            elif label and label not in bound:
                bound[label] = self._operand(site, found, slot, seeded, sizes, bound)
                draws[label] = bound[label] = mended(
                    label, self._tests.get(label, ()), bound, self._numbers, self._random
                )
            if label in draws:
                self._require(label, bound)
            if label and seeded and sizes is not None:
                sizes |= dict(zip(seeded, bound[label].array.shape, strict=False)) | sizes
        results = self._results(site, found)
        attributes = {}
        value: Any
        for name in found.attributes:
            key, written = (site.step, name), site.attributes.get(name)
            default = _default(site.kind, self._skeleton.opset, name)
            if name in DTYPE_KEYS and (written or name in found.required or name == "dtype"):
                value = CODES[self._skeleton.dtypes[site.results[0]]]
            elif written and (value := self._dictated(written, bound)) is not None:
                # A rule may be wrong only where the default is left out, or only where it is stated.
                is_omitted = (
                    kept[key] is None if key in kept else self._request.plain or self._random.random() < 0.5
                )
                value = draws[key] = None if value == default and is_omitted else value
            elif key in kept:
                value = draws[key] = kept[key]
            else:
                chance = (
                    0 if self._request.plain else 0.7 if written else 0.5 if name in seed.settings else 0.12
                )
                is_stated = key == hold or name in found.required or self._random.random() < chance
                is_stated |= bool(written) and default is None
                value = draws[key] = (
                    self._attribute(site, found, name, len(results), bound) if is_stated else None
                )
            if value is not None:
                attributes[name] = value
            if isinstance(written, Reference) and (meant := default if value is None else value) is not None:
                bound[written.label] = meant
                self._require(written.label, bound)
        return Node(site.kind, found, site.operands, results, attributes)

    def _dictated(self, written: Expression, bound: dict[Label, Any]) -> Any:
        """The value that the pattern gives an attribute, or None if it is free."""
        for test in self._tests.get(written.label, ()) if isinstance(written, Reference) else ():
            match test:
                case Apply("==", (subject, Literal(value))) if subject == written and value is not None:
                    return value
        return worked_out(written, bound)

    def _operand(
        self,
        site: Site,
        found: Signature,
        slot: int,
        seeded: Sequence[int] | None,
        sizes: dict[int, int] | None,
        bound: dict[Label, Any],
    ) -> Tensor:
        random, numbers, label = self._random, self._numbers, site.operands[slot]
        dtype, name = self._skeleton.dtypes[label], _slot_name(found, slot)
        others = [(at, bound[one].array) for at, one in enumerate(site.operands) if one in bound]
        near = [array.shape for at, array in others if not _holds_positions(found, at)]
        rank = len(near[0]) if near else 1
        if _holds_positions(found, slot):
            lists = [array.shape for at, array in others if _holds_positions(found, at)]
            if lists and random.random() < 0.9:
                shape = lists[-1]
            elif (seeded is not None and len(seeded) != 1) or (name == "indices" and random.random() < 0.5):
                shape = numbers.shape(near, len(seeded or ()))
            else:
                shape = (numbers.length(site.kind, name, rank),)
            items = numbers.integers(site.kind, name, math.prod(shape), near)
            return Tensor(held(items, dtype).reshape(shape), is_const=True)
        if any(name in seed.settings for seed in seeds_of(site.kind)):  # such as a Resize's scales
            items = random.choices((1, 1, 2, *random.choice(examples(site.kind, name))[1]), k=rank)
            return Tensor(held(items, dtype), is_const=True)
        is_const = label in self._skeleton.constants or random.random() < (
            0.3 if self._bound or slot else 0.05
        )
        if seeded is not None and sizes is not None and random.random() < 0.9:
            shape = numbers.shape_like(seeded, sizes, near)
        else:
            shape = numbers.shape(near, None if seeded is None else len(seeded))
        if math.prod(shape) > onnx_models.MOST_ELEMENTS:
            raise MisfitError("an operand is too large")
        return Tensor(numbers.elements(shape, dtype), is_const)

    def _attribute(
        self, site: Site, found: Signature, name: str, results: int, bound: dict[Label, Any]
    ) -> Any:
        """A value for an attribute, or None if none of its type can be drawn."""
        near: list[Shape] = [bound[label].array.shape for label in site.operands if label]
        rank, numbers, known = len(near[0]) if near else 1, self._numbers, examples(site.kind, name)
        match found.attributes[name]:
            case AttributeProto.INT if name not in (
                *DTYPE_KEYS,
                "stash_type",
                "precision",
                "softmax_precision",
            ):
                return numbers.integer_attribute(name, rank, results)
            case AttributeProto.FLOAT:
                return numbers.float_attribute(name)
            case AttributeProto.INTS:
                length = results if name == "split" else numbers.length(site.kind, name, rank)
                items = numbers.integers(site.kind, name, rank if name == "perm" else length, near)
                # The schemas do not say that a stride is positive, and a runtime may crash on one that is not.
                least = min((item for item in known_items(name) if isinstance(item, int)), default=-1)
                return tuple(item if least < 0 else min(max(item, min(least, 1)), 8) for item in items)
            case AttributeProto.STRING if known:
                return self._random.choice(
                    [items[0] for _, items in known] + ["VALID"] * (name == "auto_pad")
                )
            case AttributeProto.STRINGS | AttributeProto.FLOATS if known:
                return tuple(self._random.choice(known)[1])
            case AttributeProto.TENSOR:
                return numbers.elements((1,), self._skeleton.dtypes[site.results[0]])
        return None

    def _results(self, site: Site, found: Signature) -> list[Label]:
        wanted = max(len(site.results), found.result_counts[0])
        if not site.has_exact_results and found.result_counts[-1] > len(found.outputs):
            wanted += self._random.randrange(3)
        return [*site.results, *(f"#result{site.step}.{at}" for at in range(len(site.results), wanted))]

    def _require(self, label: Label, bound: dict[Label, Any]) -> None:
        if any(fails(test, bound) for test in self._tests.get(label, ())):
            raise MisfitError(_UNMET)

    def _outputs(self) -> list[Label]:
        """The values that nothing reads, and perhaps those that are replaced or whose uses the conditions count."""
        read = {label for node in self._nodes for label in node.operands}
        made = [label for node in self._nodes for label in node.results]
        counted = self._skeleton.replaced | {
            label
            for test in self._skeleton.tests
            for part in parts(test)
            if isinstance(part, Apply) and part.function in ("uses", "is_output")
            for label in mentioned(part)
        }
        outputs = [one for one in made if one not in read or (one in counted and self._random.random() < 0.4)]
        if not self._request.has_readers:
            return outputs
        identity = signature("Identity", self._skeleton.opset)
        assert identity
        for label in outputs:
            self._nodes.append(Node("Identity", identity, [label], [f"#read{label}"], {}))
            self._bound[f"#read{label}"] = self._bound[label]
        return [f"#read{label}" for label in outputs]

    def _names(self) -> dict[Label, str]:
        """A name for each value: the rule's label, or else the schema's name for its place."""
        names = {label: name for label, name in self._skeleton.names.items() if name.isascii()}
        for node in self._nodes:
            stems = [_slot_name(node.signature, slot).lower() for slot in range(len(node.operands))]
            stems += [node.kind.rpartition(".")[2].lower()] * len(node.results)
            for label, stem in zip((*node.operands, *node.results), stems, strict=True):
                if label and label not in names:
                    inner = label.rpartition(".")[2]  # a sub-pattern's or a spelling's own label
                    word = inner if inner.isascii() and inner.isidentifier() else stem
                    numbered = (f"{word}_{number}" for number in count(1))
                    names[label] = next(name for name in numbered if name not in names.values())
        return names


def _slot_name(found: Signature, slot: int) -> str:
    return str(found.schema.inputs[min(slot, len(found.inputs) - 1)].name) if found.schema else "operand"


def _holds_positions(found: Signature, slot: int) -> bool:
    """Whether an operand holds axes, sizes or indices, and not data."""
    return set(found.input(slot).allowed) <= {"int32", "int64"}


@cache
def _default(kind: str, opset: int, name: str) -> Any:
    found = signature(kind, opset)
    if not (found and found.schema and (default := found.schema.attributes[name].default_value).type):
        return None
    value = helper.get_attribute_value(default)
    return value.decode() if isinstance(value, bytes) else tuple(value) if isinstance(value, list) else value


def _literals(tests: Sequence[Expression]) -> Iterator[float]:
    for part in (part for test in tests for part in parts(test) if isinstance(part, Literal)):
        items = part.value if isinstance(part.value, tuple) else (part.value,)
        yield from (item for item in items if isinstance(item, int | float) and math.isfinite(item))
