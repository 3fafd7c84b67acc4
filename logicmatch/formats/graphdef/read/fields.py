"""Reads the fields of a GraphDef or a MetaGraphDef in pbtxt into its records."""

from __future__ import annotations

import re
from functools import partial
from typing import Any

from logicmatch.formats.common.source import LineCounter, Source
from logicmatch.formats.graphdef import messages
from logicmatch.formats.graphdef.pbtxt import Scanner
from logicmatch.formats.graphdef.read import entries
from logicmatch.formats.graphdef.read.entries import Entry
from logicmatch.formats.graphdef.records import Body, Module, Node

GRAPH_FIELDS = ("node", "library", "versions", "version", "debug_info")
_UNREAD_NODE_FIELDS = ("experimental_debug_info",)
_UNREAD_META_GRAPH_FIELDS = ("saver_def", "collection_def", "object_graph_def")
_PLAIN_NODE_HEAD = re.compile(
    r'\s*+name: "([^"\\\n]++)"\s*+op: "(\w++)"((?:\s*+input: "[^"\\\n]*+")*+)(?=\s++[a-z}])'
)
_CACHED_LENGTH = 5120  # enough for any tensor that the scanner decodes, which is slow
_DEEPEST_INDENT = 64


def _tensor_at(source: Source, start: int, opener: str) -> Any:
    scanner = Scanner(source, keeps_weights=True)
    scanner.position = start
    return scanner.fill(messages.load(source).attr_value(), opener).tensor


