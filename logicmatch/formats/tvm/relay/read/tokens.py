"""Splits Relay into tokens a line at a time, as what follows a function in a log need not be Relay."""

from __future__ import annotations

import re
from collections.abc import Iterator

from logicmatch.base.errors import ParseError
from logicmatch.formats.tvm.read.lines import Lines

# Importers leave dots, colons and slashes in names: `%conv1.weight`, `%onnx::Add_7`, `%model/kernel:0`.
_NAME = r"[%@](?:[^\s,:;=()\[\]{}]++|:(?!\s|$|Tensor\[))++"
_TOKEN = re.compile(
    rf"{_NAME}|Tensor\[\([^()]*+\), ?\w++\]|meta\[[\w.]++\]\[[0-9]++\]"
    r"|-?[0-9][\w.]*+(?:(?<=e)[+-]\w++)?|-?\w[\w.]*+\??|\.[0-9]++"
    r"""|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?|//.*|"(?:[^"\\]|\\.)*+"?|'[^']*+'?|->|=>|\S"""
)
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")


class Tokens:
    """A cursor over tokens.

    `peek` stays on the line; the other methods go on to the next of `lines`, if it is given.
    """

    def __init__(self, text: str = "", lines: Lines | None = None, inside: str = "") -> None:
        self._lines = lines
        self._inside = inside
        self.load(text)

    def load(self, line: str) -> None:
        tokens: list[str] = _TOKEN.findall(line)
        if tokens and tokens[-1].startswith("//"):
            tokens.pop()
        self._reversed = ["", "", *reversed(tokens)]

    def peek(self, skipped: int = 0) -> str:
        return self._reversed[-1 - skipped]

    def take_line(self) -> str:
        """The next line, for the caller to `load` or to read by other means."""
        assert self._lines is not None
        return self._lines.take_inside(self._inside)

    def ahead(self) -> str:
        while not self._reversed[-1] and self._lines is not None:
            self.load(self.take_line())
        return self._reversed[-1]

    def take(self) -> str:
        if not (self._reversed[-1] or self.ahead()):
            raise self.unexpected("more")
        return self._reversed.pop()

    def accept(self, token: str) -> bool:
        found = (self._reversed[-1] or self.ahead()) == token
        if found:
            self._reversed.pop()
        return found

    def take_optional_tensor_declaration(self) -> tuple[str, str] | None:
        """The name and type of `%x: Tensor[(1, 8), float32]`, if that comes next with no comment after it."""
        tokens = self._reversed
        if tokens[-2] != ":" or tokens[-3][:8] != "Tensor[(" or tokens[-4] not in (",", ")", "="):
            return None
        name, _, annotation = tokens.pop(), tokens.pop(), tokens.pop()
        return name, annotation

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"`{token}`")

    def expect_line_end(self) -> None:
        if self.peek():
            raise self.unexpected("the end of the line")

    def each_until(self, closer: str) -> Iterator[None]:
        """Stops before each item of a list parted by commas, then takes `closer`."""
        while not self.accept(closer):
            yield
            if not self.accept(","):
                self.expect(closer)
                return

    def comments(self) -> str:
        """Takes the comments that come next on this line."""
        if self._reversed[-1][:2] != "/*":
            return ""
        taken = []
        while self._reversed[-1].startswith("/*"):
            if not self._reversed[-1].endswith("*/", 2):
                raise ParseError("a comment is never closed")
            taken.append(self._reversed.pop())
        return " ".join(taken)

    def group(self) -> str:
        """Takes a bracket and all that it holds, unread."""
        taken, depth = [self.take()], 1
        while depth:
            taken.append(self.take())
            if taken[-1] == "def":
                raise ParseError("a bracket is never closed")
            depth += (taken[-1] in _OPENERS) - (taken[-1] in _CLOSERS)
        return "".join(token + " " if token == "," else token for token in taken)

    def unexpected(self, wanted: str) -> ParseError:
        token = self.peek()
        return ParseError(
            f"expected {wanted}, not " + (f"`{token[:40]}`" if token else "the end of the line")
        )
