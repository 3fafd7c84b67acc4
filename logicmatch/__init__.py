"""grep for the graphs inside ML compilers.

The names in `__all__` and the modules `dpl`, `grappler` and `testing` are the public API: docs/python.md.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from logicmatch.batch.verification import verify
    from logicmatch.errors import DumpError, LogicmatchError, PatternError, TooManyMatchesError
    from logicmatch.explaining.job import explain
    from logicmatch.graph import Function, Graph, Known, Op, Type, Value
    from logicmatch.loading import load
    from logicmatch.logic.datalog_session import DatalogSession
    from logicmatch.match import Match
    from logicmatch.matching import find
    from logicmatch.patterns.model import Pattern
    from logicmatch.patterns.parsing import load_patterns, parse_pattern, parse_patterns
    from logicmatch.shapes.manager import SymbolicDimManager
    from logicmatch.shapes.prover import ContradictionError
    from logicmatch.transform.drafts import new_op, new_op_results
    from logicmatch.transform.jobs import partition, rewrite

__all__ = [
    "ContradictionError",
    "DatalogSession",
    "DumpError",
    "Function",
    "Graph",
    "Known",
    "LogicmatchError",
    "Match",
    "Op",
    "Pattern",
    "PatternError",
    "SymbolicDimManager",
    "TooManyMatchesError",
    "Type",
    "Value",
    "explain",
    "find",
    "load",
    "load_patterns",
    "new_op",
    "new_op_results",
    "parse_pattern",
    "parse_patterns",
    "partition",
    "rewrite",
    "verify",
]

# Imported on first use, so that a command pays only for what it runs.
_HOMES = {
    "batch.verification": ("verify",),
    "errors": ("DumpError", "LogicmatchError", "PatternError", "TooManyMatchesError"),
    "explaining.job": ("explain",),
    "graph": ("Function", "Graph", "Known", "Op", "Type", "Value"),
    "loading": ("load",),
    "logic.datalog_session": ("DatalogSession",),
    "match": ("Match",),
    "matching": ("find",),
    "patterns.model": ("Pattern",),
    "patterns.parsing": ("load_patterns", "parse_pattern", "parse_patterns"),
    "shapes.manager": ("SymbolicDimManager",),
    "shapes.prover": ("ContradictionError",),
    "transform.drafts": ("new_op", "new_op_results"),
    "transform.jobs": ("partition", "rewrite"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        for module, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
