"""Parses an op's template (its text less results, regions and value names) into its kind, attributes and types.

Ops of one form differ only in their values, so a form is read once however often it occurs.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from types import MappingProxyType

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.syntax import custom, hlo, results, upstream, wording
from logicmatch.formats.mlir.read.syntax.attributes import parse_attribute, parse_dictionary
from logicmatch.formats.mlir.read.syntax.kinds import HLO, Kind, kind_of
from logicmatch.formats.mlir.read.syntax.templates import value_count
from logicmatch.formats.mlir.read.syntax.tokens import inside, is_group, shown, split
from logicmatch.formats.mlir.read.syntax.types import parse_optional_type
from logicmatch.ir.parts import SYNTAX, UNKNOWN_TYPE, Attribute, Type

_VALUE_LIST = re.compile(r"\(\s*(?:%(?:\s*,\s*%)*\s*)?\)")
_TENSOR = r"tensor<[\w?]++>"
_TENSOR_SIGNATURE = re.compile(rf"(?:\({_TENSOR}(?>, {_TENSOR})*+\) -> )?({_TENSOR})")
_GLOBAL = re.compile(r".*\.(?:global|rodata)")
_ELEMENTS = re.compile(r"dense(?:_resource)?\s*<|#\w+\.parameter\.named<")
_LONG_ELEMENTS = 1000
_WITH_PAYLOAD = ("linalg.map", "linalg.reduce")
# Stored patterns use these names.
ALSO_AS_PRINTED = {"einsum_config": "config", "static_inner_tiles": "inner_tiles"}
# Without a region or operands, these are the terminators that the custom form leaves out.
_IMPLICIT_TERMINATORS = ("scf.reduce", "scf.forall.in_parallel")


@dataclass(slots=True, eq=False)
class OpForm:
    """The parts that all ops of one template share.

    `order` lists the template's values as operands, where that is not the order in which they stand.
    `payload` is the op that is named in place of a region. `tied` pairs each value that stands for a result's
    type with that result's index. A global's elements are its attribute `initial_key`, of `initial_type`.
    """

    kind: str
    attributes: Mapping[str, Attribute]
    result_types: Sequence[Type]
    is_terminator: bool = False
    is_const: bool = False
    order: Sequence[int] | None = None
    payload: OpForm | None = None
    tied: Sequence[tuple[int, int]] = ()
    printed: wording.OpText | None = None
    initial_key: str = ""
    initial_type: Type = UNKNOWN_TYPE


class OpFormCache:
    """A cache of the form of each template."""

    def __init__(self) -> None:
        self.met: dict[tuple[Kind, str, int], OpForm] = {}
        self._untyped: dict[tuple[Kind, str, int], OpForm] = {}
        self._variants: dict[tuple[OpForm, str, Attribute], OpForm] = {}

    def get(self, kind: Kind, template: str, result_count: int) -> OpForm:
        """The form of a template, which follows the op's name and has `%` for each operand and `$` for other values."""
        key = kind, template, result_count
        form = self.met.get(key)
        if form is None:
            form = self.met[key] = self._read(kind, template, result_count)
            elements = form.attributes.get(form.initial_key or "value") if template[_LONG_ELEMENTS:] else None
            if isinstance(elements, str) and elements.startswith("dense<"):
                template = template.replace(elements, "dense<>")  # weights are kept once
            form.printed = wording.OpText(kind, template)
        return form

    def extended(self, form: OpForm, key: str, value: Attribute) -> OpForm:
        """The form with one more attribute, which the op's place gives it."""
        if (form, key, value) not in self._variants:
            attributes = MappingProxyType({key: value, **form.attributes})
            self._variants[form, key, value] = replace(form, attributes=attributes)
        return self._variants[form, key, value]

    def with_body(self, form: OpForm, body: str) -> OpForm:
        """The form with the text of a region that the op's name implies."""
        if (form, "", body) not in self._variants:
            printed = form.printed and form.printed._replace(body=body)
            self._variants[form, "", body] = replace(form, printed=printed)
        return self._variants[form, "", body]

    def _read(self, kind: Kind, template: str, result_count: int) -> OpForm:
        """Parses a new template. Most differ from an old one only in their tensors' types, and reuse its form."""
        head, _, signature = template.rpartition(" : ")
        tensors = _TENSOR_SIGNATURE.fullmatch(signature)
        if not (tensors and result_count == 1 and (kind.is_generic or kind.name.startswith(HLO))):
            return _parse_form(kind, template, result_count)
        key = kind, head, signature.count("<") if signature[0] == "(" else 0
        if old := self._untyped.get(key):
            return OpForm(old.kind, old.attributes, results.types_in(tensors[1]))
        form = _parse_form(kind, template, result_count)
        if not (form.is_const or form.payload or form.order or kind.implies_body):
            self._untyped[key] = form
        return form


