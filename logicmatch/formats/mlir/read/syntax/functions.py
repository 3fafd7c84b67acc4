"""Reads a function's name and attributes, in custom or generic syntax."""

from __future__ import annotations

from collections.abc import Sequence

from logicmatch.base.errors import ParseError
from logicmatch.formats.mlir.read.syntax import wording
from logicmatch.formats.mlir.read.syntax.attributes import parse_attribute, parse_dictionary
from logicmatch.formats.mlir.read.syntax.forms import OpFormCache
from logicmatch.formats.mlir.read.syntax.kinds import Kind
from logicmatch.formats.mlir.read.syntax.results import listed_results
from logicmatch.formats.mlir.read.syntax.tokens import split
from logicmatch.ir.parts import SYNTAX, Attribute


def function_head(
    kind: Kind, text: str, forms: OpFormCache, has_body: bool
) -> tuple[str, dict[str, Attribute]]:
    """A function's name and attributes, from all that follows the op's name but the body and location."""
    if kind.is_generic:
        attributes = dict(forms.get(kind, text, 0).attributes)
        name = attributes.get("sym_name")
        signature = split(str(attributes.get("function_type", attributes.get("type", ""))))
    else:
        name, attributes, signature = _custom_head(kind, split(text), has_body)
    if not isinstance(name, str):
        raise ParseError("expected the function's name and arguments")
    if attributes.get("sym_visibility") == "public":
        del attributes["sym_visibility"]
    for key in ("arg_attrs", "res_attrs"):
        if isinstance(listed := attributes.get(key), tuple) and not any(listed):
            del attributes[key]
    if not has_body:
        # No body states its types again, and it is linked by its name.
        attributes = {key: attributes[key] for key in attributes if key not in ("sym_name", "type")}
        arguments, results = (", ".join(map(_type, listed_results(part))) for part in _sides(signature))
        attributes |= {"external": name, "function_type": f"({arguments}) -> ({results})"}
    return name, attributes


def _custom_head(
    kind: Kind, tokens: list[str], has_body: bool
) -> tuple[Attribute, dict[str, Attribute], list[str]]:
    at = next((at for at, token in enumerate(tokens[:-1]) if token[0] == "@"), None)
    if at is None or tokens[at + 1][0] not in "(<[":
        return None, {}, []
    attributes: dict[str, Attribute] = {}
    words, rest = tokens[:at], tokens[at + 1 :]
    if "attributes" in rest[:-1]:
        start = rest.index("attributes")
        attributes, rest = dict(parse_dictionary(rest[start + 1])), rest[:start] + rest[start + 2 :]
    if words and words[0] in wording.VISIBILITIES:
        attributes["sym_visibility"] = words.pop(0)
    length = (3 if rest[1:2] == ["->"] else 1) if rest[0][0] == "(" else 0
    signature, (arguments, results) = rest[:length], _sides(rest[:length])
    # A body's arguments have their own attributes as details.
    for key, part in (("arg_attrs", [] if has_body else arguments), ("res_attrs", results)):
        attributes.setdefault(key, tuple(map(_dictionary, listed_results(part))))
    if words or rest[length:]:
        attributes[SYNTAX] = wording.spaced([*words, "@", *rest[length:]])
    return parse_attribute([tokens[at]]), attributes, signature


def _sides(signature: list[str]) -> tuple[list[str], list[str]]:
    return signature[:1], signature[2:]


def _dictionary(item: Sequence[str]) -> Attribute:
    group = next((token for token in item if token[0] == "{" and "%" not in token[:3]), "{}")
    return tuple(sorted(parse_dictionary(group), key=lambda entry: entry[0]))


def _type(item: Sequence[str]) -> str:
    return wording.spaced([token for token in (item[2:] if item[1:2] == [":"] else item) if token[0] != "{"])
