"""The modules of a log as they are gathered, each with the locations and resources that are printed around it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from logicmatch.base.errors import DumpError
from logicmatch.formats.mlir.read.locations import ALIAS_USE
from logicmatch.formats.mlir.read.repeats import Lifted
from logicmatch.formats.mlir.read.resources import Resources
from logicmatch.formats.mlir.read.syntax.forms import Form
from logicmatch.ir.parts import Definition


@dataclass(slots=True, eq=False)
class Module:
    """`line` is the first that belongs to it. `wanted` names the aliases that its locations use."""

    title: str
    line: int
    locations: dict[str, str]
    resources: Resources
    functions: list[Lifted] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    globals: list[tuple[Form, int]] = field(default_factory=list)  # each with its line
    wanted: set[str] = field(default_factory=set)
    fault: DumpError | None = None


class Modules(list[Module]):
    """Also holds what has been met of the next module. `is_announced`: its title is the pass manager's."""

    def __init__(self) -> None:
        self.is_announced = False
        self._title, self._line, self._has_aliases = "", 0, False
        self._locations: dict[str, str] = {}
        self._resources = Resources()

    def announce(self, banner: str, line: int) -> None:
        self.is_announced = self._has_aliases = False
        self.entitle(banner, line)
        self.is_announced = True

    def entitle(self, title: str, line: int) -> None:
        if self.is_announced:
            return
        self._title = title
        if not self._has_aliases:
            self._line, self._locations, self._resources = line, {}, Resources()

    def note_alias(self, line: int) -> None:
        self._line, self._has_aliases = self._line or line, True

    def define_location(self, name: str, text: str, line: int) -> None:
        if name in self._locations:
            # Numbering has started afresh. If two modules share the old aliases, these are the latter's.
            users = [module for module in self[-2:] if module.locations is self._locations and module.wanted]
            self._locations = {}
            if len(users) == 2:
                users[1].locations = self._locations
            else:
                self.note_alias(line)
        elif not self:
            self._line = self._line or line
        self._locations[name] = text

    def add_resources(self, text: str, start: int, end: int) -> None:
        self._resources.add(text, start, end)
        if self and self[-1].resources is self._resources:
            self._resources = Resources()

    def start(self, line: int) -> Module:
        self.append(Module(self._title, self._line or line, self._locations, self._resources))
        self.forget_preamble()
        return self[-1]

    def is_due(self) -> bool:
        """Whether a pass's title, or aliases after the last module, say that another follows."""
        return self.is_announced or (self._has_aliases and bool(self))

    def cut_short(self, fault: DumpError) -> None:
        """Adds the module that was announced, and is missing."""
        self.start(self._line).fault = fault

    def forget_preamble(self) -> None:
        self._title, self._line, self._has_aliases, self.is_announced = "", 0, False, False

    def missing_locations(self) -> Iterator[tuple[int, str]]:
        """Most locations are defined after their module, so a missing one shows that the end was lost."""
        checked: dict[str, str] = {}
        for number, module in enumerate(self):
            if module.fault or not module.wanted:
                continue
            wanted = module.wanted
            if module.locations is not checked:
                checked = module.locations
                wanted = wanted.union(ALIAS_USE.findall("".join(checked.values())))
            if missing := [name for name in wanted if name not in checked]:
                yield number, min(missing)
