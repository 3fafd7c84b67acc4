"""Finds the names that a pattern takes for dtypes, though no dtype has them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterator

from logicmatch.base.spelling import nearest
from logicmatch.ir.parts import Attribute
from logicmatch.patterns.dtypes import KNOWN, dtype_attributes
from logicmatch.patterns.model import (
    ANY,
    Apply,
    Call,
    Either,
    Exists,
    Expression,
    Label,
    Literal,
    Pattern,
    Reference,
    Step,
    needed,
    parts,
)

# What C, torch and ONNX call them.
_OTHER_NAMES = {
    **{"float": "float32", "double": "float64", "half": "float16", "bfloat": "bfloat16", "str": "string"},
    **{"int": "int32", "long": "int64", "short": "int16", "byte": "uint8", "boolean": "bool", "i1": "bool"},
}
_SHORT = re.compile(r"(fp?|bf|s?i|s|ui?)(\d+)")
_LONG = {"f": "float", "b": "bfloat", "i": "int", "s": "int", "u": "uint"}
# The attributes in which a dtype goes by its name. Others, such as `Tidx` and `pooling_type`, may hold any word.
_DTYPE_KEY = re.compile(r".*dtypes?|(Dst|Src|Lhs|Rhs)?T")
_LIKELY_KEY = re.compile(r"[A-Z].*|(?!compare_).*types?|out_idx")
_NO_DTYPE = ("", "void")  # TVM's
_PLACEHOLDER_MARKS = ("@", "$")

_Keys = dict[Expression, str]
_Fails = Callable[[Step], bool]


def strange_dtypes(pattern: Pattern) -> list[str]:
    return [name for name in dict.fromkeys(_dtypes_named(pattern)) if name not in KNOWN]


def meant_by(name: str) -> str | None:
    """The dtype that a misspelt name probably means. Integers of any width are real in MLIR."""
    return None if re.fullmatch(r"u?int\d+", name) else nearest(_as_in_numpy(name), KNOWN)


def dtype_hint(name: str) -> str:
    meant = nearest(_as_in_numpy(name), KNOWN)
    return f'Did you mean "{meant}"?' if meant else ""


def texts_in(attribute: Attribute) -> list[str]:
    return [
        item for item in (attribute if isinstance(attribute, tuple) else [attribute]) if isinstance(item, str)
    ]


def may_hold_dtypes(key: str) -> bool:
    return bool(_DTYPE_KEY.fullmatch(key) or _LIKELY_KEY.fullmatch(key))


def always_holds(test: Expression, pattern: Pattern, unknown: Collection[str]) -> bool:
    """Whether a condition of `pattern` says nothing, as no value has one of these dtypes."""
    return _verdict(test, unknown, _bound_keys(pattern), lambda _: False) is True


def _as_in_numpy(name: str) -> str:
    word = re.sub(r"^(?:\w+\.|dt_)", "", name.strip().lower())
    if short := _SHORT.fullmatch(word):
        word = _OTHER_NAMES.get(word, _LONG[short[1][0]] + short[2])
    return _OTHER_NAMES.get(word, word)


def can_match(pattern: Pattern, unknown: Collection[str], fails: _Fails = lambda _: False) -> bool:
    """Whether some way through the pattern needs neither a value of an `unknown` dtype nor a step that `fails`."""
    keys = _bound_keys(pattern)
    tests = (test for test, _ in pattern.conditions)
    failing = [needed(test) for test in tests if _verdict(test, unknown, keys, fails) is False]
    makers = {label: step for step in pattern.steps for label in step.results if label != ANY}
    ways: dict[Label, set[Label] | None] = {}

    def bound_by(step: Step) -> set[Label] | None:
        """The labels that every way through a step binds; None if there is no way."""
        if fails(step) or any(name in unknown for name in _attribute_dtypes(step)):
            return None
        each = [way(label) for label in step.operands]
        found = [labels for labels in each if labels is not None]
        if not found if isinstance(step, Either) else len(found) < len(each):
            return None
        inner = set.intersection(*found) if isinstance(step, Either) else set().union(*found)
        attributes = [value for _, value in step.attributes] if isinstance(step, Call) else []
        return unless_failing(
            {*inner, *step.results, *(v.label for v in attributes if isinstance(v, Reference))}
        )

    def way(label: Label) -> set[Label] | None:
        if label not in ways:
            ways[label] = bound_by(makers[label]) if label in makers else unless_failing({label})
        return ways[label]

    def unless_failing(labels: set[Label]) -> set[Label] | None:
        return None if any(labels.issuperset(test) for test in failing) else labels

    roots = [bound_by(step) for step in pattern.steps if not step.conditional]
    return None not in roots and unless_failing(set().union(*filter(None, roots))) is not None


def _dtypes_named(pattern: Pattern) -> Iterator[str]:
    keys = _bound_keys(pattern)
    for step in pattern.steps:
        yield from _attribute_dtypes(step)
    for test, _ in pattern.conditions:
        for part in parts(test):
            if isinstance(part, Exists):
                yield from _dtypes_named(part.pattern)
            elif (name := _compared_dtype(part, keys)) is not None:
                yield name


def _attribute_dtypes(step: Step) -> list[str]:
    return [
        text
        for key, value in _attributes(step)
        if isinstance(value, Literal)
        for text in texts_in(value.value)
        if _is_meant_as_dtype(key, text)
    ]


def _attributes(step: Step) -> list[tuple[str, Expression]]:
    """The attributes of a step. Those in which ONNX holds a dtype's number come under the key `dtype`."""
    coded = dict(dtype_attributes(step))
    stated = step.attributes if isinstance(step, Call) else ()
    return [("dtype" if key in coded else key, value) for key, value in stated]


def _is_meant_as_dtype(key: str, text: str) -> bool:
    if _DTYPE_KEY.fullmatch(key):
        return text not in _NO_DTYPE and not text.startswith(_PLACEHOLDER_MARKS)
    return may_hold_dtypes(key) and _as_in_numpy(text) in KNOWN


def _bound_keys(pattern: Pattern) -> _Keys:
    return {
        value: key
        for step in pattern.steps
        for key, value in _attributes(step)
        if isinstance(value, Reference)
    }


def _compared_dtype(test: Expression, keys: _Keys) -> str | None:
    if isinstance(test, Apply) and test.function in ("==", "!="):
        for subject, name in (test.arguments, test.arguments[::-1]):
            if isinstance(name, Literal) and isinstance(name.value, str):
                is_dtype = isinstance(subject, Apply) and subject.function == "dtype"
                if is_dtype or _is_meant_as_dtype(keys.get(subject, ""), name.value):
                    return name.value
    return None


def _verdict(test: Expression, unknown: Collection[str], keys: _Keys, fails: _Fails) -> bool | None:
    """The truth of a condition on every dump, or None if that depends on the dump."""
    match test:
        case Exists(pattern=inner):
            return None if can_match(inner, unknown, fails) else False
        case Apply("when", (_, inner_test)):
            return _verdict(inner_test, unknown, keys, fails)
        case Apply("not", (inner_test,)):
            verdict = _verdict(inner_test, unknown, keys, fails)
            return None if verdict is None else not verdict
        case Apply("and" | "or" as connective, tests):
            verdicts, decisive = {_verdict(part, unknown, keys, fails) for part in tests}, connective == "or"
            return decisive if decisive in verdicts else None if None in verdicts else not decisive
        case Apply(relation, _) if _compared_dtype(test, keys) in unknown:
            return relation == "!="
    return None
