"""Reads an op's `loc(...)`, through the aliases that each module of a log numbers afresh."""

from __future__ import annotations

import re
from collections.abc import Mapping

from logicmatch.formats.mlir.read.syntax.attributes import unquote
from logicmatch.formats.mlir.read.syntax.tokens import ANGLE_GROUP, STRING
from logicmatch.ir.dialect import Location

ALIAS_USE = re.compile(r"#(?<=[(\[,\s]#)loc\d*+(?=[,)\]\s])")
_PART = rf"({STRING})(?:\s*:\s*(\d+))?|(#[\w$]+)|(callsite)|{ANGLE_GROUP}"


def location(text: str, aliases: Mapping[str, str]) -> Location | None:
    """The first file and line, which in a call site is the innermost; and the first name outside call sites.

    JAX and TensorFlow put the op's type first, as `"Relu:"`. The name after that counts even in a call site.
    """
    source, scope, in_call_site, is_tagged = "", "", False, False
    pending, seen = [re.finditer(_PART, text)], set()
    while pending and not source:
        for quoted, line, alias, call_site in (part.groups() for part in pending[-1]):
            in_call_site |= bool(call_site)
            if line:
                source = f"{unquote(quoted)}:{line}"
                break
            if quoted and quoted.endswith(':"'):
                is_tagged = True
            elif quoted and not scope and (is_tagged or not in_call_site):
                scope = unquote(quoted)
            elif alias in aliases and alias not in seen:
                seen.add(alias)
                pending.append(re.finditer(_PART, aliases[alias]))
                break
        else:
            pending.pop()
    return Location(source, scope) if source or scope else None
