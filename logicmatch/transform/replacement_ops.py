"""Builds the new ops of a replacement, from a pattern's `replace` or for a script."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from logicmatch.base.errors import LogicmatchError
from logicmatch.base.spelling import did_you_mean
from logicmatch.facts import operations
from logicmatch.ir.dtypes import numpy_dtype
from logicmatch.ir.edits import UNREAD, NewConstant, NewOp, NewTensor, is_new
from logicmatch.ir.keywords import OPERAND
from logicmatch.ir.parts import Attribute, Op, Type, Value, plain_attribute
from logicmatch.patterns.keywords import takes_keywords
from logicmatch.patterns.model import (
    ANY,
    OMITTED,
    Call,
    Label,
    Literal,
    Pattern,
    Reference,
    Span,
    value_labels,
)
from logicmatch.patterns.portable import portable_name
from logicmatch.querying.match import Match
from logicmatch.transform.evaluation import Evaluator, as_tensor


def new_op(kind: str, /, *operands: Any, **attributes: Any) -> Value:
    """The result of a new op, for a replacement. An operand may be a value, a literal, a numpy array or None."""
    return new_op_results(1, kind, *operands, **attributes)[0]


def new_op_results(count: int, kind: str, /, *operands: Any, **attributes: Any) -> tuple[Value, ...]:
    """The `count` results of a new op."""
    stated = {key: _literal(value) for key, value in attributes.items()}
    return _build(kind, [None if value is None else as_value(value) for value in operands], count, stated, {})


def as_value(given: Any) -> Value:
    """A script's operand or replacement. An array keeps its dtype; a literal gets one from the op."""
    if isinstance(given, Value):
        return given
    if isinstance(given, float) or not hasattr(given, "__array__"):
        return NewConstant(_literal(given))
    import numpy

    array, tensor = numpy.asarray(given), NewTensor()
    if (dtype := numpy_dtype(array.dtype.name)) is None:
        raise LogicmatchError(
            f"an array of {array.dtype} cannot be a constant", advice="Pass one of numbers."
        )
    tensor.hold(array.astype(dtype, copy=False))
    return tensor


def _literal(given: Any) -> Attribute:
    if isinstance(given, list | tuple):
        return tuple(map(_literal, given))
    return plain_attribute(given.tolist() if hasattr(given, "tolist") else given)


def _build(
    kind: str,
    operands: list[Value | None],
    count: int,
    attributes: Mapping[str, Attribute],
    carried: Mapping[str, tuple[Op, str]],
) -> tuple[Value, ...]:
    dtypes = (value.type.dtype for value in operands if value and not isinstance(value, NewConstant))
    dtype = next(filter(None, dtypes), None)
    for value in operands:
        if isinstance(value, NewConstant):
            value.type = Type(dtype, None if value.scalar is None else ())
    results = tuple(Value(kind.rpartition(".")[2].lower()) for _ in range(count))
    op = NewOp(kind, operands, results, attributes, carried)
    for result in results:
        result.producer = op
    return results


def check_replacements(pattern: Pattern) -> None:
    """Refuses a `replace` that no match could carry out."""
    if not pattern.replacements:
        raise pattern.span.error(
            f"`{pattern.name}` has no replace(...)", "Add one, as in replace(y, Gelu(x))."
        )
    values, everything = value_labels(pattern.steps), set(pattern.labels)
    values |= {*pattern.linked, *(computed.label for computed in pattern.computed)}
    made = {label for step in pattern.steps for label in step.results} - {ANY}
    lists = {step.rest for step in pattern.steps if isinstance(step, Call)}
    replaced: set[Label] = set()
    for targets, sources, calls, constants, span in pattern.replacements:
        if len(sources) != len(targets):
            raise span.error(f"{len(targets)} value(s) are replaced by {len(sources)}", "Give one for each.")
        for target in _named(targets, span):
            if target not in made or target in replaced:
                cause = (
                    "is replaced twice" if target in replaced else "is not the result of an op of the pattern"
                )
                raise span.error(
                    f"`{target}` {cause}", did_you_mean(target, made - replaced) or "Name one that is."
                )
            replaced.add(target)
        values |= {label for label, _ in constants}
        for call in calls:
            _check_portable(call)
            absent = (OMITTED, ANY) if portable_name(call.kinds[0]) else (OMITTED,)
            _check_bound(call, [label for label in call.operands if label not in absent], values, "a value")
            _check_bound(call, [call.rest] if call.rest else [], everything & lists, "an operand list")
            bound = [value.label for _, value in call.attributes if isinstance(value, Reference)]
            _check_bound(
                call,
                bound,
                (everything | values if takes_keywords(call) else everything - values) - lists,
                "an attribute",
            )
            if clash := next((label for label in call.results if label in values), None):
                raise call.span.error(
                    f"`{clash}` is assigned twice", "Give the new value a label of its own."
                )
            values |= set(call.results)
        for source in set(sources) - values:
            raise span.error(
                f"the pattern does not bind `{source}`", did_you_mean(source, values) or "Use a label."
            )


