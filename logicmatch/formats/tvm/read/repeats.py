"""Reuses a Relax or Relay function whose text is unchanged since an earlier dump of the log."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

from logicmatch.formats.common.body_builder import BodyBuilder
from logicmatch.formats.common.logs.repeats import RepeatCache
from logicmatch.formats.tvm.read.lines import Lines
from logicmatch.ir.parts import Function, Region, ShapeScope


@dataclass(slots=True, eq=False, repr=False)
class CachedFunction:
    """A function that was read at line `first`, and the line at which it first names each global."""

    first: int
    function: Function
    globals: Mapping[str, int]
    make_body: Callable[[int], Region] | None


class FunctionCache:
    """A cache of functions, which copies one to the lines where it is repeated."""

    def __init__(self, lines: Lines) -> None:
        self._lines = lines
        self._earlier: RepeatCache[CachedFunction] = RepeatCache()
        self._new_lines: list[str] = []
        self._next_new = 0  # the index of the first line that is neither in those nor in a repeat

    def keep(
        self,
        key: Hashable,
        first: int,
        function: Function,
        globals: Mapping[str, int],
        make_body: Callable[[int], Region] | None = None,
    ) -> None:
        """Caches the function that ends on the last line taken. `key` holds all else that its meaning depends on."""
        texts = self._lines.all[first - 1 : self._lines.number]
        self._earlier.keep(key, texts, CachedFunction(first, function, globals, make_body))

    def take(self, key: Hashable, module: int, globals: dict[str, int]) -> Function | None:
        """The function that starts on the last line taken, if it is one that was kept. Adds to `globals`."""
        lines = self._lines
        if not (repeated := self._earlier.find(key, lines.all, lines.number - 1)):
            return None
        texts, earlier = repeated
        shift, old = lines.number - earlier.first, earlier.function
        self._new_lines += lines.all[self._next_new : lines.number - 1]
        self._next_new = lines.number = lines.number + len(texts) - 1
        for name, line in earlier.globals.items():
            globals.setdefault(name, line + shift)
        earlier.make_body = earlier.make_body or BodyBuilder(old.body).finish()
        body = earlier.make_body(shift)
        body.origin = tuple([line + shift for line in old.body.origin])
        ties = [tie._replace(line=tie.line and tie.line + shift) for tie in old.scope.ties]
        return Function(old.name, body, module, old.attributes, ShapeScope(ties))

    def take_new_text(self) -> str:
        """The text read since the last call, without repeated functions. It is quicker to search than a log."""
        lines, earlier, start = self._lines, self._new_lines, self._next_new
        self._new_lines, self._next_new = [], lines.number
        if not start and lines.number >= len(lines.all) - 1:
            return lines.source.text  # a single dump is spared the copy
        return "\n".join(earlier + lines.all[start : lines.number])

    def forget(self) -> None:
        self._earlier.clear()
