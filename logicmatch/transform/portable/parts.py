"""Gives each part of an instance its one layout, and the replacement's result the layout that the dump has.

encodings/idioms/rewriting.lp says where each axis of a value ends up in the instance's result. An axis is labelled
with that place, so two values have one layout if their labels are the same.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from logicmatch.ir.dtypes import is_lossless_cast
from logicmatch.ir.parts import Attribute, Value
from logicmatch.meaning.numbers import DOUBLING
from logicmatch.meaning.solving import Term
from logicmatch.meaning.steps import Effect
from logicmatch.transform.candidates import UnfitError, UnstatedError
from logicmatch.transform.portable.values import Regrouping, Values

FIELD, _TOP_RANK = 1024 * DOUBLING, 12  # as in the rules

Label = tuple[int, ...] | str | None
"""The places of an axis's parts, innermost first; how it is summed; or None if it has one element."""

Wanted = Callable[[list[Label]], list[Label] | None]
"""Gives the labels that a part should have, from those that a value has; or None if that value cannot serve."""

SUMMED, SUMMED_LATER, MIXED = "summed", "summed later", "mixed"
_READ_ONCE = ("attention", "linear", "gated_mlp")
_LAID_OUT = frozenset(
    ("attention", "linear", "gated_mlp", "softmax", "layer_norm", "rms_norm", "gelu", "silu", "rope")
)


class Placed(NamedTuple):
    """A value of the graph, and the way from it to a layout. With no `way`, it has that layout already."""

    term: Term
    way: Callable[[Value], Value] | None = None


# The arity of each of these, and which of its arguments are values, beside the first.
_SIGNATURES = {
    "lands_at": (6, [2]),
    "summed_at": (4, [2]),
    "kept_at": (4, [2]),
    "is_lost_at": (3, [2]),
    "instance_entry": (4, [3]),
    "instance_member": (3, [2]),
    "instance_scores": (3, [2]),
    "instance_layer": (4, [3]),
    "later_mask": (6, [2, 4, 5]),
    "instance_masked": (3, [2]),
}


class Routes:
    """The atoms of rewriting.lp, by instance. Each predicate is read when it is first asked for."""

    def __init__(self, values: Values) -> None:
        self._meaning = values.meaning
        self._tables: dict[str, dict[tuple[Term, str], list[tuple[Term, ...]]]] = {}

    def rows(self, predicate: str, result: Term, idiom: str) -> list[tuple[Term, ...]]:
        """The further arguments of one instance's atoms."""
        if predicate not in self._tables:
            table = self._tables[predicate] = {}
            arity, places = _SIGNATURES[predicate]
            for value, (name,), *others in self._meaning.rows(predicate, arity, values=[0, *places]):
                table.setdefault((value, name), []).append(tuple(others))
        return self._tables[predicate].get((result, idiom), [])

    @cached_property
    def widths(self) -> dict[Term, int]:
        return dict(self._meaning.rows("instance_width", 2, values=[0]))

    @cached_property
    def vectors(self) -> set[Term]:
        return {value for (value,) in self._meaning.rows("is_vector", 1, values=[0])}