def _parse_form(kind: Kind, template: str, result_count: int) -> OpForm:
    tokens, name, operand_count = split(template), kind.name, value_count(template)
    if tokens and tokens[-1] in (",", "=", ":", "->", "=>"):
        raise ParseError(f"expected more after `{tokens[-1]}`")
    initial = _initial(tokens, kind.is_generic) if kind.defines_symbol and _GLOBAL.fullmatch(name) else None
    if initial and not kind.is_generic and initial[0].startswith("dense"):
        tokens = [token.replace(initial[0], "dense<>") for token in tokens]
    form = _generic(name, tokens, result_count) if kind.is_generic else _custom(kind, tokens, result_count)
    if initial:
        form.initial_key = "value" if kind.is_generic and "value" in form.attributes else "initial_value"
        form.attributes = {**form.attributes, form.initial_key: parse_attribute(initial)}
        form.initial_type = parse_optional_type(initial[-1]) or UNKNOWN_TYPE
    form.is_terminator = not form.result_types and (
        kind.is_terminator or (name in _IMPLICIT_TERMINATORS and not operand_count)
    )
    form.is_const = kind.is_constant or (
        name == "torch.operator" and form.attributes.get("name") == "onnx.Constant"
    )
    shape = form.result_types[0].shape if form.result_types else None
    form.attributes = _completed(name, form.attributes, operand_count, None if shape is None else len(shape))
    if not kind.is_generic and operand_count > 2:
        places = range(operand_count)
        if name in ("stablehlo.reduce", "mhlo.reduce"):  # printed as (input init: value) pairs
            form.order = [*places[::2], *places[1::2]]
        elif name in upstream.PACKS:  # the destination is printed last
            form.order = [0, places[-1], *places[1:-1]]
    return form


def _initial(tokens: list[str], is_generic: bool) -> list[str] | None:
    """A global's elements, `:` and their type, which may have been stated before them."""
    for at, token in enumerate(tokens):
        if is_group(token) and (is_generic or token[0] == "("):
            if found := _initial(inside(token), is_generic):
                return found
        elif _ELEMENTS.match(token) and (not is_generic or "value" in tokens[at - 2]):
            return [token, ":", tokens[at + 2] if tokens[at + 1 : at + 2] == [":"] else tokens[at - 2]]
    return None


def _completed(
    name: str, stated: Mapping[str, Attribute], operand_count: int, rank: int | None
) -> Mapping[str, Attribute]:
    """The attributes with the op's defaults, and with each field of its dimension numbers as an attribute too."""
    found = dict(hlo.defaults(name.partition(".")[2]) if name.startswith(HLO) else ())
    for key, value in stated.items():
        if key.endswith("dimension_numbers") and isinstance(value, tuple):
            for field in value:
                if isinstance(field, tuple) and len(field) == 2 and isinstance(field[0], str):
                    found[field[0]] = field[1]
    found.update(stated)
    upstream.complete(name, found, operand_count, rank)
    found |= {printed: found[key] for key, printed in ALSO_AS_PRINTED.items() if key in found}
    return MappingProxyType(found)