def _named(targets: Sequence[Label], span: Span) -> list[Label]:
    """The values that are replaced. A `_` among them passes over a result of the new op."""
    if not (named := [target for target in targets if target != ANY]):
        raise span.error("nothing is replaced", "Name a result of an op of the pattern.")
    return named


def writes_portable_ops(pattern: Pattern) -> bool:
    return any(portable_name(call.kinds[0]) for one in pattern.replacements for call in one.calls)


def _check_portable(call: Call) -> None:
    """Refuses an `ml.` op that no format could write."""
    kind = call.kinds[0]
    if not kind.startswith(operations.PREFIX):
        return
    table, name = operations.table(), portable_name(kind)
    if name is None:
        # A custom op may have the domain `ml`, but hardly a name in lower case.
        if kind.islower():
            hint = did_you_mean(kind, [operations.PREFIX + name for name in table.operands])
            hint = hint or "`logicmatch scan --list` names those that there are."
            raise call.span.error(f"there is no operation `{kind}`", hint)
        return
    parts, known = table.operands[name], table.attributes_of(name)
    for key in (key for key, _ in call.attributes if key not in (*known, "domain")):
        listed = f"Its attributes are {', '.join(known)}." if known else "It has no attributes."
        raise call.span.error(f"`{kind}` has no attribute `{key}`", did_you_mean(key, known) or listed)
    given = [label not in (OMITTED, ANY) for label in call.operands]
    needed = 1 + sum(part in table.required or part in ("a", "b") for part in parts[1:])
    is_short = not call.rest and given[:needed] != [True] * needed
    if parts != operations.ANY_NUMBER and (is_short or len(given) > len(parts) or len(call.results) > 1):
        raise call.span.error(
            f"this does not fit `y = {kind}({', '.join(parts)})`", "Correct the replacement."
        )


def _check_bound(call: Call, labels: Iterable[Label], known: set[Label], sort: str) -> None:
    for label in labels:
        if label not in known:
            shown = "_" if label.startswith("#") else label
            advice = (
                did_you_mean(shown, known)
                or "A replacement reads the pattern's labels, literals and new ops."
            )
            raise call.span.error(f"the pattern does not bind `{shown}` to {sort}", advice)


def replacements_for(match: Match, readable: dict[Value, bool]) -> tuple[dict[Value, Value], Evaluator]:
    """The value that the pattern's `replace` gives each value of a match, and the evaluator of its constants.

    What an absent optional op would bind is left out.
    """
    values: dict[Label, Value] = dict(match.bindings)
    evaluator = Evaluator(match, values, readable)
    replacements: dict[Value, Value] = {}
    for targets, sources, calls, constants, span in match.pattern.replacements:
        values |= {label: NewConstant(literal) for label, literal in constants}
        for call in calls:
            values |= zip(call.results, _build_call(call, match, values, evaluator), strict=True)
        if not all(source in values for source in sources):
            return {}, evaluator
        for target, source in zip(targets, sources, strict=True):
            if target == ANY and is_new(values[source]):
                values[source].name = UNREAD
            elif target != ANY and (old := values.get(target)):
                new = values[source]
                with evaluator.blaming(span):
                    if isinstance(new, NewConstant) and new.is_computed:
                        new = as_tensor(new, old.type.dtype)
                replacements[old] = new
    return replacements, evaluator


def _build_call(
    call: Call, match: Match, values: Mapping[Label, Value], evaluator: Evaluator
) -> tuple[Value, ...]:
    labels = list(call.operands)
    while not call.rest and labels and labels[-1] != OMITTED and labels[-1] not in values:
        labels.pop()
    operands = [*map(values.get, labels), *(match.lists.get(call.rest, ()) if call.rest else ())]
    # Each op gives its own dtype to a literal.
    operands = [NewConstant(v.literal, v.is_computed) if isinstance(v, NewConstant) else v for v in operands]
    bound: dict[str, tuple[Op, str]] = {}
    if others := call.other_attributes and match.other_attributes(call.other_attributes):
        named = {key for key, _ in call.attributes}
        bound = {key: (others[0], key) for key in others[1] if key not in named}
    attributes = {key: op.attributes[key] for key, (op, _) in bound.items()}
    for key, value in call.attributes:
        if isinstance(value, Literal):
            attributes[key] = value.value
        elif isinstance(value, Reference) and value.label in values:
            attributes[key] = OPERAND, len(operands)
            operands.append(values[value.label])
        elif isinstance(value, Reference) and (source := match.attribute_source(value.label)):
            attributes[key] = source[0].attributes[source[1]]
            bound[key] = source
        elif (computed := evaluator.attribute(value, call.span)) is not None:
            attributes[key] = computed
    # A view's op, such as a portable one, may have attributes that the dump's own op has not.
    carried = {
        key: (op.source, its)
        for key, (op, its) in bound.items()
        if op.source.attributes.get(its, ...) == op.attributes[its]
    }
    attributes = {
        key: value
        for key, value in attributes.items()
        if value is not None or key not in bound or key in carried or portable_name(call.kinds[0])
    }
    return _build(call.kinds[0], operands, len(call.results), attributes, carried)
