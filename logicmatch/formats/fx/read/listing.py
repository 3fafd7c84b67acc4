"""Reads the lines of `print(graph)`, in which strings have no quotes."""

from __future__ import annotations

import re
from functools import lru_cache

from logicmatch.base import limits
from logicmatch.base.errors import ParseError
from logicmatch.formats.fx.read.nodes import (
    GET_ATTR,
    OUTPUT,
    PLACEHOLDER,
    Argument,
    Node,
    Ref,
    dictionary,
    op_kind,
    refs,
    torch_constant,
    with_fields,
)
from logicmatch.formats.fx.read.sizes import detailed, type_hint, with_default

_NODE = re.compile(r"%(\w+) :(.*?) \[(?:num_|#)users=(\d{1,9})\] = (\w+)\[target=([^\]]+)\](.*)")
_USE = re.compile(r"%\w+")
_DELIMITER = re.compile(r", |[][(){}]")
_BRACKET = re.compile(r"[][(){}]")
_FLAT_ITEM = re.compile(r"[^][(){}, ]++|\[[^][(){}]*+\]")
_FLAT_ITEMS = re.compile(rf"(?:{_FLAT_ITEM.pattern})(?:, (?:{_FLAT_ITEM.pattern}))*+")
_INTEGER = re.compile(r"-?\d{1,40}")
_FLOAT = re.compile(r"-?(?:\d++\.?\d*+(?:e[-+]?\d+)?|inf|nan)")
_CONSTRUCTED = re.compile(r"([\w.]+)\((.*)\)")
_FIELD = re.compile(r"^\w+=")
_WORDS: dict[str, Argument] = {"None": None, "True": True, "False": False}


def parse_node(text: str, line: int) -> tuple[Node, int]:
    """The node on a line, and its stated users less the nodes that it uses. A whole graph's add up to 0."""
    if text.startswith("return "):
        returned = _argument(text[7:], names_are_bare=True)
        return Node("", OUTPUT, [returned], line=line), -len({ref.name for ref in refs(returned)})
    found = _NODE.fullmatch(text)
    if found is None:
        raise ParseError("expected `%name : [num_users=N] = kind[target=...]` or `return`")
    name, annotation, users, opcode, target, rest = found.groups()
    node = _node(name, opcode, target, rest, line)
    if annotation:
        node.type = detailed(node.type, hint=type_hint(annotation))
    if node.kind == PLACEHOLDER and rest:
        node.type = with_default(node.type, _argument(rest[9:].removesuffix(")"), names_are_bare=False))
    used = rest.count("%")
    return node, int(users) - (len(set(_USE.findall(rest))) if used > 1 else used)


def _node(name: str, opcode: str, target: str, rest: str, line: int) -> Node:
    if opcode == "placeholder" and (not rest or rest.startswith("(default=")):
        return Node(name, PLACEHOLDER, line=line)
    if opcode == "get_attr" and not rest:
        return Node(name, GET_ATTR, line=line)
    listed, separator, named = rest[9:-2].rpartition("), kwargs = {")
    if not (separator and rest.startswith("(args = (") and rest.endswith("})")):
        raise ParseError("expected `(args = (...), kwargs = {...})`")
    arguments = [_operand(item) for item in _items(listed)]
    keywords: dict[str, Argument] = {}
    for item in _items(named):
        key, colon, value = item.partition(": ")
        if colon and key.isidentifier():
            keywords[key] = _operand(value)
        elif keywords and isinstance(keywords[last := next(reversed(keywords))], str):
            keywords[last] = f"{keywords[last]}, {item}"
        else:
            raise ParseError(f"expected `name: value`, not `{item[:40]}`")
    if opcode == "call_module":
        return Node(name, opcode, arguments, {"target": target, **keywords}, line=line)
    if opcode == "call_method":
        return Node(name, f"Tensor.{target}", arguments, keywords, line=line)
    if opcode != "call_function":
        raise ParseError(f"`{opcode}` is no kind of FX node")
    if "einsum" in target or "_assert" in target:
        arguments = _join_strings(arguments)
    return Node(name, op_kind(target), arguments, keywords, line=line)


def _join_strings(arguments: list[Argument]) -> list[Argument]:
    """Joins neighbouring strings, as an equation may hold the comma that also parts arguments."""
    joined: list[Argument] = []
    for argument in arguments:
        if joined and isinstance(argument, str) and isinstance(joined[-1], str):
            joined[-1] += f", {argument}"
        else:
            joined.append(argument)
    return joined


def _items(text: str) -> list[str]:
    """Splits a text at its outermost commas."""
    if not (text := text.removesuffix(",")):
        return []
    if not _BRACKET.search(text):
        return text.split(", ")
    if _FLAT_ITEMS.fullmatch(text):
        return _FLAT_ITEM.findall(text)
    items = []
    start = depth = 0
    for found in _DELIMITER.finditer(text):
        if found[0] != ", ":
            depth += 1 if found[0] in "([{" else -1
            if depth >= limits.NESTING:
                raise ParseError(f"brackets nest more than {limits.NESTING} deep")
        elif not depth:
            items.append(text[start : found.start()])
            start = found.end()
    if depth:
        raise ParseError("a bracket is unmatched")
    return [*items, text[start:]]


def _operand(text: str) -> Argument:
    return Ref(text[1:]) if text.startswith("%") and text[1:].isidentifier() else _cached_argument(text)


@lru_cache(maxsize=4096)
def _cached_argument(text: str) -> Argument:
    return _argument(text, names_are_bare=False)


def _argument(text: str, names_are_bare: bool) -> Argument:
    if text in _WORDS:
        return _WORDS[text]
    if _INTEGER.fullmatch(text):
        return int(text)
    if _FLOAT.fullmatch(text):
        return float(text)
    if (names_are_bare or text.startswith("%")) and text.removeprefix("%").isidentifier():
        return Ref(text.removeprefix("%"))
    brackets = text[:1] + text[-1:]
    if brackets in ("()", "[]"):
        return tuple([_argument(item, names_are_bare) for item in _items(text[1:-1])])
    if brackets == "{}":
        pairs = [item.partition(": ")[::2] for item in _items(text[1:-1])]
        values = tuple([_argument(value, names_are_bare) for _, value in pairs])
        return dictionary([key.strip("'") for key, _ in pairs], values)
    if call := _CONSTRUCTED.fullmatch(text):
        items = _items(call[2])
        values = tuple([_argument(_FIELD.sub("", item), names_are_bare) for item in items])
        keys = [field[0][:-1] if (field := _FIELD.match(item)) else None for item in items]
        return with_fields(call[1], keys, values) if refs(values) else text
    if re.search(r"(?:^|[ (\[])%[A-Za-z_]", text) or (
        names_are_bare and not re.fullmatch(r"[\w.]+|'.*'", text)
    ):
        raise ParseError(f"expected a value or a literal, not `{text[:40]}`")
    return torch_constant(text)