def _generic(name: str, tokens: list[str], result_count: int) -> OpForm:
    if len(tokens) < 5 or tokens[-4] != ":" or tokens[-2] != "->" or not _VALUE_LIST.fullmatch(tokens[0]):
        raise ParseError('expected `"name"(operands) : (types) -> types`')
    attributes: dict[str, Attribute] = {}
    operand_count = tokens[0].count("%")
    for token in tokens[1:-4]:
        if token[0] == "<" and token[1:-1].lstrip().startswith("{"):
            attributes.update(parse_dictionary(token[1:-1].strip()))
        elif token[0] == "{":
            attributes.update(parse_dictionary(token))
        elif token[0] not in "[<,":
            raise ParseError(f"expected attributes or a region, not `{shown(token)}`")
    types = results.types_in(tokens[-1])
    results.check_count("operands", operand_count, len(results.types_in(tokens[-3])))
    results.check_count("results", result_count or len(types), len(types))
    return OpForm(name, attributes, types)


def _custom(kind: Kind, tokens: list[str], result_count: int) -> OpForm:
    name, payload, workgroups = kind.name, None, []
    if name in _WITH_PAYLOAD and tokens and tokens[0][0] == "{":
        payload, tokens = _payload(inside(tokens[0])), tokens[1:]
    elif "applies" in tokens[:-1] and name.startswith(HLO):
        payload = _payload([tokens[tokens.index("applies") + 1]])
    if "count" in tokens and "->" in tokens[: tokens.index("count")]:
        # IREE's region for the workgroups has a signature of its own.
        tokens, workgroups = tokens[: tokens.index("count")], tokens[tokens.index("count") :]
    signature = results.after_last(":", tokens) if ":" in tokens else []
    head = tokens[: -len(signature) - 1] if signature else tokens
    literal = _literal(head) if kind.is_constant else None
    stated, words, has_unread = custom.read_head(kind, tuple([one for one in head if one is not literal]))
    attributes, after = dict(stated), []
    for token in signature:
        attributes.update(entries := custom.dictionary(kind, token))
        after += [] if entries else [token]
    if wording.has_unread_words(kind, after + workgroups):
        words, has_unread = [*words, *[":"] * bool(after), *after, *workgroups], True
    types = results.result_types(kind, head, signature, result_count)
    if literal:
        written = (
            inside(literal) if literal[0] == "(" else [literal, *[":"] * bool(signature), *signature[:1]]
        )
        attributes.setdefault("values" if "values" in attributes else "value", parse_attribute(written))
    if kind.is_constant and isinstance(attributes.get("value"), bool) and not signature and result_count == 1:
        types = [Type("bool", ())]
    if has_unread:
        attributes.setdefault(SYNTAX, wording.spaced(words))
    form = OpForm(name, attributes, types, payload=payload)
    return replace(form, tied=_tied(tokens)) if result_count and "->" in tokens else form


def _literal(head: list[str]) -> str | None:
    """The token that is a constant's value."""
    if head[:1] == [":"] and head[-2:-1] == ["="]:  # `: type = elements : type`
        return head[-1]
    first = next((token for token in head if token[0] not in "{<"), None)
    is_value = (
        first
        and first not in (":", "%")
        and "=" not in head
        and first not in ("value", "values")
        and first.strip("( \n)")
    )
    return first if is_value else None


def _payload(tokens: list[str]) -> OpForm:
    if not tokens or "." not in tokens[0]:
        raise ParseError("expected the name of an op to apply")
    name = kind_of(tokens[0]).name
    stated = {key: value for token in tokens[1:] for key, value in parse_dictionary(token)}
    return OpForm(name, _completed(name, stated, 0, None), ())


def _tied(tokens: list[str]) -> list[tuple[int, int]]:
    """The operands whose storage a result reuses, each with that result. IREE writes `-> %operand`."""
    listed = results.after_last("->", tokens)
    place = value_count(" ".join(tokens[: len(tokens) - len(listed)]))
    tied = []
    for index, item in enumerate(results.listed_results(listed)):
        if item[:1] == ["%"]:
            tied.append((place, index))
        place += value_count(" ".join(item))
    return tied