class Layout:
    """The layout of an instance's parts.

    `parts` holds each part by its name. `result` is the way from a replacement's value to the instance's.
    """

    def __init__(
        self, values: Values, routes: Routes, result: Term, idiom: str, attributes: Mapping[str, Attribute]
    ):
        self._values, self._result, self._idiom = values, result, idiom
        self._routes, self._attributes = routes, attributes
        if idiom not in _LAID_OUT:
            raise UnfitError(
                f"the parts of the {idiom} that gives {values.quoted(result)} do not say all that it computes"
            )
        self._entries = {name: value for (name,), value in self._rows("instance_entry")}
        if len(self._entries) < len(self._rows("instance_entry")) or self._is_one_value_twice():
            raise UnfitError("one value serves as several of its parts, in several layouts")
        self._pieces: defaultdict[Term, set[tuple[int, int, int]]] = defaultdict(set)
        for value, low, high, place in self._rows("lands_at"):
            self._pieces[value].add((low, high, place))
        self._dtype = values.dtype(result)
        self._members = [member for (member,) in self._rows("instance_member")]
        self._check_members()
        self.parts: dict[str, Placed] = {}
        self.result = self._way_to_the_result(self._place_all())

    def _place_all(self) -> list[Label]:
        """Places each part, and gives the labels of the replacement's axes."""
        if self._idiom in ("linear", "gated_mlp"):
            return self._products()
        return self._in_place(self._attributes.get("axes"))

    def _rows(self, predicate: str) -> list[tuple[Term, ...]]:
        return self._routes.rows(predicate, self._result, self._idiom)

    def _is_one_value_twice(self) -> bool:
        tensors = [value for name, value in self._entries.items() if name != "eps"]
        return len(set(tensors)) < len(tensors)

    def _check_members(self) -> None:
        """Layout steps are put back, and casts that lose nothing belong to the idiom. Any other would be lost."""
        values = self._values
        for member in self._members:
            operation, operands = values.node.get(member, ("", ()))
            effect = values.effect(member) if member in values.passes else None
            is_own = effect in (None, Effect.NOTHING, Effect.LAYOUT) or (
                effect is Effect.GUARD and self._idiom == "attention"
            )
            if not is_own and not (
                effect is Effect.CAST and is_lossless_cast(self._dtype, values.dtype(member))
            ):
                raise values.lost(member)
            if operation == "transpose" and self._idiom == "rope" and effect is Effect.LAYOUT:
                raise values.lost(member)
            numbers = [one for one in operands if values.view.arithmetic.is_number(one)]
            for number in (
                one for one in numbers if one not in self._entries.values() and operation != "where"
            ):
                others = [one for one in operands if one is not None and one not in numbers]
                if others and not values.keeps_shape(others[0], number):
                    raise UnstatedError(
                        f"the constant {values.quoted(number)} may broadcast what it is applied to"
                    )

    def _labels(self, value: Term) -> list[Label]:
        """The label of each axis of a value. With no rank to go by, it has as many as the rules assume."""
        if (value,) in self._rows("is_lost_at"):
            raise UnstatedError(f"the dump does not show where the axes of {self._values.quoted(value)} go")
        logs = self._values.logs(value)
        labels: list[Label] = [None] * (_TOP_RANK if logs is None else len(logs))
        for fate, predicate in ((SUMMED_LATER, "kept_at"), (SUMMED, "summed_at")):
            for low in (low for its, low in self._rows(predicate) if its == value):
                labels[-1 - low // FIELD] = fate
        ends: dict[int, tuple[int, int]] = {}
        covered = Counter[int]()
        for low, high, place in sorted(self._pieces[value], key=lambda piece: (piece[0], -piece[1])):
            axis, label = -1 - low // FIELD, labels[-1 - low // FIELD]
            end, shift = ends.get(axis, (-1, 0))
            if low < end and place - low != shift:
                raise UnfitError(f"it reads {self._values.quoted(value)} in two layouts")
            if low > end or place - low != shift:
                labels[axis] = (*label, place) if isinstance(label, tuple) else (place,)
            ends[axis] = max(end, high), place - low
            covered[axis] += max(0, high - max(low, end))
        # Only a part of such an axis reaches the result, as where heads and their features lie side by side.
        summed = {-1 - low // FIELD for its, low in self._rows("summed_at") if its == value}
        for axis, log in covered.items() if self._idiom in _READ_ONCE else ():
            if axis in summed or log < ((logs and logs[axis]) or 0):
                labels[axis] = MIXED
        return labels

    def _earlier(self, name: str, past_layouts: bool = True) -> list[Term]:
        """A part as the instance reads it, and before each step that can be undone.

        All have the result's dtype if any does, and else a narrower one, which `_placed` widens.
        """
        entry = self._entries[name]
        dtype = self._values.dtype(entry)
        found = list(self._earlier_in(self._dtype, name, past_layouts))
        if not found and self._is_narrower(dtype):
            found = list(self._earlier_in(dtype, name, past_layouts))
        if not found:
            fault = UnfitError if dtype and self._dtype else UnstatedError
            raise fault(f"its {name} {self._values.quoted(entry)} does not have the dtype of its result")
        return found

    def _earlier_in(self, wanted: str | None, name: str, past_layouts: bool) -> Iterator[Term]:
        values, value, found = self._values, self._entries[name], False
        has_casts = any(values.node.get(one, ("",))[0] == "cast" for one in self._members)
        while True:
            dtype = values.dtype(value)
            # With no cast in sight, the dtypes can differ only where the format promotes them.
            is_promoted = dtype and wanted
            if dtype == wanted or (name == "mask" and dtype == "bool") or not (has_casts or is_promoted):
                found = True
                yield value
            effect = values.effect(value) if value in values.passes else None
            is_undone = effect is Effect.NOTHING or (effect is Effect.LAYOUT and past_layouts)
            if not is_undone and not (effect is Effect.CAST and not found and values.is_widening(value)):
                return
            value = values.passes[value]

    def _is_narrower(self, dtype: str | None) -> bool:
        is_other = _is_float(dtype) and _is_float(self._dtype) and dtype != self._dtype
        return is_other and is_lossless_cast(dtype, self._dtype)

    def _placed(self, term: Term, way: Callable[[Value], Value] | None = None) -> Placed:
        values, dtype = self._values, self._dtype
        if not (dtype and self._is_narrower(values.dtype(term))):
            return Placed(term, way)
        return Placed(term, lambda value: values.widened(way(value) if way else value, dtype))

    def _place(self, name: str, wanted: Wanted, broadcasts: bool = False) -> list[Label]:
        """Takes a value that has the wanted layout if there is one, and else the first that can be given it."""
        fitting: list[tuple[Term, list[Label], list[Label]]] = []
        earlier = self._earlier(name)
        for value in earlier:
            if (value,) in self._rows("is_lost_at") and value != self._entries[name]:
                break
            if self._values.lies_inside_a_call(value) and value != earlier[-1]:
                continue
            own = self._labels(value)
            labels = wanted(own)
            if labels is not None and fits(own, labels):
                fitting.append((value, own, labels))
                if own == labels or (broadcasts and own == labels[len(labels) - len(own) :]):
                    self.parts[name] = self._placed(value)
                    return labels
        if not fitting and (labels := self._place_otherwise(name, wanted)):
            return labels
        if not fitting:
            raise UnfitError(
                f"its {name} {self._values.quoted(self._entries[name])} cannot be given that part's layout"
            )
        value, own, labels = fitting[0]
        sizes = self._sizes(value)
        wanted_sizes = [1 if label is None else sizes[own.index(label)] for label in labels]
        self.parts[name] = self._placed(value, self._way(own, labels, wanted_sizes, value))
        return labels

    def _place_otherwise(self, name: str, wanted: Wanted) -> list[Label] | None:
        """Places a part that has no fitting layout where the instance first reads it, if the idiom has a way."""
        return None

    def _sizes(self, value: Term) -> list[int | None]:
        if (sizes := self._values.sizes(value)) is None:
            raise UnstatedError(f"the dump does not state the rank of {self._values.quoted(value)}")
        return sizes

    def _way(
        self, own: Sequence[Label], wanted: Sequence[Label], sizes: Sequence[int | None], about: Term
    ) -> Callable[[Value], Value]:
        """A transposition that puts the wide axes in order, and a reshape if that does not give the rank."""
        values = self._values
        units = iter([axis for axis, label in enumerate(own) if label is None])
        if len(own) == len(wanted):
            order = [next(units) if label is None else own.index(label) for label in wanted]
            return lambda value: values.transposed(value, order)
        wide = iter([own.index(label) for label in wanted if label is not None])
        order = [axis if label is None else next(wide) for axis, label in enumerate(own)]
        if _wide(own) == _wide(wanted) and len(wanted) == len(sizes):
            joined = [int(label is not None) for label in wanted]
        else:
            # Each part of an axis lies in the field of the result's axis that holds it.
            fields = [{place // FIELD for place in places_in(label)} for label in wanted if label is not None]
            joined = [fields.count({field}) for field in reversed(range(len(sizes)))]
        dropped = [axis for axis, label in enumerate(own) if label is None]
        plan = Regrouping(dropped, joined) if sum(joined) + len(dropped) == len(own) else None
        return lambda value: values.reshaped(values.transposed(value, order), sizes, about, plan)

    def _way_to_the_result(self, labels: list[Label]) -> Callable[[Value], Value] | None:
        values, result = self._values, self._result
        own = self._labels(result)
        is_in_place = all(
            label in (None, ((len(labels) - 1 - axis) * FIELD,)) for axis, label in enumerate(labels)
        )
        is_laid_out = any(
            member in values.passes and values.effect(member) is Effect.LAYOUT for member in self._members
        )
        if own == labels or (is_in_place and not is_laid_out and _TOP_RANK in (len(own), len(labels))):
            return None
        if len(labels) == _TOP_RANK:
            raise UnstatedError(f"the dump does not state the ranks of the parts of {values.quoted(result)}")
        sizes = self._sizes(result)
        if _wide(own) == _wide(labels):
            return self._way(labels, own, sizes, result)
        # The result joins axes or splits them, so those of the replacement need only come in its order.
        in_order = sorted((label for label in labels if isinstance(label, tuple)), reverse=True)
        places = [place for label in in_order for place in reversed(label)]
        starts = {place for label in own if isinstance(label, tuple) for place in label}
        if (
            places != sorted(places, reverse=True)
            or not starts <= set(places)
            or not self._fills_the_result()
        ):
            raise UnfitError(
                f"{values.quoted(result)} has a layout that no transposition and reshape would give"
            )
        return self._way(labels, in_order + [None] * (len(labels) + len(sizes) + 1), sizes, result)

    def _fills_the_result(self) -> bool:
        """Whether the parts reach every place of the result, so that nothing in between has broadcast them."""
        reached = sorted(
            (place, place + high - low)
            for part in self.parts.values()
            for low, high, place in self._pieces[part.term]
        )
        for _, high, end in sorted(self._pieces[self._result]):
            for start, stop in reached:
                end = max(end, stop) if start <= end else end
            if end < high:
                return False
        return True

    def _in_place(self, axes: Attribute) -> list[Label]:
        """An activation, a softmax, a norm or a rotation keeps x as it is, as `axes` counts in that layout."""
        x = self._earlier("x", past_layouts=False)[0]
        self.parts["x"], labels = self._placed(x), self._labels(x)
        if any(
            isinstance(label, str)
            for label in labels
            if self._idiom not in ("softmax", "layer_norm", "rms_norm")
        ):
            raise UnfitError(f"{self._values.quoted(x)} is not read whole")
        for name in self._entries.keys() - {"x"}:
            if name == "eps":
                if not self._values.keeps_shape(x, self._entries[name]):
                    raise UnstatedError(f"its eps may broadcast {self._values.quoted(x)}")
                self.parts[name] = Placed(self._entries[name])
            elif self._idiom == "rope":
                self._place(name, lambda own: own if _lines_up(own, labels) else None)
            else:
                assert isinstance(axes, tuple)
                self._place(name, lambda _: [labels[axis] for axis in axes if isinstance(axis, int)])
        return labels

    def _products(self) -> list[Label]:
        """x is [..., in], each weight [in, out], and a bias [out]."""
        x = self._place("x", lambda own: _with_last(own, SUMMED))
        last = "weight" if self._idiom == "linear" else "w_down"
        for name in self._entries.keys() & {"w_gate", "w_up"}:
            self._place(name, lambda _: [SUMMED, SUMMED_LATER])
        _, out = self._place(last, _matrix)
        if "bias" in self._entries:
            self._place("bias", lambda _: [out])
        return [*x[:-1], out]


def fits(own: Sequence[Label], wanted: Sequence[Label]) -> bool:
    """Whether moving whole axes takes the one layout to the other."""
    return (
        MIXED not in own and _wide(own) == _wide(wanted) and len(_wide(own)) == len(list(filter(None, own)))
    )


def _is_float(dtype: str | None) -> bool:
    return "float" in (dtype or "")


def _wide(labels: Sequence[Label]) -> set[Label]:
    return set(labels) - {None}


def places_in(label: Label) -> tuple[int, ...]:
    return label if isinstance(label, tuple) else ()


def first_other(own: Sequence[Label], *taken: Label) -> list[Label]:
    """The first wide axis that is not taken, or one of one element."""
    return [next((label for label in own if label and label not in taken), None)]


def _with_last(own: list[Label], last: str) -> list[Label] | None:
    if last not in own:
        return own if own[-1:] == [None] else None
    return [*(label for label in own if label != last), last]


def _matrix(own: list[Label]) -> list[Label]:
    return [SUMMED if SUMMED in own else None, *first_other(own, SUMMED)]


def _lines_up(own: Sequence[Label], labels: Sequence[Label]) -> bool:
    """Whether a value with the labels `own` broadcasts, as it stands, against one with `labels`."""
    pairs = zip(reversed(own), reversed(labels), strict=False)
    return all(label is None or other is None or label == other for label, other in pairs)
