"""Lays out an attention's parts as [batch, heads, tokens, width], and joins its masks into one."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from logicmatch.ir.edits import NewConstant
from logicmatch.ir.parts import Attribute, Value
from logicmatch.meaning.solving import Term
from logicmatch.meaning.steps import Effect
from logicmatch.transform.candidates import UnfitError
from logicmatch.transform.portable.parts import (
    FIELD,
    MIXED,
    SUMMED,
    SUMMED_LATER,
    Label,
    Layout,
    Placed,
    Wanted,
    first_other,
    fits,
    places_in,
)

NEGLIGIBLE = -1e9
"""A score that is set to this or less has no weight beside any other, so the number itself does not matter."""

_LATER_MASK = "later mask"


class _LaterMask(NamedTuple):
    """A step that masks an attention's scores again. rewriting.lp says `how`."""

    how: str
    part: Placed | None
    number: float | None


class AttentionLayout(Layout):
    """The layout of an attention's parts."""

    _scores: Mapping[Label, int | None] = {}
    """The sizes of the batch, the heads and the queries, while the parts are being placed."""

    def _place_all(self) -> list[Label]:
        """The labels of an attention's axes. Its probabilities tell the batch, the heads and the queries apart."""
        values = self._values
        ((probabilities,),) = self._rows("instance_scores")
        # A batch and heads that share an axis are set apart for the mask.
        masked = [step for (step,) in self._rows("instance_masked") if len(values.sizes(step) or ()) == 4]
        probabilities = masked[0] if len(self._sizes(probabilities)) == 3 and masked else probabilities
        others = self._labels(probabilities)
        pairs = zip(others, self._sizes(probabilities), strict=True)
        self._scores = {label: size for label, size in pairs if isinstance(label, tuple)}
        shared = {
            place
            for name in "kv"
            for label in self._labels(self._entries[name])
            for place in places_in(label)
        }
        keys = SUMMED if SUMMED in others else None
        own = [axis for axis, label in enumerate(others) if label == keys]
        if own:
            del others[own[-1]]
        own = [axis for axis, label in enumerate(others) if shared.isdisjoint(places_in(label))]
        queries = others.pop(own[-1]) if own else None
        others = list(filter(None, others)) if len(others) > 2 else others
        if len(others) > 2 or any(isinstance(label, str) for label in others):
            raise UnfitError(
                f"{values.quoted(probabilities)} has more axes than a batch, heads, queries and keys"
            )
        batch, heads = [None, None, *others][-2:]

        def if_in(own: list[Label], label: Label) -> Label:
            return label if label in own else None

        self._place("q", lambda own: [batch, heads, queries, if_in(own, SUMMED)])
        self._place("k", lambda own: [batch, if_in(own, heads), keys and SUMMED_LATER, if_in(own, SUMMED)])
        *_, width = self._place(
            "v", lambda own: [batch, if_in(own, heads), keys, *first_other(own, batch, heads, keys)]
        )

        def mask_layout(own: list[Label]) -> list[Label]:
            return [if_in(own, label) for label in (batch, heads, queries, keys)]

        if "mask" in self._entries:
            self._place("mask", mask_layout, True)
            for (step,) in self._rows("instance_masked"):
                self._check_mask(self.parts["mask"], is_added=values.node[step][0] != "where")
        later: list[_LaterMask] = []
        rows = sorted(self._rows("later_mask"), key=lambda row: values.meaning.op_id(row[0]))
        for _, (how,), operand, fill in rows:
            if how != "floor":
                self._entries[_LATER_MASK] = operand
                self._sizes(operand)
                self._place(_LATER_MASK, mask_layout, True)
                self._check_mask(self.parts[_LATER_MASK], is_added=how == "added")
            number = None if how == "added" else _negligible(values.view.arithmetic.number(fill))
            later.append(_LaterMask(how, self.parts.pop(_LATER_MASK, None), number))
        if later:
            self._join_masks(later)
        self._scores = {}
        return [batch, heads, queries, width]

    def _check_mask(self, mask: Placed, is_added: bool) -> None:
        if is_added and self._values.dtype(mask.term) == "bool":
            raise UnfitError(
                f"it adds {self._values.quoted(mask.term)} as ones and zeros, and does not choose by it"
            )

    def _join_masks(self, later: Sequence[_LaterMask]) -> None:
        """Makes the mask one that is added to the scores, and does to them what all the masks do."""
        values, first = self._values, self.parts["mask"]
        fill = _negligible(self._attributes.get("fill")) if values.dtype(first.term) == "bool" else None
        if fill and later[0].how != "added":
            raise UnfitError("it chooses among its scores more than once")

        def laid_out(part: Placed | None) -> Value:
            assert part
            return part.way(values.own(part.term)) if part.way else values.own(part.term)

        def way(own: Value) -> Value:
            mask = first.way(own) if first.way else own
            if fill:
                added = laid_out(later[0].part)
                ends = [added, values.combined("add", added, NewConstant(fill))]
                mask = values.combined(
                    "where", mask, *ends[:: -1 if self._attributes["mask_inverted"] else 1]
                )
            for how, part, number in later[bool(fill) :]:
                if how == "added":
                    mask = values.combined("add", mask, laid_out(part))
                elif how == "floor":
                    mask = values.combined("maximum", mask, NewConstant(number))
                else:
                    ends = [mask, NewConstant(number)]
                    mask = values.combined("where", laid_out(part), *ends[:: -1 if how == "dropped" else 1])
            return mask

        self.parts["mask"] = Placed(first.term, way)

    def _labels(self, value: Term) -> list[Label]:
        labels = super()._labels(value)
        for axis in {-1 - low // FIELD for low, _, _ in self._pieces[value]}:
            if labels[axis] in self._scores and not self._is_whole(value, axis, labels[axis]):
                labels[axis] = MIXED
        return labels

    def _is_whole(self, value: Term, axis: int, label: Label) -> bool:
        """Whether an axis that starts where one of the scores' does is all of that one, and holds no other."""
        others = {place for other in self._scores if other != label for place in places_in(other)}
        starts = {place for low, _, place in self._pieces[value] if -1 - low // FIELD == axis}
        sizes = self._values.sizes(value)
        size, wanted = sizes and sizes[axis], self._scores[label]
        return starts.isdisjoint(others) and (size == wanted or None in (size, wanted))

    def _earlier(self, name: str, past_layouts: bool = True) -> list[Term]:
        entry = self._entries[name]
        if name == _LATER_MASK and self._values.dtype(entry) == "bool":  # the rules follow it no further back
            return [entry]
        return super()._earlier(name, past_layouts)

    def _place_otherwise(self, name: str, wanted: Wanted) -> list[Label] | None:
        """Queries or keys may be scaled before their heads are set apart. The steps after the scale are then copied."""
        values, entry, steps = self._values, self._entries[name], list[Term]()
        value = entry
        while name in ("q", "k") and values.dtype(entry) == self._dtype:
            readers = [one for one in self._members if one in values.node and value in values.node[one][1]]
            readers = [one for one in readers if values.node[one][0] != "shape"]
            if len(readers) != 1:
                break
            (value,) = readers
            effect = values.effect(value) if value in values.passes else None
            if effect not in (Effect.NOTHING, Effect.LAYOUT) and values.node[value][0] not in ("mul", "div"):
                break
            steps += [value] * (effect is Effect.LAYOUT)
            own = self._labels(value)
            if (labels := wanted(own)) is not None and fits(own, labels) and len(own) == len(labels):
                last = self._way(own, labels, (), value)
                copies = [partial(values.copied, step) for step in steps]
                self.parts[name] = Placed(entry, partial(_in_turn, [*copies, last]))
                return labels
        return None


def _in_turn(ways: Sequence[Callable[[Value], Value]], value: Value) -> Value:
    for way in ways:
        value = way(value)
    return value


def _negligible(fill: Attribute) -> float:
    if not (isinstance(fill, int | float) and fill <= NEGLIGIBLE):
        raise UnfitError(f"its mask sets scores to {fill}, which is not low enough to be added instead")
    return fill
