"""grep for the graphs inside ML compilers.

The names in `__all__` and the modules `dpl`, `fx`, `grappler` and `testing` are the public API: docs/python.md.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logicmatch.api import cost, find, fix, lint, passes, scan
    from logicmatch.base.errors import (
        DumpError,
        LogicmatchError,
        LogicmatchWarning,
        PatternError,
        TooManyMatchesError,
    )
    from logicmatch.comparing.diff import diff
    from logicmatch.costing.job import Cost, CostRow
    from logicmatch.describing.surroundings import show
    from logicmatch.dumps.loading import load
    from logicmatch.engines.datalog.session import DatalogSession
    from logicmatch.explaining.explain import explain
    from logicmatch.ir.graph import Graph
    from logicmatch.ir.parts import Function, Known, Op, Type, Value
    from logicmatch.linting.finding import Finding
    from logicmatch.patterns.model import Pattern
    from logicmatch.patterns.text.parsing import load_patterns, parse_pattern, parse_patterns
    from logicmatch.querying.match import Match
    from logicmatch.rule_testing.report import Counterexample, RuleReport
    from logicmatch.rule_testing.search import check_rules
    from logicmatch.scanning.instance import Instance
    from logicmatch.shapes.manager import SymbolicDimManager
    from logicmatch.shapes.prover import ContradictionError
    from logicmatch.transform.entry_points import partition, rewrite
    from logicmatch.transform.numeric_check import Comparison, DivergenceError
    from logicmatch.transform.replacement_ops import new_op, new_op_results
    from logicmatch.verifying.verification import verify

__all__ = [
    "Comparison",
    "ContradictionError",
    "Cost",
    "CostRow",
    "Counterexample",
    "DatalogSession",
    "DivergenceError",
    "DumpError",
    "Finding",
    "Function",
    "Graph",
    "Instance",
    "Known",
    "LogicmatchError",
    "LogicmatchWarning",
    "Match",
    "Op",
    "Pattern",
    "PatternError",
    "RuleReport",
    "SymbolicDimManager",
    "TooManyMatchesError",
    "Type",
    "Value",
    "check_rules",
    "cost",
    "diff",
    "explain",
    "find",
    "fix",
    "lint",
    "load",
    "load_patterns",
    "new_op",
    "new_op_results",
    "parse_pattern",
    "parse_patterns",
    "partition",
    "passes",
    "rewrite",
    "scan",
    "show",
    "verify",
]

# In a checkout, cli/ and encodings/ lie beside the package. A wheel holds them inside it.
if "encodings" not in os.listdir(__path__[0]):  # noqa: PTH208 (pathlib is slow to import)
    __path__.append(os.path.dirname(__path__[0]))  # noqa: PTH120

# Imported on first use, so that a command pays only for what it runs.
_HOMES = {
    "verifying.verification": ("verify",),
    "base.errors": (
        "DumpError",
        "LogicmatchError",
        "LogicmatchWarning",
        "PatternError",
        "TooManyMatchesError",
    ),
    "costing.job": ("Cost", "CostRow"),
    "api": ("cost", "find", "fix", "lint", "passes", "scan"),
    "comparing.diff": ("diff",),
    "describing.surroundings": ("show",),
    "explaining.explain": ("explain",),
    "ir.graph": ("Graph",),
    "ir.parts": ("Function", "Known", "Op", "Type", "Value"),
    "linting.finding": ("Finding",),
    "dumps.loading": ("load",),
    "engines.datalog.session": ("DatalogSession",),
    "querying.match": ("Match",),
    "patterns.model": ("Pattern",),
    "patterns.text.parsing": ("load_patterns", "parse_pattern", "parse_patterns"),
    "rule_testing.report": ("Counterexample", "RuleReport"),
    "rule_testing.search": ("check_rules",),
    "scanning.instance": ("Instance",),
    "shapes.manager": ("SymbolicDimManager",),
    "shapes.prover": ("ContradictionError",),
    "transform.numeric_check": ("Comparison", "DivergenceError"),
    "transform.replacement_ops": ("new_op", "new_op_results"),
    "transform.entry_points": ("partition", "rewrite"),
}
# Their results hold warnings, which are issued too.
_WARNING = ("diff", "load", "partition", "rewrite", "verify")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "fx":
            return import_module(f"{__name__}.fx")
        for module, names in _HOMES.items():
            if name in names:
                found = getattr(import_module(f"{__name__}.{module}"), name)
                if name in _WARNING:
                    found = globals()[name] = import_module(f"{__name__}.api").warning(found)
                    found.__module__ = __name__  # where pickle looks for it
                return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
