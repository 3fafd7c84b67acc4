"""Collects the contents of each MLIR module, with the locations and resources printed around it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from logicmatch.formats.common.logs.modules import ModuleList
from logicmatch.formats.mlir.read.locations import ALIAS_USE
from logicmatch.formats.mlir.read.repeats import ParsedFunction
from logicmatch.formats.mlir.read.resources import Resources
from logicmatch.formats.mlir.read.syntax.forms import OpForm
from logicmatch.ir.parts import Definition


@dataclass(slots=True, eq=False)
class ModuleContent:
    """The parts of one module. `wanted` names the aliases that its locations use."""

    locations: dict[str, str]
    resources: Resources
    functions: list[ParsedFunction] = field(default_factory=list)
    definitions: list[Definition] = field(default_factory=list)
    globals: list[tuple[OpForm, int]] = field(default_factory=list)  # each with its line
    wanted: set[str] = field(default_factory=set)


class ModuleContents(list[ModuleContent]):
    """The content of each of `modules`, and the locations and resources that the next one will have."""

    def __init__(self, modules: ModuleList) -> None:
        self._modules = modules
        self.forget_pending()

    def forget_pending(self) -> None:
        self._has_aliases = False
        self._locations: dict[str, str] = {}
        self._resources = Resources()

    def note_title(self, title: str, line: int) -> None:
        if not (self._modules.has_banner or self._has_aliases):
            self._modules.forget_title()
            self.forget_pending()
        self._modules.note_title(title, line)

    def note_alias(self, line: int) -> None:
        self._modules.note_preamble(line)
        self._has_aliases = True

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
            self._modules.note_preamble(line)
        self._locations[name] = text

    def add_resources(self, text: str, start: int, end: int) -> None:
        self._resources.add(text, start, end)
        if self and self[-1].resources is self._resources:
            self._resources = Resources()

    def begin(self, line: int) -> ModuleContent:
        self._modules.begin(line)
        self.append(ModuleContent(self._locations, self._resources))
        self._has_aliases = False
        return self[-1]

    def is_another_due(self) -> bool:
        """Whether a banner, or aliases after the last module, say that another follows."""
        return self._modules.has_banner or (self._has_aliases and bool(self))

    def forget_preamble(self) -> None:
        self._modules.forget_title()
        self._has_aliases = False

    def missing_locations(self) -> Iterator[tuple[int, str]]:
        """Each module that uses an undefined location, with that location's alias.

        Most locations are defined after their module, so a missing one shows that the end was lost.
        """
        checked: dict[str, str] = {}
        for number, module in enumerate(self):
            if number in self._modules.faults or not module.wanted:
                continue
            wanted = module.wanted
            if module.locations is not checked:
                checked = module.locations
                wanted = wanted.union(ALIAS_USE.findall("".join(checked.values())))
            if missing := [name for name in wanted if name not in checked]:
                yield number, min(missing)
