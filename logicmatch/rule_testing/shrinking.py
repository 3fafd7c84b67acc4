"""Makes a counterexample plainer and smaller, and finds out which of its traits the fault needs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy

from logicmatch.rule_testing.conditions import Tensor
from logicmatch.rule_testing.judging import Judgement, Result
from logicmatch.rule_testing.samples import Key, Request, Sample, draw
from logicmatch.rule_testing.skeletons import Choice, Skeletons

_REDRAWS = 3
_SHOWN_ELEMENTS = 8


class _Trait(NamedTuple):
    """Something unusual in a graph, in words, with requests for like graphs that lack it."""

    words: str
    without: Sequence[Request]


class Shrinker:
    """Shrinks `sample`, on which `judge` found `fault`. It judges at most `budget` graphs for each purpose."""

    def __init__(
        self,
        sample: Sample,
        fault: Judgement,
        skeletons: Skeletons,
        judge: Callable[[Sample], Judgement],
        newest_opset: int,
        budget: int,
    ) -> None:
        self.sample, self._fault, self._skeletons, self._judge = sample, fault, skeletons, judge
        self._newest, self._budget = newest_opset, budget
        self._judged: dict[bytes, Judgement] = {}

    def shrink(self) -> list[str]:
        """Shrinks the sample. Gives each trait without which a like graph was rewritten rightly."""
        self._drop_traits()
        while any(map(self._takes_if_smaller, self._smaller())):
            pass
        self._budget += len(self._judged)
        return self._drop_traits() or self._needed_shapes() or self._needed_numbers()

    def _drop_traits(self) -> list[str]:
        needed: list[str] = []
        tried: set[str] = set()
        while trait := next((one for one in self._traits() if one.words not in tried), None):
            tried.add(trait.words)
            for request in trait.without:
                sample, judgement = self._tried(request)
                if sample and self._is_as_bad(judgement):
                    self.sample, self._fault = sample, judgement
                    break
                if judgement.result is Result.AGREES:
                    needed.append(trait.words)
                    break
        left = {trait.words for trait in self._traits()}
        return [words for words in needed if words in left]

    def _traits(self) -> Iterator[_Trait]:
        sample, skeleton = self.sample, self.sample.skeleton
        if sample.has_readers:
            yield _Trait("another op reads the result", [self._like()._replace(has_readers=False)])
        if skeleton.opset != self._newest:
            yield _Trait(
                f"the opset is {skeleton.opset}, not {self._newest}", self._varied([("opset", self._newest)])
            )
        yield from self._traits_of_dtypes()
        for omission in self._skeletons.omissions(skeleton):
            for request in self._varied([omission])[:1]:
                lost = [
                    label
                    for label in sample.draws
                    if label in skeleton.dtypes.keys() - request.skeleton.dtypes
                ]
                if lost:
                    yield _Trait(f"`{sample.names[str(lost[0])]}` is given", [request])
        kinds = {site.step: site.kind for site in skeleton.sites}
        for key, value in sample.draws.items():
            if isinstance(key, tuple) and value is not None:
                shown = (
                    list(value)
                    if isinstance(value, tuple)
                    else f"{value:g}"
                    if isinstance(value, float)
                    else value
                )
                requests = [self._like({key: None})._replace(seed=seed) for seed in range(_REDRAWS)]
                yield _Trait(f"the `{key[1]}` of `{kinds[key[0]]}` is {shown}", requests)
            elif isinstance(value, Tensor) and value.is_const:
                yield from self._traits_of_a_constant(str(key), value.array)

    def _traits_of_dtypes(self) -> Iterator[_Trait]:
        """One trait for each set of values whose dtypes change together, named for a label of the rule's."""
        skeleton, covered = self.sample.skeleton, set[str]()
        labels = [one for site in skeleton.sites for one in (*site.operands, *site.results) if one]
        for label in sorted(labels, key=lambda one: one not in skeleton.names):
            if label in covered or (dtype := skeleton.dtypes[label]) == "float32":
                continue
            if plainer := self._varied([("dtype", label, "float32")]) or self._varied(
                [("dtype", label, "int64")]
            ):
                covered |= {
                    one for one in labels if plainer[0].skeleton.dtypes.get(one) != skeleton.dtypes[one]
                }
                yield _Trait(f"`{self.sample.names[label]}` is {dtype}", plainer)

    def _traits_of_a_constant(self, label: str, array: Any) -> Iterator[_Trait]:
        name = self.sample.names[label]
        shown = f": {array.tolist()}" if array.size <= _SHOWN_ELEMENTS else ""
        for words, unusual in (("a negative number", array < 0), ("a zero", array == 0)):
            if array.dtype.kind in "if" and unusual.any():
                # An axis or a position that is counted from the end is so much less than one from the start.
                arrays = [numpy.where(unusual, array + step, array) for step in (1, 2, 3, 4)]
                arrays = [
                    one
                    for one in (*arrays, numpy.abs(array))
                    if (one[unusual] >= int(words == "a zero")).all()
                ]
                requests = [self._like({label: Tensor(one.astype(array.dtype), True)}) for one in arrays]
                yield _Trait(f"`{name}` holds {words}{shown}", requests)

    def _needed_shapes(self) -> list[str]:
        """The sizes of 1, and failing those the shapes, without which the rule is right."""
        tensors = {str(key): one for key, one in self.sample.draws.items() if isinstance(one, Tensor)}
        sizes = sorted({2, *(size for one in tensors.values() for size in one.array.shape)} - {1})
        needed = []
        for label, tensor in tensors.items():
            shape = tensor.array.shape
            shapes = [shape[1:]] * bool(shape)
            shapes += [
                (*shape[:at], size, *shape[at + 1 :]) for at in range(len(shape)) for size in (*sizes, 1)
            ]
            for other in (one for one in shapes if one != shape):
                changed = tensor._replace(array=numpy.resize(tensor.array, other))
                request = self._like()._replace(fixed=self.sample.draws | {label: changed})
                if self._tried(request)[1].result is Result.AGREES:
                    needed.append(
                        f"the shape of `{self.sample.names[label]}` is {list(shape)}, not {list(other)}"
                    )
                    break
        return needed

    def _needed_numbers(self) -> list[str]:
        """The constants with which the rule is right if they hold only ones."""
        needed = []
        for key, tensor in self.sample.draws.items():
            if isinstance(tensor, Tensor) and tensor.is_const:
                ones = tensor._replace(array=numpy.ones_like(tensor.array))
                request = self._like()._replace(fixed=self.sample.draws | {key: ones})
                if self._tried(request)[1].result is Result.AGREES:
                    needed.append(f"`{self.sample.names[str(key)]}` holds other numbers than 1")
        return needed

    def _smaller(self) -> Iterator[Request]:
        tensors = {key: one for key, one in self.sample.draws.items() if isinstance(one, Tensor)}
        for size in sorted(
            {size for one in tensors.values() for size in one.array.shape if size > 2}, reverse=True
        ):
            cut = {
                key: one._replace(
                    array=one.array[tuple(slice(2 if at == size else None) for at in one.array.shape)]
                )
                for key, one in tensors.items()
                if size in one.array.shape
            }
            yield self._like()._replace(like=self.sample.draws | cut)
        for key, tensor in tensors.items():
            array = tensor.array
            cuts = [array[0, ...]] if array.ndim else []
            for axis, size in enumerate(array.shape):
                cuts += [array.take(range(less), axis) for less in (1, 2) if less < size]
            yield from (self._like({key: tensor._replace(array=one)}) for one in cuts)

    def _takes_if_smaller(self, request: Request) -> bool:
        sample, judgement = self._tried(request, below=_bulk(self.sample))
        if sample and self._is_as_bad(judgement):
            self.sample, self._fault = sample, judgement
            return True
        return False

    def _is_as_bad(self, judgement: Judgement) -> bool:
        """Wrong numbers are never traded for a refusal, which a user would have noticed."""
        return judgement.result in (self._fault.result, Result.DIFFERS)

    def _tried(self, request: Request, below: int | None = None) -> tuple[Sample | None, Judgement]:
        sample = draw(request) if len(self._judged) < self._budget else None
        if (
            not isinstance(sample, Sample)
            or sample.model == self.sample.model
            or (below and _bulk(sample) >= below)
        ):
            return None, Judgement(Result.UNMATCHED)
        if sample.model not in self._judged:
            self._judged[sample.model] = self._judge(sample)
        return sample, self._judged[sample.model]

    def _like(self, fixed: dict[Key, Any] | None = None) -> Request:
        sample = self.sample
        return Request(
            sample.skeleton, 0, sample.draws, fixed or {}, plain=True, has_readers=sample.has_readers
        )

    def _varied(self, changes: Sequence[Choice]) -> list[Request]:
        skeleton = self._skeletons.varied(self.sample.skeleton, changes)
        is_new = skeleton.choices != self.sample.skeleton.choices
        return [self._like()._replace(skeleton=skeleton)] if is_new else []


def _bulk(sample: Sample) -> int:
    return sum(
        one.array.size + one.array.ndim if isinstance(one, Tensor) else 8 * (one is not None)
        for one in sample.draws.values()
    )