class FieldReader:
    """A reader of pbtxt fields, which caches the text that nodes repeat."""

    def __init__(self, source: Source, scanner: Scanner, lines: LineCounter) -> None:
        self._source, self._scanner, self._lines = source, scanner, lines
        self._messages = messages.load(source)
        # Most attributes, and most nodes past their inputs, repeat an earlier one to the letter.
        self._entries: dict[str, Entry] = {}
        self._tails: dict[str, Node] = {}

    def meta_graph(self, module: Module, opener: str) -> None:
        scanner = self._scanner
        module.fetched = set()
        for name, token in scanner.fields(opener):
            if name == "graph_def":
                for inner_name, inner in scanner.fields(token):
                    self.graph_field(module, inner_name, inner)
            elif name == "meta_info_def":
                self._meta_info(module, token)
            elif name == "signature_def":
                holder = self._messages.saved_model().meta_graphs.add()
                scanner.fill_entry(holder, name, token, skips_unknown=True)
                for key, signature in holder.signature_def.items():
                    entries.add_signature(module, key, signature)
            elif name == "asset_file_def":
                assets = self._messages.saved_model().meta_graphs.add().asset_file_def
                module.assets.append(scanner.fill(assets.add(), token, skips_unknown=True).filename)
            else:
                self._skip(name, token, _UNREAD_META_GRAPH_FIELDS, "MetaGraphDef")

    def _meta_info(self, module: Module, opener: str) -> None:
        scanner, tags = self._scanner, []
        for name, token in scanner.fields(opener):
            if name == "tags":
                tags.append(scanner.string(token))
            elif name == "stripped_op_list":
                entries.add_definitions(module, scanner.fill(self._messages.op_list(), token))
            else:
                scanner.skip(token)
        module.title = ", ".join(tags)

    def graph_field(self, module: Module, name: str, opener: str) -> None:
        scanner = self._scanner
        if name == "node":
            module.top.nodes.append(self._node(opener))
        elif name == "versions":
            versions = scanner.fill(self._messages.graph_def().versions, opener)
            module.producer, module.min_consumer = versions.producer, versions.min_consumer
        elif name == "library":
            for inner_name, token in scanner.fields(opener):
                if inner_name == "function":
                    module.library.append(self._function(token))
                elif inner_name == "gradient":
                    gradient = scanner.fill(self._messages.graph_def().library.gradient.add(), token)
                    module.gradients.append((gradient.function_name, gradient.gradient_func))
                else:
                    self._skip(inner_name, token, ("registered_gradients",), "library")
            module.library_end = scanner.position - 1
        else:
            self._skip(name, opener, GRAPH_FIELDS, "GraphDef")

    def _function(self, opener: str) -> Body:
        scanner = self._scanner
        function = Body(line=self._lines.at(scanner.field_start))
        for name, token in scanner.fields(opener):
            if name == "node_def":
                function.nodes.append(self._node(token))
            elif name == "signature":
                entries.set_signature(function, scanner.fill(self._messages.op_def(), token))
            elif name == "ret":
                start = scanner.field_start
                key, function.returns[key] = self._pair(name, token)
                function.return_spans[key] = (start, scanner.position)
            elif name == "control_ret":
                function.control_returns.add(self._pair(name, token)[1])
            elif name == "attr":
                entry = self._entry(token)
                function.attributes[entry.key] = entry.value
            elif name == "arg_attr":
                self._argument_attributes(function, token)
            elif name == "resource_arg_unique_id":
                pair = {part: scanner.integer(text) for part, text in scanner.fields(token)}
                function.details[f"{name}.{pair.get('key', 0)}"] = pair.get("value", 0)
            else:
                raise scanner.unknown_field(name, "FunctionDef")
        return function

    def _pair(self, name: str, opener: str) -> tuple[str, str]:
        scanner = self._scanner
        pair = {part: scanner.string(text) for part, text in scanner.fields(opener)}
        if pair.keys() != {"key", "value"}:
            raise scanner.error(f"a `{name}` has a `key` and a `value`")
        return pair["key"], pair["value"]

    def _argument_attributes(self, function: Body, opener: str) -> None:
        scanner, index, found = self._scanner, 0, []
        for name, token in scanner.fields(opener):
            if name == "key":
                index = scanner.integer(token)
            elif name == "value":
                for inner_name, inner in scanner.fields(token):
                    if inner_name != "attr":
                        raise scanner.unknown_field(inner_name, "function's argument")
                    found.append(self._entry(inner))
            else:
                raise scanner.unknown_field(name, "function's argument")
        for entry in found:
            entries.add_argument_attribute(function, index, entry.key, entry.value)

    def _node(self, opener: str) -> Node:
        start = self._scanner.field_start
        node = self._node_content(opener, self._lines.at(start))
        node.span = (start, self._scanner.position)
        return node

    def _node_content(self, opener: str, line: int) -> Node:
        scanner = self._scanner
        head = _PLAIN_NODE_HEAD.match(scanner.text, scanner.position) if opener == "{" else None
        if head is None:
            return self._node_fields(Node("", "", [], {}, line=line), opener)
        inputs = head[3].split('"')[1::2]
        start = scanner.position = head.end()
        tail = self._likely_rest()
        if like := self._tails.get(tail):
            scanner.position += len(tail)
            return like.copied(head[1], head[2], inputs, line)
        node = self._node_fields(Node(head[1], head[2], inputs[:], {}, line=line), opener)
        if scanner.position == start + len(tail) and node.inputs == inputs:
            self._tails[tail] = node
        return node

    def _node_fields(self, node: Node, opener: str) -> Node:
        scanner = self._scanner
        for name, token in scanner.fields(opener):
            if name == "attr":
                entries.add_entry(node, self._entry(token))
            elif name == "input":
                node.inputs.append(scanner.string(token))
            elif name == "name" and not node.name:
                node.name = scanner.string(token)
            elif name == "op" and not node.kind:
                node.kind = scanner.string(token)
            elif name == "device":
                node.device = scanner.string(token)
            elif name == "experimental_type":
                start = scanner.position
                scanner.skip(token)
                node.full_type = " ".join([token, *scanner.text[start : scanner.position].split()])
            elif name in ("name", "op"):
                raise scanner.error(f"this node has a second `{name}`")
            else:
                self._skip(name, token, _UNREAD_NODE_FIELDS, "NodeDef")
        return node

    def _entry(self, opener: str) -> Entry:
        scanner = self._scanner
        spelling = self._likely_rest() if opener == "{" else ""
        end = scanner.position + len(spelling)
        if entry := self._entries.get(spelling):
            scanner.position = end
            return entry
        key, value, whole_tensor = "", self._messages.attr_value(), None
        for name, token in scanner.fields(opener):
            if name == "key":
                key = scanner.string(token)
            elif name == "value":
                start, scanner.has_skipped_weights = scanner.position, False
                scanner.fill(value, token)
                if scanner.has_skipped_weights:
                    whole_tensor = partial(_tensor_at, self._source, start, token)
            else:
                raise scanner.unknown_field(name, "node's attribute")
        if not key:
            raise scanner.error("this attribute has no `key`")
        entry = entries.entry(key, value, whole_tensor)
        if scanner.position == end:
            self._entries[spelling] = entry
        return entry

    def _likely_rest(self) -> str:
        """The text up to the `}` under the last field's name: a guess, so cache it only once it is parsed."""
        scanner, text = self._scanner, self._scanner.text
        name, start = scanner.field_start, scanner.position
        line_start = text.rfind("\n", max(name - _DEEPEST_INDENT, 0), name)
        closing = "\n}" if line_start < 0 else text[line_start:name] + "}"
        end = text.find(closing, start, start + _CACHED_LENGTH)
        return "" if end < 0 else text[start : end + len(closing)]

    def _skip(self, name: str, token: str, unread: tuple[str, ...], message: str) -> None:
        if name not in unread:
            raise self._scanner.unknown_field(name, message)
        self._scanner.skip(token)
