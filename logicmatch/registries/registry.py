"""Looks a name up in a format's registry, which is a text file beside this one.

A file's head has three lines. `source` names the releases that it was made from, `closed` is a regex for the op
names that it rules on, and `free` one for the attributes that any op may have. Then each op has a row: its name,
how many operands it takes if that is known (`2`, `2-3` or `1-`), and its attributes, `?` if those are not known, or
`-` if the reader makes no op of it. The row `*` lists more attributes that any op may have.
scripts/op_registries.py writes the rows.

choices.txt is kept by hand. Each row has a format, a regex for op names, an attribute, and all the texts it may hold.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Collection
from functools import cache
from pathlib import Path

_FOLDER = Path(__file__).parent
FORMATS = ("onnx", "relax", "relay", "graphdef", "pir", "fx", "mlir", "hlo", "tflite")


class Registry:
    """The op and attribute names of one format.

    Rows are searched for in the text, as parsing them all would slow a small query.
    """

    def __init__(self, format: str) -> None:
        head, _, rows = (_FOLDER / f"{format}.txt").read_text(encoding="utf-8").partition("\n\n")
        self.source, self._closed, self._free = (line.partition(" ")[2] for line in head.splitlines())
        self.format = format
        self._rows = "\n" + rows.replace("\n", " \n")

    def has(self, kind: str) -> bool:
        return self._row(kind) not in (None, ["-"])

    def has_in_a_domain(self, name: str) -> bool:
        """Whether an op has this name after its domain, as `com.microsoft.BiasGelu` has `BiasGelu`."""
        return self.format == "onnx" and f".{name} " in self._rows

    def is_structure(self, kind: str) -> bool:
        """Whether the format calls something an op, though it is read as something else, as a `return` is."""
        return self._row(kind) == ["-"]

    def rules_on(self, kind: str) -> bool:
        """Whether the registry has a full list of the domain, dialect or namespace of a name."""
        return bool(re.fullmatch(self._closed, kind, re.DOTALL))

    def attributes(self, kind: str) -> list[str] | None:
        """The attribute names of an op, or None if they are not known."""
        row = self._row(kind)
        return None if row in (None, ["?"]) else [*(row or ()), *(self._row("*") or ())]

    def operand_counts(self, kind: str) -> range | None:
        """How many operands an op may have, or None if that is not known."""
        first = next(iter(self._words(kind) or ()), "")
        least, dash, most = first.partition("-")
        if not least.isdigit():
            return None
        return range(int(least), int(most or least) + 1 if most or not dash else sys.maxsize)

    def is_free(self, key: str) -> bool:
        return bool(re.fullmatch(self._free, key))

    def some_op_has(self, key: str) -> bool:
        return f" {key} " in self._rows

    def kinds(self) -> list[str]:
        return re.findall(r"\n([^*\s]+) (?!- )", self._rows)

    def _row(self, kind: str) -> list[str] | None:
        words = self._words(kind)
        return words and [word for word in words if not word[0].isdigit()]

    def _words(self, kind: str) -> list[str] | None:
        start = -1 if " " in kind else self._rows.find(f"\n{kind} ")
        return None if start < 0 else self._rows[start : self._rows.index("\n", start + 1)].split()[1:]


registry_of = cache(Registry)


def choices(format: str, kind: str, key: str) -> list[str] | None:
    """The texts that an op's attribute may hold, or None if those are not known. `ml.` names have the format `ml`."""
    rows = _choices().get((format, key), ())
    return next((texts for kinds, texts in rows if re.fullmatch(kinds, kind)), None)


@cache
def _choices() -> dict[tuple[str, str], list[tuple[str, list[str]]]]:
    found: dict[tuple[str, str], list[tuple[str, list[str]]]] = {}
    for line in filter(None, (_FOLDER / "choices.txt").read_text(encoding="utf-8").splitlines()):
        format, kinds, key, *texts = line.split()
        found.setdefault((format, key), []).append((kinds, texts))
    return found


def registry_for(format: str, kinds: Collection[str]) -> Registry | None:
    """The registry of a format.

    Saved facts do not say which format they were made from, so for them it is the one with most of `kinds`.
    """
    if format in FORMATS:
        return registry_of(format)
    best = max(map(registry_of, FORMATS), key=lambda registry: sum(map(registry.has, kinds)))
    return best if 2 * sum(map(best.has, kinds)) > len(kinds) else None
