"""The public function `check_rules`: draws graphs for each rule until one shows it wrong, or enough have not."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

from onnx import defs

from logicmatch.base.errors import LogicmatchError, PatternError
from logicmatch.formats.onnx.messages import messages
from logicmatch.formats.onnx.write.text import as_text
from logicmatch.patterns.model import Call, Pattern
from logicmatch.patterns.portable import is_portable, portable_name
from logicmatch.querying.matching import Patterns, as_patterns
from logicmatch.rule_testing.judging import Judgement, Result, judged, judged_together
from logicmatch.rule_testing.outline import Outline
from logicmatch.rule_testing.report import Counterexample, RuleReport
from logicmatch.rule_testing.samples import Miss, Request, Sample, draw
from logicmatch.rule_testing.shrinking import Shrinker
from logicmatch.rule_testing.skeletons import Skeletons
from logicmatch.transform.replacement_ops import check_replacements

OPSETS = range(11, 24)
_OLDEST_OPSET = 7  # that onnxruntime runs
GRAPHS = 200
GRAPHS_BY_MEANING = 40  # an `ml.` rule takes far longer to apply
_TRIES_A_GRAPH = 4
_FEWEST_TRIES = 100
_BATCH = 8

Progress = Callable[[Pattern, int, int], None]
"""Is told the rule that is being tested, how many graphs it has fired on, and how many are wanted."""


def check_rules(
    rules: Patterns,
    *,
    graphs: int | None = None,
    seed: int = 0,
    opset: int | None = None,
    progress: Progress | None = None,
) -> list[RuleReport]:
    """Look for a small ONNX graph on which each rule changes the numbers or breaks the model.

    Each rule is tried until it has fired on so many `graphs`, in `opset` or else in opsets 11 to 23.
    The same `seed` gives the same reports.
    """
    if not find_spec("onnxruntime"):
        raise LogicmatchError(
            "testing rules needs onnxruntime",
            advice='Install it, or install logicmatch with its extra "[check]".',
        )
    if opset is not None and not _OLDEST_OPSET <= opset <= defs.onnx_opset_version():
        raise LogicmatchError(
            f"no graph can be made in opset {opset}",
            advice=f"Name one from {_OLDEST_OPSET} to {defs.onnx_opset_version()}.",
        )
    patterns, opsets = as_patterns(rules), OPSETS if opset is None else range(opset, opset + 1)
    for rule in patterns:
        check_replacements(rule)
    reports = []
    with TemporaryDirectory(prefix="logicmatch-") as folder:
        for rule in patterns:
            wanted = graphs or (GRAPHS_BY_MEANING if is_portable(rule) else GRAPHS)
            try:
                reports.append(_Search(rule, opsets, seed, Path(folder)).report(wanted, progress))
            except PatternError as error:
                reports.append(RuleReport(rule, error=error))
    return reports


class _Search:
    """The search for one rule's counterexample. It is bounded by tries, so a busy machine finds the same."""

    def __init__(self, rule: Pattern, opsets: range, seed: int, folder: Path) -> None:
        self._rule, self._opsets, self._random, self._folder = rule, opsets, Random(seed), folder
        self._outline = Outline(rule)
        self._skeletons = Skeletons(self._outline, opsets)
        self._fired: list[Sample] = []
        self._misses: list[Miss] = []
        self._passed_over = Counter[Judgement]()
        self._seen: set[bytes] = set()
        self._is_portable, self._tries = is_portable(rule), 0

    def report(self, wanted: int, progress: Progress | None) -> RuleReport:
        self._tries = max(wanted * _TRIES_A_GRAPH, _FEWEST_TRIES)
        while True:
            if progress:
                progress(self._rule, len(self._fired), wanted)
            is_hopeless = not self._fired and self._passed_over.total() >= max(wanted, _FEWEST_TRIES)
            if (
                len(self._fired) >= wanted
                or is_hopeless
                or not (batch := self._batch(wanted - len(self._fired)))
            ):
                break
            judgements = judged_together(self._rule, [sample.model for sample in batch], self._folder)
            for sample, judgement in zip(batch, judgements, strict=True):
                if judgement.is_fault and (found := self._counterexample(sample, judgement)):
                    self._fired.append(sample)
                    return self._report(found)
                if judgement.result is Result.AGREES:
                    self._fired.append(sample)
                else:
                    self._passed_over[judgement] += 1
        if not self._fired:
            raise self._why_none()
        return self._report(None)

    def _batch(self, most: int) -> list[Sample]:
        """New graphs of one opset. An `ml.` rule takes about as long on several as on one."""
        batch: list[Sample] = []
        while self._tries and len(batch) < (min(most, _BATCH) if self._is_portable else 1):
            self._tries -= 1
            sample = draw(self._request(batch[0].skeleton.opset if batch else None))
            if isinstance(sample, Miss):
                self._misses.append(sample)
            elif sample.model not in self._seen:
                self._seen.add(sample.model)
                batch.append(sample)
        return batch

    def _request(self, opset: int | None) -> Request:
        """A new graph; or, as operands that agree are hard to come by, one that fired with one draw changed."""
        random, seed = self._random, self._random.getrandbits(32)
        share = 0.6 if len(self._misses) + self._passed_over.total() > len(self._fired) else 0.3
        # A batch starts from a new graph, or all batches would keep to one opset.
        parents = [
            one for one in self._fired if one.draws and (not self._is_portable or one.skeleton.opset == opset)
        ]
        if parents and random.random() < share:
            parent = random.choice(parents)
            redraw = random.choice(list(parent.draws))
            return Request(parent.skeleton, seed, parent.draws, redraw=redraw, has_readers=parent.has_readers)
        # A match may be skipped only because its result is an output.
        is_skipped = any(one.result is Result.SKIPPED for one in self._passed_over)
        has_readers = random.random() < (0.6 if is_skipped else 0.15)
        is_plain = self._is_portable and random.random() < 0.7
        return Request(self._skeletons.drawn(random, opset), seed, plain=is_plain, has_readers=has_readers)

    def _judge(self, sample: Sample) -> Judgement:
        return judged(self._rule, sample.model, self._folder)

    def _counterexample(self, sample: Sample, fault: Judgement) -> Counterexample | None:
        budget = 12 if self._is_portable else 60
        shrinker = Shrinker(sample, fault, self._skeletons, self._judge, self._opsets[-1], budget)
        special = shrinker.shrink()
        # What is printed must fail too, and not only what it was printed from.
        text = _text_of(shrinker.sample)
        final = judged(self._rule, text, self._folder)
        if not final.is_fault:
            return None
        return Counterexample(text, final.result.name.lower(), final.cause, final.inputs, tuple(special))

    def _report(self, found: Counterexample | None) -> RuleReport:
        skeletons = [sample.skeleton for sample in self._fired]
        lines = {(self._outline.steps[site.step].span, site.kind) for one in skeletons for site in one.sites}
        unreached = [
            f"{kind} at line {step.span.line}"
            for step in self._rule.steps
            if isinstance(step, Call)
            for kind in step.kinds
            if not any(
                span == step.span and (portable_name(kind) or kind.partition("-")[0] == made)
                for span, made in lines
            )
        ]
        return RuleReport(
            self._rule,
            len(skeletons),
            tuple(sorted({one.opset for one in skeletons})),
            tuple(sorted({dtype for one in skeletons for dtype in one.dtypes.values()})),
            () if found else tuple(dict.fromkeys(unreached)),
            found,
        )

    def _why_none(self) -> PatternError:
        rule, advice = (
            self._rule,
            "Try it on a model with `logicmatch rewrite --check`, or try more --graphs.",
        )
        if self._passed_over:
            order = list(Result)
            nearest = max(
                self._passed_over, key=lambda one: (order.index(one.result), self._passed_over[one])
            )
            cause = ": ".join(filter(None, (nearest.result.value, nearest.cause)))
            total = self._passed_over.total()
            return rule.span.error(f"`{rule.name}` was tested on none of {total} graphs, as {cause}", advice)
        furthest = max(miss.drawn for miss in self._misses)
        (miss, _), *_ = Counter(miss for miss in self._misses if miss.drawn == furthest).most_common()
        span = rule.span if miss.step is None else self._outline.steps[miss.step].span
        return span.error(
            f"no graph can be made for `{rule.name}` in {len(self._misses)} tries: {miss.cause[:200]}", advice
        )


def _text_of(sample: Sample) -> str:
    """A model's text, with a line for each constant and each inner type."""
    text = as_text(messages().ModelProto.FromString(sample.model))
    text = re.sub(r"(?m)^   <.*>$", lambda line: re.sub(r", (?=[a-z]\w*[\[ ])", ",\n    ", line[0]), text)
    return text.replace(" \n", "\n").replace("=  {", "= {")
