"""Records the block that each op lies in, and where each branch leads. A region is one list of ops."""

from __future__ import annotations

import re
from itertools import pairwise

from logicmatch.formats.common.details import detailed
from logicmatch.formats.mlir.read.bodies import Body
from logicmatch.formats.mlir.read.syntax.forms import OpFormCache
from logicmatch.formats.mlir.read.syntax.tokens import STRING
from logicmatch.formats.mlir.read.syntax.wording import OpText

LABEL = re.compile(r"\^[\w$.-]++")
_SUCCESSOR = re.compile(rf"{STRING}|({LABEL.pattern})")


def without_successors(text: str) -> tuple[str, list[str]]:
    """The text with a bare `^` for each block that it names, and their labels."""
    labels = [label for label in _SUCCESSOR.findall(text) if label]
    return _SUCCESSOR.sub(lambda found: "^" if found[1] else found[0], text), labels


class Blocks:
    """The blocks of one region, numbered from 0 in their order, as their labels are only names."""

    def __init__(self, body: Body) -> None:
        self.arguments: list[int] = []
        self.outputs: list[int] = []
        self.terminators: list[OpText] = []
        self.branches: dict[int, list[str]] = {}  # the labels that the op of each row names
        self.numbers: dict[str, int] = {}
        self._body = body
        self._first_rows: list[int] = []  # of each block but the entry

    def begin(self, label: str, arguments: list[int]) -> None:
        """Starts a block after the entry."""
        self._first_rows.append(len(self._body.forms))
        number = self.numbers[label] = len(self._first_rows)
        self.arguments += arguments
        for argument in arguments:
            self._body.types[argument] = detailed(self._body.types[argument], {"block": number})

    def finish(self, forms: OpFormCache) -> None:
        body = self._body
        for row, labels in self.branches.items():
            successors = tuple(self.numbers.get(label, label) for label in labels)
            body.forms[row] = forms.extended(body.forms[row], "successors", successors)
        for number, (start, end) in enumerate(pairwise([*self._first_rows, len(body.forms)]), 1):
            for row in range(start, end):
                if body.columnar.block_of(row) is body.columnar.block_of(start):
                    body.forms[row] = forms.extended(body.forms[row], "block", number)
